#include "common/report/view.h"

#include "common/base/text.h"

#include <string.h>

void cb_sheet_add_column(struct cb_sheet *sheet, const char *heading, const char *field, int width,
                         int decimals)
{
    cb_columns_add(&sheet->columns, heading, cb_field_named(field), width, decimals);
}

void cb_sheet_print_point(const struct cb_sheet *sheet, int index)
{
    const struct cb_row *row = sheet->rows + (ptrdiff_t)index * sheet->rows_per_point;
    for (int i = 0; i < sheet->rows_per_point; i++, row++) {
        cb_columns_print_row(sheet->out, &sheet->columns, row);
        for (int j = 0; j < row->rank_count; j++) {
            char host[CB_MAX_HOST];
            memcpy(host, cb_host_of(sheet->launch->placement, row->rank_times[j].rank), sizeof host);
            cb_text_one_line(host);
            fprintf(sheet->out, "#   rank=%d; host=%s; us=%.3f;\n", row->rank_times[j].rank, host,
                    row->rank_times[j].us);
        }
    }
}

#include "common/report/view.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

#include <assert.h>
#include <string.h>

void cb_sheet_add_field(struct cb_sheet *sheet, const char *heading, struct cb_field field, int width,
                        int decimals)
{
    assert(sheet->column_count < CB_LENGTH(sheet->columns));
    struct cb_column *column = &sheet->columns[sheet->column_count++];
    *column = (struct cb_column){.field = field, .width = width, .decimals = decimals};
    snprintf(column->heading, sizeof column->heading, "%s", heading);
}

void cb_sheet_add_column(struct cb_sheet *sheet, const char *heading, const char *field, int width,
                         int decimals)
{
    cb_sheet_add_field(sheet, heading, cb_field_named(field), width, decimals);
}

void cb_sheet_print_headings(const struct cb_sheet *sheet)
{
    for (int i = 0; i < sheet->column_count; i++)
        fprintf(sheet->out, "%*s", sheet->columns[i].width, sheet->columns[i].heading);
    fputc('\n', sheet->out);
}

static void print_row(const struct cb_sheet *sheet, const struct cb_row *row)
{
    for (int i = 0; i < sheet->column_count; i++) {
        const struct cb_column *column = &sheet->columns[i];
        char cell[CB_MAX_CELL];
        bool has_value = cb_field_format(column->field, row, column->decimals, cell);
        /* A value that fills its column must not run into the one before. */
        int width = i > 0 ? (int)cb_max(column->width, (int64_t)strlen(cell) + 1) : column->width;
        fprintf(sheet->out, "%*s", width, has_value ? cell : "-");
    }
    fputc('\n', sheet->out);
}

void cb_sheet_print_point(const struct cb_sheet *sheet, int index)
{
    const struct cb_row *row = sheet->rows + (ptrdiff_t)index * sheet->rows_per_point;
    for (int i = 0; i < sheet->rows_per_point; i++, row++) {
        print_row(sheet, row);
        for (int j = 0; j < row->rank_count; j++) {
            char host[CB_MAX_HOST];
            memcpy(host, cb_host_of(sheet->launch->placement, row->rank_times[j].rank), sizeof host);
            cb_text_one_line(host);
            fprintf(sheet->out, "#   rank=%d; host=%s; us=%.3f;\n", row->rank_times[j].rank, host,
                    row->rank_times[j].us);
        }
    }
}

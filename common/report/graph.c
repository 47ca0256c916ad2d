/* -G tty: each row's rounds, in the order in which they ran, drawn in the terminal. */
#include "common/report/view.h"

#include <inttypes.h>
#include <math.h>

enum { HEIGHT = 8 };

static void draw(FILE *out, const struct cb_row *row)
{
    const struct cb_trace *trace = &row->figures.trace;
    double least = INFINITY, most = 0;
    for (int i = 0; i < trace->count; i++) {
        least = fmin(least, trace->us[i]);
        most = fmax(most, trace->us[i]);
    }
    fprintf(out, "#\n# size=%" PRId64 "; rounds=%" PRId64 "; a column is the mean time of %" PRId64 "x\n",
            row->bytes, row->iterations, trace->rounds_each);
    for (int line = HEIGHT - 1; line >= 0; line--) {
        fprintf(out, "# %12.2fus |", least + (most - least) * line / (HEIGHT - 1));
        for (int i = 0; i < trace->count; i++)
            fputc((most > least ? lround((trace->us[i] - least) / (most - least) * (HEIGHT - 1)) : 0) == line
                      ? '*'
                      : ' ',
                  out);
        fputs("|\n", out);
    }
}

void cb_sheet_draw(const struct cb_sheet *sheet)
{
    for (int i = 0; i < sheet->point_count * sheet->rows_per_point; i++)
        if (sheet->rows[i].benchmark && sheet->rows[i].figures.trace.count > 0)
            draw(sheet->out, &sheet->rows[i]);
}

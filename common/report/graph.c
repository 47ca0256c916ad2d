/* -G tty: each row's iterations, in the order in which they ran, drawn in the terminal. */
#include "common/report/view.h"

#include <inttypes.h>
#include <math.h>

enum { HEIGHT = 8 }; /* in lines */

static void draw(FILE *out, const struct cb_row *row)
{
    const struct cb_trace *trace = &row->measured.trace;
    double minimum = INFINITY, maximum = 0;
    for (int i = 0; i < trace->count; i++) {
        minimum = fmin(minimum, trace->us[i]);
        maximum = fmax(maximum, trace->us[i]);
    }
    fprintf(out, "#\n# size=%" PRId64 "; rounds=%" PRId64 "; a column is the mean time of %" PRId64 "x\n",
            row->bytes, row->iterations, trace->iterations_each);
    for (int line = HEIGHT - 1; line >= 0; line--) {
        fprintf(out, "# %12.2fus |", minimum + (maximum - minimum) * line / (HEIGHT - 1));
        for (int i = 0; i < trace->count; i++) {
            double share = maximum > minimum ? (trace->us[i] - minimum) / (maximum - minimum) : 0;
            fputc(lround(share * (HEIGHT - 1)) == line ? '*' : ' ', out);
        }
        fputs("|\n", out);
    }
}

void cb_sheet_draw(const struct cb_sheet *sheet)
{
    for (int i = 0; i < sheet->point_count * sheet->rows_per_point; i++)
        if (sheet->rows[i].benchmark && sheet->rows[i].measured.trace.count > 0)
            draw(sheet->out, &sheet->rows[i]);
}

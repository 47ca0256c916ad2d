/* OSU 7.5's table. Parsers depend on every space. */
#include "common/report/view.h"

#include "common/measure/datatype.h"

#include <inttypes.h>

enum { WIDTH = 18 };

void cb_osu_title(FILE *out, const struct cb_program *program)
{
    fprintf(out, "# OSU MPI %s Test v7.5-cb%s\n", program->benchmarks[0].title, PACKAGE_VERSION);
}

static void header(FILE *out, const struct cb_launch *launch)
{
    const struct cb_table *table = &launch->tables[0];
    bool sweeps = cb_has(table->benchmark, CB_PAIR_SWEEP);
    if (!sweeps)
        fputc('\n', out);
    cb_osu_title(out, launch->program);
    if (sweeps && launch->settings->vary_window)
        fprintf(out, "# [ pairs: %d ] [ window size: varied ]\n", table->lineup.group_size / 2);
    else if (sweeps)
        fprintf(out, "# [ pairs: %d ] [ window size: %d ]\n", table->lineup.group_size / 2,
                table->points[0].window);
    cb_launch_print(out, launch);
}

static void add(struct cb_sheet *sheet, const char *heading, const char *field)
{
    cb_columns_add(&sheet->columns, heading, cb_field_named(field), WIDTH, 2);
}

void cb_osu_extra_columns(struct cb_sheet *sheet)
{
    const struct cb_settings *settings = sheet->launch->settings;
    if (settings->validate)
        add(sheet, "Validation", "validation");
    for (int i = 0; i < settings->tail_count; i++) {
        char heading[32];
        snprintf(heading, sizeof heading, "P%d Tail %s", settings->tails[i],
                 sheet->table->benchmark->family->figure == CB_LATENCY ? "Lat(us)" : "BW(MB/s)");
        cb_columns_add(&sheet->columns, heading, cb_field_of_tail(i), WIDTH, 2);
    }
}

static void choose_columns(struct cb_sheet *sheet)
{
    const struct cb_settings *settings = sheet->launch->settings;
    enum cb_figure figure = sheet->table->benchmark->family->figure;
    cb_columns_add(&sheet->columns, "# Size", cb_field_named("bytes"), -10, 0);
    if (figure == CB_LATENCY)
        add(sheet, "Avg Latency(us)", "avg_us");
    else
        add(sheet, figure == CB_BANDWIDTH ? "Bandwidth (MB/s)" : "MB/s", "mb_per_s");
    if (figure == CB_RATE && settings->print_rate)
        add(sheet, "Messages/s", "messages_per_s");
    if (settings->full) {
        add(sheet, "Min Latency(us)", "min_us");
        add(sheet, "Max Latency(us)", "max_us");
        cb_columns_add(&sheet->columns, "Iterations", cb_field_named("iterations"), 12, 0);
    }
    cb_osu_extra_columns(sheet);
}

/* With -V the table is a matrix: a line for each size, a column for each window. */
static void matrix_heading(const struct cb_sheet *sheet)
{
    fputs("#      ", sheet->out);
    for (int i = 0; i < CB_SWEPT_WINDOWS; i++)
        fprintf(sheet->out, "  %10d", sheet->table->points[i].window);
    fputc('\n', sheet->out);
}

static void matrix_line(const struct cb_sheet *sheet, int first, const char *field)
{
    const struct cb_row *rows = sheet->rows + first;
    for (int i = 0; i < CB_SWEPT_WINDOWS; i++)
        if (!rows[i].benchmark)
            return;
    fprintf(sheet->out, "%-7" PRId64, rows[0].bytes);
    for (int i = 0; i < CB_SWEPT_WINDOWS; i++) {
        char cell[CB_MAX_CELL];
        fprintf(sheet->out, "  %10s", cb_field_format(cb_field_named(field), &rows[i], 2, cell) ? cell : "-");
    }
    fputc('\n', sheet->out);
}

static void begin_table(struct cb_sheet *sheet)
{
    bool matrix = sheet->launch->settings->vary_window;
    if (matrix)
        fputs("\n# Uni-directional Bandwidth (MB/sec)\n", sheet->out);
    fprintf(sheet->out, "# Datatype: %s.\n", cb_type_label(sheet->table->type));
    choose_columns(sheet);
    if (matrix)
        matrix_heading(sheet);
    else
        cb_columns_print_headings(sheet->out, &sheet->columns);
}

static void point(const struct cb_sheet *sheet, int index)
{
    if (!sheet->launch->settings->vary_window)
        cb_sheet_print_point(sheet, index);
    else if (index % CB_SWEPT_WINDOWS == CB_SWEPT_WINDOWS - 1)
        matrix_line(sheet, index - index % CB_SWEPT_WINDOWS, "mb_per_s");
}

static void end_table(const struct cb_sheet *sheet)
{
    if (!sheet->launch->settings->vary_window || !sheet->launch->settings->print_rate)
        return;
    fputs("\n# Message Rate Profile\n", sheet->out);
    matrix_heading(sheet);
    for (int first = 0; first < sheet->table->point_count; first += CB_SWEPT_WINDOWS)
        matrix_line(sheet, first, "messages_per_s");
}

const struct cb_view cb_osu_view = {
    .header = header, .begin_table = begin_table, .point = point, .end_table = end_table};

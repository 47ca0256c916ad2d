/* OSU's tables, as release 7.5 prints them unless --like asks for another. Parsers depend on every space, so
 * the irregularities here are OSU's own. */
#include "common/report/view.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/measure/datatype.h"
#include "common/measure/neighbours.h"

#include <inttypes.h>
#include <string.h>

enum { WIDTH = 18 };

static bool is_like_osu_5(const struct cb_launch *launch)
{
    return launch->settings->output.like == CB_LIKE_OSU_5;
}

void cb_osu_title(FILE *out, const struct cb_program *program, const struct cb_settings *settings)
{
    const char *title = program->tool ? program->tool->title : program->benchmarks[0].title;
    const struct cb_gpu_settings *gpu = &settings->gpu;
    /* The GPU's vendor follows "MPI", or the first word of a title such as "MPI_Put Latency": "OSU MPI-CUDA
     * Latency", but "OSU MPI_Put-CUDA Latency". With -d managed alone, no vendor is named. */
    int first = cb_text_after(title, "MPI_") ? (int)strcspn(title, " ") : 0;
    int vendor = gpu->accelerator == CB_ACCELERATOR_MANAGED && !gpu->word_count ? CB_NO_VENDOR
                 : gpu->in_use                                                  ? gpu->vendor
                 : gpu->accelerator <= CB_ROCM                                  ? gpu->accelerator
                                                                                : CB_NO_VENDOR;
    enum cb_like like = settings->output.like;
    const char *version = like == CB_LIKE_OSU_5 ? "5.9" : like == CB_LIKE_OSU_7_4 ? "7.4" : "7.5";
    fprintf(out, "# OSU %s%.*s%s%s%s%s Test v%s-cb%s\n", first ? "" : "MPI", first, title, vendor ? "-" : "",
            cb_vendor_titles[vendor], first ? "" : " ", title + first, version, PACKAGE_VERSION);
}

/* What some of OSU's programs print before their title. */
static void print_preamble(FILE *out, const struct cb_launch *launch, const struct cb_call *call)
{
    const struct cb_table *table = &launch->tables[0];
    const struct cb_operation_ranks *ranks = &table->benchmark->operation->ranks;
    if (ranks->workers == CB_THREADS)
        fprintf(out, "# Number of Sender threads: %d \n# Number of Receiver threads: %d\n",
                call->options.senders, call->options.receivers);
    if (ranks->workers == CB_CHILD_PROCESSES)
        fprintf(out,
                "# Number of forked processes in sender: %d\n# Number of forked processes in receiver: %d\n",
                call->options.senders, call->options.receivers);
    if (!ranks->neighbourhood)
        return;
    int sides[CB_MAX_DIMENSIONS], dimensions = cb_grid_sides(&launch->settings->topology, call->ranks, sides);
    for (int i = 0; i < dimensions; i++)
        fprintf(out, "%s%d %s", i == 0 ? "Dimensions size = " : "", sides[i],
                i == dimensions - 1 ? "\n" : "");
    fprintf(out, "Time took to create topology graph:%.2f us.\n", (double)table->attach_ns / CB_US);
}

static void print_title_block(FILE *out, const struct cb_launch *launch)
{
    static const char *const windows[] = {"", "create", "allocate", "create_dynamic"};
    static const char *const epochs[] = {
        "",     "flush", "flush_local", "lock/unlock", "lock_all/unlock_all", "post/start/complete/wait",
        "fence"};
    const struct cb_table *table = &launch->tables[0];
    struct cb_call call = cb_table_call(table, table->points[0], 0);
    print_preamble(out, launch, &call);
    if (is_like_osu_5(launch)
            ? cb_is_collective(table->benchmark)
            : !table->benchmark->family->has_pair_options && !cb_is_one_sided(table->benchmark))
        fputc('\n', out);
    cb_osu_title(out, launch->program, launch->settings);
    if (cb_is_one_sided(table->benchmark))
        fprintf(out, "# Window creation: MPI_Win_%s\n# Synchronization: MPI_Win_%s\n",
                windows[call.options.win_kind], epochs[call.options.epoch]);
}

static void print_header(FILE *out, const struct cb_launch *launch)
{
    const struct cb_table *table = &launch->tables[0];
    bool sweeps = table->benchmark->family->has_pair_options;
    print_title_block(out, launch);
    if (sweeps && is_like_osu_5(launch))
        fputc('\n', out);
    if (sweeps && launch->settings->call.vary_window)
        fprintf(out, "# [ pairs: %d ] [ window size: varied ]\n", table->membership.group_size / 2);
    else if (sweeps)
        fprintf(out, "# [ pairs: %d ] [ window size: %d ]\n", table->membership.group_size / 2,
                table->points[0].window);
    if (table->benchmark->operation->data.partitioned && launch->settings->output.like)
        fprintf(out, "# Partitions: %" PRId64 "\t\n", launch->settings->call.partitions);
    cb_launch_print(out, launch);
    if (table->benchmark->overlap == CB_COMPUTE_BEFORE_WAIT)
        fputs("# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n", out);
}

static void add_column(struct cb_sheet *sheet, const char *heading, const char *field)
{
    cb_sheet_add_column(sheet, heading, field, WIDTH, 2);
}

void cb_osu_extra_columns(struct cb_sheet *sheet)
{
    const struct cb_settings *settings = sheet->launch->settings;
    if (settings->method.validate && cb_is_one_sided(sheet->table->benchmark))
        cb_sheet_add_field(sheet, "Validation",
                           (struct cb_field){"", CB_TEXT, offsetof(struct cb_row, atomic_validation)}, WIDTH,
                           0);
    else if (settings->method.validate)
        add_column(sheet, "Validation", "validation");
    for (int i = 0; i < settings->output.tail_count; i++) {
        char heading[32];
        snprintf(heading, sizeof heading, "P%d Tail %s", settings->output.tails[i],
                 sheet->table->benchmark->family->metric == CB_LATENCY ? "Lat(us)" : "BW(MB/s)");
        cb_sheet_add_field(sheet, heading, cb_field_of_percentile(i), WIDTH, 2);
    }
    if (sheet->table->layout)
        add_column(sheet, "Transmit Size", "carried_bytes");
}

/* Adds the size and the first result. A benchmark without sizes, such as the barrier, starts with the result,
 * in a column that is as wide as its heading. */
static void add_first_columns(struct cb_sheet *sheet, const char *heading, const char *field)
{
    if (!cb_is_sizeless(sheet->table->benchmark)) {
        cb_sheet_add_column(sheet, "# Size", "bytes", -10, 0);
        add_column(sheet, heading, field);
        return;
    }
    if (is_like_osu_5(sheet->launch) && sheet->table->benchmark->overlap == CB_COMPUTE_BEFORE_WAIT) {
        add_column(sheet, heading, field);
        return;
    }
    char comment[32];
    cb_sheet_add_column(sheet, comment, field, snprintf(comment, sizeof comment, "# %s", heading), 2);
}

static void choose_overlap_columns(struct cb_sheet *sheet)
{
    bool full = sheet->launch->settings->output.full;
    add_first_columns(sheet, "Overall(us)", "avg_us");
    add_column(sheet, "Compute(us)", "compute_us");
    if (full) {
        add_column(sheet, "Coll. Init(us)", "init_us");
        add_column(sheet, "MPI_Test(us)", "test_us");
        add_column(sheet, "MPI_Wait(us)", "wait_us");
    }
    add_column(sheet, "Pure Comm.(us)", "pure_us");
    if (full) {
        add_column(sheet, "Min Comm.(us)", "pure_min_us");
        add_column(sheet, "Max Comm.(us)", "pure_max_us");
    }
    add_column(sheet, "Overlap(%)", "overlap_pct");
}

static void choose_columns(struct cb_sheet *sheet)
{
    const struct cb_output_settings *output = &sheet->launch->settings->output;
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    enum cb_metric metric = benchmark->family->metric;
    bool short_heading =
        is_like_osu_5(sheet->launch) ? !cb_is_collective(benchmark) : cb_is_one_sided(benchmark);
    if (metric == CB_LATENCY)
        add_first_columns(sheet, short_heading ? "Latency (us)" : "Avg Latency(us)", "avg_us");
    else
        add_first_columns(sheet, metric == CB_BANDWIDTH ? "Bandwidth (MB/s)" : "MB/s", "mb_per_s");
    if (metric == CB_RATE && output->print_rate)
        add_column(sheet, "Messages/s", "messages_per_s");
    if (output->full) {
        add_column(sheet, "Min Latency(us)", "min_us");
        add_column(sheet, "Max Latency(us)", "max_us");
        cb_sheet_add_column(sheet, "Iterations", "iterations", 12, 0);
    }
}

/* With -V the table is a matrix: a line for each size, a column for each window. */
static void print_matrix_heading(const struct cb_sheet *sheet)
{
    fputs("#      ", sheet->out);
    for (int i = 0; i < CB_VARIED_WINDOWS; i++)
        fprintf(sheet->out, "  %10d", sheet->table->points[i].window);
    fputc('\n', sheet->out);
}

static void print_matrix_line(const struct cb_sheet *sheet, int first, const char *field)
{
    const struct cb_row *rows = sheet->rows + first;
    for (int i = 0; i < CB_VARIED_WINDOWS; i++)
        if (!rows[i].benchmark)
            return;
    fprintf(sheet->out, "%-7" PRId64, rows[0].bytes);
    for (int i = 0; i < CB_VARIED_WINDOWS; i++) {
        char cell[CB_MAX_CELL];
        fprintf(sheet->out, "  %10s", cb_field_format(cb_field_named(field), &rows[i], 2, cell) ? cell : "-");
    }
    fputc('\n', sheet->out);
}

static void print_buffer_places(const struct cb_sheet *sheet)
{
    static const char *const places[] = {"HOST (H)", "DEVICE (D)", "MANAGED (M)", "MANAGED (M)"};
    static const char *const places_in_osu_5[] = {"HOST (H)", "DEVICE (D)", "MANAGED (MD)", "MANAGED (MH)"};
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    const struct cb_gpu_settings *gpu = &sheet->launch->settings->gpu;
    if (cb_is_one_sided(benchmark) && (gpu->in_use || gpu->accelerator))
        fprintf(sheet->out, "# Rank 0 Memory on %s and Rank 1 Memory on %s\n", places[gpu->places[0]],
                places[gpu->places[1]]);
    else if (is_like_osu_5(sheet->launch) && (gpu->in_use || gpu->accelerator) && cb_is_paired(benchmark) &&
             !benchmark->family->has_pair_options)
        fprintf(sheet->out, "# Send Buffer on %s and Receive Buffer on %s\n", places_in_osu_5[gpu->places[0]],
                places_in_osu_5[gpu->places[1]]);
}

static void begin_table(struct cb_sheet *sheet)
{
    bool matrix = sheet->launch->settings->call.vary_window;
    if (matrix)
        fputs("\n# Uni-directional Bandwidth (MB/sec)\n", sheet->out);
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    /* OSU's one-sided programs repeat their title for each datatype. */
    if (cb_is_one_sided(benchmark) && sheet->table != sheet->launch->tables)
        print_title_block(sheet->out, sheet->launch);
    /* OSU names no datatype for its MPI_Get_accumulate, which has no -T. */
    if ((!cb_is_sizeless(benchmark) && !benchmark->untyped && !is_like_osu_5(sheet->launch)) ||
        sheet->launch->settings->data.type_count > 0)
        fprintf(sheet->out, "# Datatype: %s.\n", cb_type_label(sheet->table->type));
    print_buffer_places(sheet);
    (benchmark->overlap != CB_NO_OVERLAP ? choose_overlap_columns : choose_columns)(sheet);
    cb_osu_extra_columns(sheet);
    if (matrix)
        print_matrix_heading(sheet);
    else
        cb_sheet_print_headings(sheet);
}

static void print_point(const struct cb_sheet *sheet, int index)
{
    if (!sheet->launch->settings->call.vary_window)
        cb_sheet_print_point(sheet, index);
    else if (index % CB_VARIED_WINDOWS == CB_VARIED_WINDOWS - 1)
        print_matrix_line(sheet, index - index % CB_VARIED_WINDOWS, "mb_per_s");
}

static void end_table(const struct cb_sheet *sheet)
{
    if (!sheet->launch->settings->call.vary_window || !sheet->launch->settings->output.print_rate)
        return;
    fputs("\n# Message Rate Profile\n", sheet->out);
    print_matrix_heading(sheet);
    for (int first = 0; first < sheet->point_count; first += CB_VARIED_WINDOWS)
        print_matrix_line(sheet, first, "messages_per_s");
}

const struct cb_view cb_osu_view = {
    .header = print_header, .begin_table = begin_table, .point = print_point, .end_table = end_table};

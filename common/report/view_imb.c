/* IMB's tables. Parsers count their lines and compare them byte for byte, trailing spaces included. */
#include "common/report/view.h"

#include "common/base/numbers.h"

#include <inttypes.h>

enum { WIDTH = 13, RANKS_PER_LINE = 16 };

static bool is_p2p(const struct cb_launch *launch)
{
    return launch->settings->chosen.part == CB_IMB_P2P;
}

/* A chosen benchmark has no table if it cannot run on this number of ranks. This names those that come after
 * the table before `table`, and before number `end` of the chosen ones. */
static void print_skipped_benchmarks(FILE *out, const struct cb_launch *launch, const struct cb_table *table,
                                     int end)
{
    for (int i = table > launch->tables ? table[-1].chosen_index + 1 : 0; i < end; i++)
        fprintf(out,
                is_p2p(launch) ? "\n# !! Benchmark %s is invalid for %d processes !!\n"
                               : "\n# !! Benchmark %s invalid for %d processes !! \n\n",
                launch->program->benchmarks[launch->settings->chosen.list[i]].title,
                launch->placement->ranks);
}

static void add_column(struct cb_sheet *sheet, const char *heading, const char *field)
{
    cb_sheet_add_column(sheet, heading, field, WIDTH, 2);
}

static void choose_columns(struct cb_sheet *sheet)
{
    const struct cb_settings *settings = sheet->launch->settings;
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    enum cb_metric metric = benchmark->family->metric;
    if (settings->ranks.multi == 1)
        add_column(sheet, "Group", "group");
    bool shows_min_and_max = cb_is_paired(benchmark) ? settings->ranks.multi == 0 : !benchmark->one_origin;
    if (!cb_is_sizeless(benchmark))
        add_column(sheet, "#bytes", "bytes");
    cb_sheet_add_field(sheet, "#repetitions",
                       (struct cb_field){"", CB_INTEGER, offsetof(struct cb_row, repetitions)}, WIDTH, 0);
    if (benchmark->overlap == CB_COMPUTE_BEFORE_WAIT) {
        add_column(sheet, "t_ovrl[usec]", "avg_us");
        add_column(sheet, "t_pure[usec]", "pure_us");
        add_column(sheet, "t_CPU[usec]", "compute_us");
        add_column(sheet, "overlap[%]", "overlap_pct");
    } else if (benchmark->overlap == CB_COMPUTE_IN_CALL) {
        add_column(sheet, "t_pure[usec]", "pure_us");
        add_column(sheet, "t_ovrl[usec]", "avg_us");
    } else if (is_p2p(sheet->launch)) {
        add_column(sheet, "t[usec]", "avg_us");
    } else if (metric == CB_LATENCY && shows_min_and_max) {
        add_column(sheet, "t_min[usec]", "min_us");
        add_column(sheet, "t_max[usec]", "max_us");
        add_column(sheet, "t_avg[usec]", "avg_us");
    } else if (metric == CB_LATENCY) {
        add_column(sheet, "t[usec]", "time_us");
    }
    if ((cb_is_paired(benchmark) || benchmark->operation->messages) &&
        benchmark->overlap != CB_COMPUTE_IN_CALL)
        add_column(sheet, "Mbytes/sec", "mb_per_s");
    if (metric == CB_RATE)
        cb_sheet_add_column(sheet, "Msg/sec", "messages_per_s", WIDTH, 0);
    if (settings->method.validate && !cb_is_sizeless(benchmark))
        add_column(sheet, "defects", "defects");
}

static void list_ranks(FILE *out, const int *ranks, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(out, "%s %4d", i > 0 && i % RANKS_PER_LINE == 0 ? "\n# " : "", ranks[i]);
    fputs("\n# \n", out);
}

static void print_ranks(const struct cb_sheet *sheet)
{
    FILE *out = sheet->out;
    const struct cb_membership *membership = sheet->membership;
    const struct cb_rank_settings *order = &sheet->launch->settings->ranks;
    int size = membership->group_size;
    if (membership->groups > 1) {
        fprintf(out, "# ( %d groups of %d processes each running simultaneous ) \n", membership->groups,
                size);
        for (int group = 0; group < membership->groups; group++) {
            fprintf(out, "# Group %2d: ", group);
            list_ranks(out, membership->members + (ptrdiff_t)group * size, size);
        }
    } else if (order->map_rows > 1 && order->map_columns > 1) {
        fprintf(out, "# #processes = %d; rank order (rowwise): \n", size);
        for (int first = 0; first < size; first += (int)order->map_columns) {
            fputs("# ", out);
            list_ranks(out, membership->members + first, (int)cb_min(order->map_columns, size - first));
        }
    } else {
        fprintf(out, "# #processes = %d%s\n", size, is_p2p(sheet->launch) ? "" : " ");
    }

    /* If a benchmark runs on 2, 4, 8, ... ranks in pairs, IMB does not count an odd last rank as waiting. */
    int ranks = sheet->launch->placement->ranks;
    if (membership->paired && sheet->table->benchmark->family->ranks == CB_DOUBLING)
        ranks -= ranks % 2;
    int idle = ranks - cb_membership_size(membership);
    if (idle > 0)
        fprintf(out, "# ( %d additional process%s waiting in MPI_Barrier)\n", idle, idle == 1 ? "" : "es");
}

static void print_title(const struct cb_sheet *sheet)
{
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    fprintf(sheet->out, "# Benchmarking %s%s", sheet->membership->groups > 1 ? "Multi-" : "",
            benchmark->title);
    int sides[CB_MAX_SIDES];
    int dimensions =
        benchmark->operation->grid ? benchmark->operation->grid(sheet->membership->group_size, sides) : 0;
    for (int i = 0; i < dimensions; i++)
        fprintf(sheet->out, "%s%d%s", i == 0 ? " (" : " x ", sides[i], i == dimensions - 1 ? ")" : "");
    fputs(is_p2p(sheet->launch) ? "\n" : " \n", sheet->out);
}

static void begin_table(struct cb_sheet *sheet)
{
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    print_skipped_benchmarks(sheet->out, sheet->launch, sheet->table, sheet->table->chosen_index);
    choose_columns(sheet);
    fputc('\n', sheet->out);
    cb_imb_rule(sheet->out, WIDTH * sheet->column_count - 1);
    print_title(sheet);
    print_ranks(sheet);
    cb_imb_rule(sheet->out, WIDTH * sheet->column_count - 1);
    if (benchmark->has_modes)
        fprintf(sheet->out, "#\n#    MODE: %sAGGREGATE \n#\n", benchmark->mode == CB_AGGREGATE ? "" : "NON-");
    cb_sheet_print_headings(sheet);
}

static void print_point(const struct cb_sheet *sheet, int index)
{
    if (sheet->launch->settings->ranks.multi == 1)
        fputc('\n', sheet->out);
    cb_sheet_print_point(sheet, index);
}

static void end_table(const struct cb_sheet *sheet)
{
    const struct cb_table *table = sheet->table;
    /* Adding 0.001 rounds the need up, so that the printed value is enough for -mem. */
    for (int i = 0; i < table->left_out_count; i++)
        fprintf(sheet->out, "%*" PRId64 " out-of-mem.; needed X=%8.3f GB; pass -mem X to measure it\n", WIDTH,
                table->left_out[i].bytes, (double)table->left_out[i].need_bytes / CB_GIB + 0.001);
}

static void print_footer(FILE *out, const struct cb_launch *launch)
{
    print_skipped_benchmarks(out, launch, launch->tables + launch->table_count,
                             launch->settings->chosen.count);
    fputs("\n\n# All processes entering MPI_Finalize\n\n", out);
}

const struct cb_view cb_imb_view = {.header = cb_imb_header,
                                    .begin_table = begin_table,
                                    .point = print_point,
                                    .end_table = end_table,
                                    .footer = print_footer};

/* IMB's tables. Parsers count its lines and compare them byte for byte, trailing spaces included. */
#include "common/report/view.h"

#include "common/base/numbers.h"

#include <inttypes.h>

enum { WIDTH = 13, RANKS_A_LINE = 16 };

static void rule(FILE *out, int columns)
{
    fputc('#', out);
    for (int i = 1; i < WIDTH * columns; i++)
        fputc('-', out);
    fputc('\n', out);
}

static bool is_p2p(const struct cb_launch *launch)
{
    return launch->settings->chosen.part == CB_IMB_P2P;
}

/* Names the benchmarks that had no table since the one before `table`, up to number `end` of those chosen. */
static void passed_over(FILE *out, const struct cb_launch *launch, const struct cb_table *table, int end)
{
    for (int i = table > launch->tables ? table[-1].turn + 1 : 0; i < end; i++)
        fprintf(out,
                is_p2p(launch) ? "\n# !! Benchmark %s is invalid for %d processes !!\n"
                               : "\n# !! Benchmark %s invalid for %d processes !! \n\n",
                launch->program->benchmarks[launch->settings->chosen.list[i]].title,
                launch->placement->ranks);
}

static void add(struct cb_sheet *sheet, const char *heading, const char *field)
{
    cb_sheet_add_column(sheet, heading, field, WIDTH, 2);
}

static void choose_columns(struct cb_sheet *sheet)
{
    const struct cb_settings *settings = sheet->launch->settings;
    enum cb_metric metric = sheet->table->benchmark->family->metric;
    if (settings->ranks.multi == 1)
        add(sheet, "Group", "group");
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    bool over_ranks = cb_is_paired(benchmark) ? settings->ranks.multi == 0 : !benchmark->one_origin;
    if (!cb_is_sizeless(benchmark))
        add(sheet, "#bytes", "bytes");
    cb_columns_add(&sheet->columns, "#repetitions",
                   (struct cb_field){"", CB_WHOLE, offsetof(struct cb_row, repetitions)}, WIDTH, 0);
    if (benchmark->overlap == CB_COMPUTE_BEFORE_WAIT) {
        add(sheet, "t_ovrl[usec]", "avg_us");
        add(sheet, "t_pure[usec]", "pure_us");
        add(sheet, "t_CPU[usec]", "compute_us");
        add(sheet, "overlap[%]", "overlap_pct");
    } else if (benchmark->overlap == CB_COMPUTE_IN_CALL) {
        add(sheet, "t_pure[usec]", "pure_us");
        add(sheet, "t_ovrl[usec]", "avg_us");
    } else if (is_p2p(sheet->launch)) {
        add(sheet, "t[usec]", "avg_us");
    } else if (metric == CB_LATENCY && over_ranks) {
        add(sheet, "t_min[usec]", "min_us");
        add(sheet, "t_max[usec]", "max_us");
        add(sheet, "t_avg[usec]", "avg_us");
    } else if (metric == CB_LATENCY) {
        add(sheet, "t[usec]", "time_us");
    }
    if ((cb_is_paired(benchmark) || benchmark->operation->messages) &&
        benchmark->overlap != CB_COMPUTE_IN_CALL)
        add(sheet, "Mbytes/sec", "mb_per_s");
    if (metric == CB_RATE)
        cb_sheet_add_column(sheet, "Msg/sec", "messages_per_s", WIDTH, 0);
    if (settings->method.validate && !cb_is_sizeless(benchmark))
        add(sheet, "defects", "defects");
}

static void list_ranks(FILE *out, const int *ranks, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(out, "%s %4d", i > 0 && i % RANKS_A_LINE == 0 ? "\n# " : "", ranks[i]);
    fputs("\n# \n", out);
}

static void who_runs(const struct cb_sheet *sheet)
{
    FILE *out = sheet->out;
    const struct cb_membership *membership = sheet->membership;
    const struct cb_settings *settings = sheet->launch->settings;
    int size = membership->group_size;
    if (membership->groups > 1) {
        fprintf(out, "# ( %d groups of %d processes each running simultaneous ) \n", membership->groups,
                size);
        for (int group = 0; group < membership->groups; group++) {
            fprintf(out, "# Group %2d: ", group);
            list_ranks(out, membership->members + (ptrdiff_t)group * size, size);
        }
    } else if (settings->ranks.map_rows > 1 && settings->ranks.map_columns > 1) {
        fprintf(out, "# #processes = %d; rank order (rowwise): \n", size);
        for (int first = 0; first < size; first += (int)settings->ranks.map_columns) {
            fputs("# ", out);
            list_ranks(out, membership->members + first,
                       (int)cb_min(settings->ranks.map_columns, size - first));
        }
    } else {
        fprintf(out, "# #processes = %d%s\n", size, is_p2p(sheet->launch) ? "" : " ");
    }

    /* A ladder of pairs drops an odd rank without a word. */
    int ranks = sheet->launch->placement->ranks;
    if (membership->paired && sheet->table->benchmark->family->ranks == CB_LADDER)
        ranks -= ranks % 2;
    int idle = ranks - cb_membership_size(membership);
    if (idle > 0)
        fprintf(out, "# ( %d additional process%s waiting in MPI_Barrier)\n", idle, idle == 1 ? "" : "es");
}

static void title(const struct cb_sheet *sheet)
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
    passed_over(sheet->out, sheet->launch, sheet->table, sheet->table->turn);
    choose_columns(sheet);
    fputc('\n', sheet->out);
    rule(sheet->out, sheet->columns.count);
    title(sheet);
    who_runs(sheet);
    rule(sheet->out, sheet->columns.count);
    if (benchmark->has_modes)
        fprintf(sheet->out, "#\n#    MODE: %sAGGREGATE \n#\n", benchmark->mode == CB_AGGREGATE ? "" : "NON-");
    cb_columns_print_headings(sheet->out, &sheet->columns);
}

static void point(const struct cb_sheet *sheet, int index)
{
    if (sheet->launch->settings->ranks.multi == 1)
        fputc('\n', sheet->out);
    cb_sheet_print_point(sheet, index);
}

static void end_table(const struct cb_sheet *sheet)
{
    const struct cb_table *table = sheet->table;
    for (int i = 0; i < table->left_out_count; i++)
        fprintf(sheet->out, "%*" PRId64 " out-of-mem.; needed X=%8.3f GB; pass -mem X to measure it\n", WIDTH,
                table->left_out[i].bytes, (double)table->left_out[i].need_bytes / CB_GIB + 0.001);
}

static void footer(FILE *out, const struct cb_launch *launch)
{
    passed_over(out, launch, launch->tables + launch->table_count, launch->settings->chosen.count);
    fputs("\n\n# All processes entering MPI_Finalize\n\n", out);
}

const struct cb_view cb_imb_view = {cb_imb_header, begin_table, point, end_table, .footer = footer};

/* IMB-MPI1's table. Parsers count its lines and compare them byte for byte, trailing spaces included. */
#include "common/report/view.h"

#include "common/base/numbers.h"
#include "common/measure/datatype.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/utsname.h>

enum { WIDTH = 13, BANNER_COLUMNS = 5, RANKS_A_LINE = 16 };

static void rule(FILE *out, int columns)
{
    fputc('#', out);
    for (int i = 1; i < WIDTH * columns; i++)
        fputc('-', out);
    fputc('\n', out);
}

void cb_imb_title(FILE *out, const struct cb_settings *settings)
{
    fprintf(out, "#    cb %s, in the layout of IMB 2021.11, MPI-%s part\n", PACKAGE_VERSION,
            settings->chosen.nbc ? "NBC" : "1");
}

static void banner(FILE *out, const struct cb_launch *launch)
{
    struct utsname system = {0};
    uname(&system);
    struct tm local;
    char date[64];
    strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", localtime_r(&launch->date, &local));
    int version, subversion;
    MPI_Get_version(&version, &subversion);

    rule(out, BANNER_COLUMNS);
    cb_imb_title(out, launch->settings);
    rule(out, BANNER_COLUMNS);
    fprintf(out, "# Date                  : %s\n", date);
    fprintf(out, "# Machine               : %s\n", system.machine);
    fprintf(out, "# System                : %s\n", system.sysname);
    fprintf(out, "# Release               : %s\n", system.release);
    fprintf(out, "# Version               : %s\n", system.version);
    fprintf(out, "# MPI Version           : %d.%d\n", version, subversion);
    fputs("# MPI Thread Environment: \n", out);
    cb_launch_print(out, launch);
}

/* IMB-NBC lacks some of IMB-MPI1's trailing spaces: `space` is one or none. */
static void calling_sequence(FILE *out, char **argv, const char *space)
{
    fputs("\n\n# Calling sequence was: \n\n#", out);
    for (; *argv; argv++) {
        fputc(' ', out);
        for (const char *c = *argv; *c; c++)
            fputc(iscntrl((unsigned char)*c) ? '?' : *c, out);
    }
    fprintf(out, "%s\n\n", space);
}

static void message_lengths(FILE *out, const struct cb_launch *launch)
{
    /* The range as it was asked for, also where a reduction's elements or the memory limit change it. */
    const struct cb_settings *settings = launch->settings;
    int64_t element = cb_type_bytes(settings->data.type_count ? settings->data.types[0] : CB_BYTE);
    int64_t asked = settings->sizes.max_bytes == CB_UNSET ? launch->tables[0].benchmark->family->max_bytes
                                                          : settings->sizes.max_bytes;
    if (settings->sizes.count > 0)
        fputs("# Message lengths were user defined\n", out);
    else
        fprintf(out,
                "# Minimum message length in bytes:   %" PRId64
                "\n# Maximum message length in bytes:   %" PRId64 "\n",
                settings->sizes.with_zero || settings->sizes.min_bytes == 0
                    ? 0
                    : cb_round_up(cb_max(settings->sizes.min_bytes, 1), element),
                cb_round_up(asked, element));
}

static void header(FILE *out, const struct cb_launch *launch)
{
    const struct cb_settings *settings = launch->settings;
    const char *space = settings->chosen.nbc ? "" : " ";
    banner(out, launch);
    calling_sequence(out, launch->argv, space);
    message_lengths(out, launch);
    fprintf(out, "#\n# MPI_Datatype                   :   %s \n",
            cb_type_label(settings->data.type_count ? settings->data.types[0] : CB_BYTE));
    fprintf(out, "# MPI_Datatype for reductions    :   %s%s\n", cb_type_label(settings->data.reduced_type),
            space);
    fprintf(out, "# MPI_Op                         :   %s  \n#%s\n#%s\n\n# List of Benchmarks to run:\n\n",
            cb_reduction_label(settings->data.reduction), space, space);
    for (int i = 0; i < settings->chosen.count; i++)
        fprintf(out, "# %s\n", launch->program->benchmarks[settings->chosen.list[i]].title);

    const char *words = launch->settings->chosen.unknown_words;
    for (const char *c = words; *c; c++)
        fprintf(out, "%s%c", c == words || c[-1] == '\n' ? "Invalid benchmark name " : "",
                tolower((unsigned char)*c));
    for (int i = 0; i < settings->chosen.count && launch->placement->ranks == 1; i++)
        if (cb_has(&launch->program->benchmarks[settings->chosen.list[i]], CB_PAIRED))
            fprintf(out, "\n# !! Benchmark %s invalid for 1 processes !! \n\n",
                    launch->program->benchmarks[settings->chosen.list[i]].title);
}

static void add(struct cb_sheet *sheet, const char *heading, const char *field)
{
    cb_sheet_add_column(sheet, heading, field, WIDTH, 2);
}

static void choose_columns(struct cb_sheet *sheet)
{
    const struct cb_settings *settings = sheet->launch->settings;
    enum cb_figure figure = sheet->table->benchmark->family->figure;
    if (settings->ranks.multi == 1)
        add(sheet, "Group", "group");
    const struct cb_benchmark *benchmark = sheet->table->benchmark;
    if (!cb_has(benchmark, CB_SIZELESS))
        add(sheet, "#bytes", "bytes");
    add(sheet, "#repetitions", "iterations");
    if (cb_has(benchmark, CB_OVERLAPS)) {
        add(sheet, "t_ovrl[usec]", "avg_us");
        add(sheet, "t_pure[usec]", "pure_us");
        add(sheet, "t_CPU[usec]", "compute_us");
        add(sheet, "overlap[%]", "overlap_pct");
    } else if (figure == CB_LATENCY && (settings->ranks.multi == 0 || !cb_has(benchmark, CB_PAIRED))) {
        add(sheet, "t_min[usec]", "min_us");
        add(sheet, "t_max[usec]", "max_us");
        add(sheet, "t_avg[usec]", "avg_us");
    } else if (figure == CB_LATENCY) {
        add(sheet, "t[usec]", "time_us");
    }
    if (!cb_has(benchmark, CB_COLLECTIVE))
        add(sheet, "Mbytes/sec", "mb_per_s");
    if (figure == CB_RATE)
        cb_sheet_add_column(sheet, "Msg/sec", "messages_per_s", WIDTH, 0);
    if (settings->method.validate && !cb_has(benchmark, CB_SIZELESS))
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
        fprintf(out, "# #processes = %d \n", size);
    }

    /* A ladder of pairs drops an odd rank without a word. */
    int ranks = sheet->launch->placement->ranks;
    if (membership->paired && sheet->table->benchmark->family->ranks == CB_LADDER)
        ranks -= ranks % 2;
    int idle = ranks - cb_membership_size(membership);
    if (idle > 0)
        fprintf(out, "# ( %d additional process%s waiting in MPI_Barrier)\n", idle, idle == 1 ? "" : "es");
}

static void begin_table(struct cb_sheet *sheet)
{
    choose_columns(sheet);
    fputc('\n', sheet->out);
    rule(sheet->out, sheet->columns.count);
    fprintf(sheet->out, "# Benchmarking %s%s \n", sheet->membership->groups > 1 ? "Multi-" : "",
            sheet->table->benchmark->title);
    who_runs(sheet);
    rule(sheet->out, sheet->columns.count);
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

static void footer(FILE *out)
{
    fputs("\n\n# All processes entering MPI_Finalize\n\n", out);
}

const struct cb_view cb_imb_view = {header, begin_table, point, end_table, .footer = footer};

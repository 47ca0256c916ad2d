/* The table of --stats, which adds confidence intervals, percentiles and warnings. It is meant for people;
 * scripts should read --json or --csv. */
#include "common/report/view.h"

#include "common/measure/datatype.h"
#include "common/report/warnings.h"

#include <inttypes.h>
#include <math.h>

static void print_header(FILE *out, const struct cb_launch *launch)
{
    fprintf(out, "# %s %s\n", launch->program->name, PACKAGE_VERSION);
    cb_launch_print(out, launch);
    fputs("# Times are in microseconds. +-% is the 95% confidence interval of the column before it, within "
          "this launch.\n"
          "# Min and Max: the fastest and slowest rank. P50, P99: over iterations. -: not measured.\n"
          "# Completion: first entry to last exit. Skew: first entry to last entry (median).\n",
          out);
    if (launch->settings->arrival.kind)
        fputs("# AfterLast: last entry to last exit. ArrivalErr: how far the worst rank was from its planned "
              "entry.\n",
              out);
}

static void choose_columns(struct cb_sheet *sheet)
{
    const struct cb_table *table = sheet->table;
    const struct cb_settings *settings = sheet->launch->settings;
    cb_sheet_add_column(sheet, "# Size", "bytes", -10, 0);
    if (settings->ranks.multi == 1)
        cb_sheet_add_column(sheet, "Group", "group", 6, 0);
    if (settings->call.vary_window)
        cb_sheet_add_column(sheet, "Window", "window", 7, 0);
    if (table->benchmark->family->metric == CB_LATENCY)
        cb_sheet_add_column(sheet, table->method.basis == CB_MEAN_TIME ? "Avg" : "Time", "time_us", 10, 2);
    else
        cb_sheet_add_column(sheet, "MB/s", "mb_per_s", 11, 2);
    cb_sheet_add_column(sheet, "+-%", "ci95_pct", 6, 1);
    if (table->benchmark->operation->timing.windowed)
        cb_sheet_add_column(sheet, "Messages/s", "messages_per_s", 12, 0);
    cb_sheet_add_column(sheet, "Min", "min_us", 10, 2);
    cb_sheet_add_column(sheet, "Max", "max_us", 10, 2);
    cb_sheet_add_column(sheet, "P50", "p50_us", 10, 2);
    cb_sheet_add_column(sheet, "P99", "p99_us", 10, 2);
    if (table->method.aligned) {
        cb_sheet_add_column(sheet, "Completion", "completion_us", 12, 2);
        cb_sheet_add_column(sheet, "+-%", "completion_ci95_pct", 6, 1);
        cb_sheet_add_column(sheet, "P50", "completion_p50_us", 10, 2);
        cb_sheet_add_column(sheet, "P99", "completion_p99_us", 10, 2);
        cb_sheet_add_column(sheet, "Skew", "skew_us", 8, 2);
        cb_sheet_add_column(sheet, "ClockErr", "clock_error_us", 9, 2);
        cb_sheet_add_column(sheet, "Late", "late_rounds", 6, 0);
    }
    if (settings->arrival.kind) {
        cb_sheet_add_column(sheet, "AfterLast", "after_last_entry_us", 11, 2);
        cb_sheet_add_column(sheet, "+-%", "after_last_entry_ci95_pct", 6, 1);
        cb_sheet_add_column(sheet, "ArrivalErr", "arrival_error_us", 11, 2);
    }
    if (table->benchmark->overlap == CB_COMPUTE_BEFORE_WAIT) {
        cb_sheet_add_column(sheet, "Pure", "pure_us", 10, 2);
        cb_sheet_add_column(sheet, "Compute", "compute_us", 10, 2);
        cb_sheet_add_column(sheet, "Overlap%", "overlap_pct", 9, 0);
    }
    cb_sheet_add_column(sheet, "Iterations", "iterations", 11, 0);
    cb_osu_extra_columns(sheet);
    if (table->benchmark->operation->bus) {
        cb_sheet_add_column(sheet, "AlgMB/s", "algorithm_mb_per_s", 11, 2);
        cb_sheet_add_column(sheet, "BusMB/s", "bus_mb_per_s", 11, 2);
    }
}

static void begin_table(struct cb_sheet *sheet)
{
    const struct cb_membership *membership = sheet->membership;
    fprintf(sheet->out, "\n# %s, %s, ", sheet->table->benchmark->title, cb_type_label(sheet->table->type));
    if (sheet->table->benchmark->has_modes)
        fprintf(sheet->out, "%saggregate, ", sheet->table->benchmark->mode == CB_AGGREGATE ? "" : "non-");
    if (membership->groups > 1)
        fprintf(sheet->out, "%d groups of ", membership->groups);
    fprintf(sheet->out, "%d ranks\n", membership->group_size);
    choose_columns(sheet);
    cb_sheet_print_headings(sheet);
}

static void end_table(const struct cb_sheet *sheet)
{
    for (int i = 0; i < sheet->point_count * sheet->rows_per_point; i++) {
        struct cb_warnings warnings = {0};
        if (sheet->rows[i].benchmark)
            cb_warn_of_row(&sheet->rows[i], &warnings);
        for (int j = 0; j < warnings.count; j++)
            fprintf(sheet->out, "# warning: size %" PRId64 ": %s\n", sheet->rows[i].bytes, warnings.text[j]);
    }
    if (sheet->table->skipped_bytes)
        fprintf(sheet->out,
                "# warning: sizes from %" PRId64
                " on exceed the memory limit and were left out. Raise -M or -mem\n",
                sheet->table->skipped_bytes);
}

const struct cb_view cb_stats_view = {.header = print_header,
                                      .begin_table = begin_table,
                                      .point = cb_sheet_print_point,
                                      .end_table = end_table};

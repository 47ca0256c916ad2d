#include "suite/run/view.h"

#include "common/base/numbers.h"
#include "common/report/json_records.h"
#include "common/report/warnings.h"
#include "common/stats/stopping_rule.h"
#include "suite/run/options.h"

#include <inttypes.h>
#include <math.h>

enum { NAME_WIDTH = 27 };

static void choose_columns(struct cb_sheet *sheet)
{
    static const struct {
        const char *heading, *field;
    } summaries[] = {[CB_MEAN] = {"Mean", "time_us"},
                     [CB_MEDIAN] = {"Median", "median_us"},
                     [CB_MINIMUM] = {"Min", "round_min_us"},
                     [CB_MAXIMUM] = {"Max", "round_max_us"},
                     [CB_VARIANCE] = {"Variance", "variance_us2"},
                     [CB_DEVIATION] = {"Deviation", "deviation_us"}};
    const struct cb_settings *settings = sheet->launch->settings;
    cb_sheet_add_column(sheet, "# Operation", "benchmark", -NAME_WIDTH, 0);
    cb_sheet_add_column(sheet, "Size", "bytes", 10, 0);
    cb_sheet_add_column(sheet, "Type", "datatype", 11, 0);
    cb_sheet_add_column(sheet, "Op", "reduction", 5, 0);
    cb_sheet_add_column(sheet, "Iterations", "iterations", 11, 0);
    const struct cb_run_settings *own = cb_run_own(settings);
    int count = own->summary_count ? own->summary_count : CB_DEFAULT_SUMMARIES;
    for (int i = 0; i < count; i++) {
        int summary = own->summary_count ? own->summaries[i] : i;
        cb_sheet_add_column(sheet, summaries[summary].heading, summaries[summary].field,
                            summary == CB_VARIANCE ? 14 : 12, summary == CB_VARIANCE ? 6 : 3);
        if (summary == CB_MEAN)
            cb_sheet_add_column(sheet, "+-%", "ci95_pct", 6, 1);
    }
    if (settings->arrival.kind) {
        cb_sheet_add_column(sheet, "AfterLast", "after_last_entry_us", 12, 3);
        cb_sheet_add_column(sheet, "+-%", "after_last_entry_ci95_pct", 6, 1);
    }
    if (settings->method.validate)
        cb_sheet_add_column(sheet, "Validation", "validation", 12, 0);
}

static void print_header(FILE *out, const struct cb_launch *launch)
{
    static const char *const meanings[] = {[CB_RUN_TIME_AVERAGE] = "the mean of the ranks' own times",
                                           [CB_RUN_TIME_LOCAL] = "the longest of the ranks' own times",
                                           [CB_RUN_TIME_GLOBAL] =
                                               "from the first rank's entry to the last rank's exit"};
    enum cb_run_time run_time = launch->settings->method.run_time;
    fprintf(out, "# cb_run %s\n", PACKAGE_VERSION);
    cb_launch_print(out, launch);
    fprintf(out, "# cb: run_time=%s;\n# An iteration's time is %s, in microseconds.\n",
            cb_run_time_names[run_time], meanings[run_time]);
    if (launch->settings->arrival.kind)
        fputs("# AfterLast is the mean time from the last rank's entry to the last rank's exit.\n", out);
}

static void begin_table(struct cb_sheet *sheet)
{
    double pilot_pct = cb_run_own(sheet->launch->settings)->pilot_pct;
    if (pilot_pct > 0) {
        fprintf(
            sheet->out,
            "# The iterations that should give a mean within %g%%, at 95%% confidence. This is a file for "
            "--jobs.\n%-*s%10s%11s\n",
            pilot_pct, NAME_WIDTH, "# Operation", "Size", "Iterations");
        return;
    }
    fputs("# Summaries are over iterations. -: not measured.\n"
          "# +-% is the 95% confidence interval of the mean, within this launch.\n",
          sheet->out);
    choose_columns(sheet);
    cb_sheet_print_headings(sheet);
}

/* A confidence interval narrows with the square root of the iterations. For example, if 1,000 gave 10%, then
 * 5% needs 4,000. The count is rounded up so that every root gets equally many. NaN if the row has no
 * confidence interval. */
static double iterations_needed(const struct cb_row *row, double precision_pct)
{
    double pct = row->arrival ? row->measured.after_last_entry_ci95_pct : row->measured.ci95_pct;
    double ratio = pct / precision_pct, roots = (double)cb_max(row->roots, 1);
    double cycles = ceil((double)row->iterations * ratio * ratio / roots);
    return isnan(cycles) ? NAN : fmax(cycles, CB_MIN_ITERATIONS) * roots;
}

static void print_pilot_line(FILE *out, const struct cb_row *row, double precision_pct)
{
    double iterations = iterations_needed(row, precision_pct);
    fprintf(out, "%-*s %9" PRId64, NAME_WIDTH, row->benchmark, row->bytes);
    if (isnan(iterations))
        fputs("            # too few iterations to tell: raise -i\n", out);
    else if (iterations > CB_MAX_ITERATIONS)
        fprintf(out, "            # out of reach: about %.1e iterations\n", iterations);
    else
        fprintf(out, " %10.0f # takes %.2g s; %" PRId64 " iterations gave %.3f us +-%.1f%%\n", iterations,
                row->seconds * iterations / (double)row->iterations, row->iterations, row->measured.time_us,
                row->measured.ci95_pct);
}

static void store_pilot_record(FILE *out, const struct cb_launch *launch, const struct cb_row *row)
{
    double pilot_pct = cb_run_own(launch->settings)->pilot_pct;
    if (pilot_pct == 0)
        return;
    struct cb_json json = cb_json_record(out, "pilot", launch);
    cb_json_text(&json, "benchmark", row->benchmark);
    cb_json_count(&json, "bytes", row->bytes);
    cb_json_real(&json, "precision_pct", pilot_pct);
    cb_json_real(&json, "rounds", iterations_needed(row, pilot_pct));
    cb_json_finish(&json);
}

static void print_job(const struct cb_sheet *sheet, int index)
{
    double pilot_pct = cb_run_own(sheet->launch->settings)->pilot_pct;
    if (pilot_pct > 0)
        print_pilot_line(sheet->out, &sheet->rows[index], pilot_pct);
    else
        cb_sheet_print_point(sheet, index);
}

static void print_warnings(const struct cb_sheet *sheet)
{
    for (const struct cb_row *row = sheet->rows; row < sheet->rows + sheet->point_count; row++) {
        struct cb_warnings warnings = {0};
        if (row->benchmark)
            cb_warn_of_row(row, &warnings);
        for (int i = 0; i < warnings.count; i++)
            fprintf(sheet->out, "# warning: %s, size %" PRId64 ": %s\n", row->benchmark, row->bytes,
                    warnings.text[i]);
    }
    const struct cb_launch *launch = sheet->launch;
    for (const struct cb_table *table = launch->tables; table < launch->tables + launch->table_count; table++)
        if (table->skipped_bytes)
            fprintf(sheet->out,
                    "# warning: %s: sizes from %" PRId64
                    " on exceed the memory limit (-M) and were left out\n",
                    table->benchmark->name, table->skipped_bytes);
}

const struct cb_view cb_jobs_view = {.header = print_header,
                                     .begin_table = begin_table,
                                     .point = print_job,
                                     .end_table = print_warnings,
                                     .add_records = store_pilot_record};

#include "common/report/warnings.h"

#include <inttypes.h>
#include <math.h>

/* The thresholds trade missed problems against warnings on healthy runs, which users learn to ignore. */
enum {
    NOISY_PCT = 10,    /* a wider confidence interval misses the adaptive rule's target for one budget */
    USELESS_PCT = 50,  /* a wider confidence interval spans more than a factor of three */
    EXCLUDED_PCT = 5,  /* a busy loop on a rank's core costs about 3% of short iterations, and does no harm */
    LATE_PCT = 10,     /* of iterations. They are repeated, so a few do not change the result */
    MAX_NAMED_ROWS = 5 /* keeps the line on stderr short */
};

/* A few excluded iterations are worth a warning if the mean would be this many times as long with them. */
#define EXCLUDED_TIME_RATIO 1.1

/* If the mean is this many times the median, it describes a few slow iterations and not the typical one. */
#define MEAN_TO_MEDIAN_RATIO 1.5

/* Errors in the ranks' entry times are tolerated up to a share of the completion time, and always up to a
 * tenth of a microsecond, since ranks cannot start more exactly than that. */
#define ENTRY_ERROR_SHARE 0.1
#define MIN_ENTRY_ERROR_US 0.1

static bool excludes_many(const struct cb_row *row)
{
    return 100 * row->adjusted_iterations > EXCLUDED_PCT * row->iterations;
}

void cb_warn_of_row(const struct cb_row *row, struct cb_warnings *warnings)
{
    const struct cb_row_results *measured = &row->measured;
    if (row->size_rounded)
        cb_warn(warnings,
                "only %" PRId64 " bytes were sent, since a message has whole elements and partitions. Choose "
                "a multiple of their size",
                row->carried_bytes);
    if (row->start_abandoned)
        cb_warn(warnings, "the ranks could not keep a synchronised start, so a barrier started these "
                          "iterations and the result includes its skew. Give each rank an idle core");
    if (row->mostly_interrupted)
        cb_warn(warnings,
                "a rank was preempted in most iterations (%" PRId64 " of %" PRId64
                "), so %s. Give each rank an idle core",
                row->interrupted_rounds, row->iterations,
                row->adjusted_iterations ? "the result rests on few undisturbed ones"
                                         : "the result includes the lost time");
    if (excludes_many(row) ||
        (row->adjusted_iterations && measured->all_time_us > EXCLUDED_TIME_RATIO * measured->time_us))
        cb_warn(
            warnings,
            "%" PRId64
            " iteration(s) in which a rank was preempted were excluded or corrected; as measured, the time "
            "is %.1f times as long. Look for other processes on the ranks' cores",
            row->adjusted_iterations, measured->all_time_us / measured->time_us);
    if (row->tails_unsupported)
        cb_warn(
            warnings,
            "too few iterations for a percentile of -z, so it shows the most extreme iteration. Raise -i");
    if (measured->ci95_pct > NOISY_PCT)
        cb_warn(warnings,
                "noisy: the 95%% confidence interval is +-%.0f%%, so a smaller difference may be chance. Use "
                "idle cores, or raise -i",
                measured->ci95_pct);
    if (measured->time_us > MEAN_TO_MEDIAN_RATIO * measured->p50_us)
        cb_warn(warnings,
                "slow iterations raise the mean to %.1f times the median, so the mean is not the typical "
                "time. Add -z to see the percentiles",
                measured->time_us / measured->p50_us);
    if (row->precision_missed)
        cb_warn(warnings, "time ran out before the target precision was reached. Use idle cores, or a wider "
                          "--policy=precision:PCT");
    if (100 * row->late_rounds > LATE_PCT * row->iterations)
        cb_warn(warnings,
                "%" PRId64 " iteration(s) began late and were repeated, because a rank missed the start "
                "time. Use idle cores, or a longer window with --start=window:US",
                row->late_rounds);
    double tolerable_us = fmax(MIN_ENTRY_ERROR_US, ENTRY_ERROR_SHARE * measured->completion_p50_us);
    if (measured->arrival_error_us > tolerable_us)
        cb_warn(warnings,
                "ranks missed their planned entry times by %.2f us, so the arrival pattern is inexact. Use "
                "idle cores or longer delays",
                measured->arrival_error_us);
    if (!row->arrival && measured->skew_us > tolerable_us)
        cb_warn(warnings,
                "ranks entered the call %.2f us apart, so the result includes waiting for each other. Use "
                "--start=clock, with an idle core for each rank",
                measured->skew_us);
    if (row->clock_error_us > tolerable_us && isfinite(measured->skew_us))
        cb_warn(warnings,
                "the ranks' clocks differed by up to %.2f us, so completion time and skew may be wrong by as "
                "much. Run cb_sync to test the clocks",
                row->clock_error_us);
}

/* Adds a row to the list. The name has no spaces, because parsers of OSU's output take any number that is
 * followed by a space for a row of the table. */
static void name_row(struct cb_named_rows *rows, const struct cb_row *row, const struct cb_launch *launch,
                     const char *remark)
{
    if (++rows->count > MAX_NAMED_ROWS) {
        cb_text_append(rows->names, sizeof rows->names, "%s",
                       rows->count == MAX_NAMED_ROWS + 1 ? ",..." : "");
        return;
    }
    cb_text_append(rows->names, sizeof rows->names, "%s%s:", rows->count > 1 ? "," : "", row->benchmark);
    if (launch->table_count > 1)
        cb_text_append(rows->names, sizeof rows->names, "%s:np%" PRId64 ":", row->datatype, row->ranks);
    if (launch->settings->call.vary_window)
        cb_text_append(rows->names, sizeof rows->names, "%" PRId64 "x", row->window);
    cb_text_append(rows->names, sizeof rows->names, "%" PRId64 "B%s", row->bytes, remark);
}

void cb_warning_summary_add(struct cb_warning_summary *summary, const struct cb_row *row,
                            const struct cb_launch *launch)
{
    double pct = row->arrival ? row->measured.after_last_entry_ci95_pct : row->measured.ci95_pct;
    double limit = launch->settings->policy.max_uncertainty_pct;
    char precision[32] = "(no_interval)";
    if (isfinite(pct))
        snprintf(precision, sizeof precision, "(+-%.*f%%)", pct < 10 ? 2 : 0, pct);
    summary->start_abandoned += row->start_abandoned;
    summary->precision_missed += row->precision_missed;
    if (pct > USELESS_PCT)
        name_row(&summary->uncertain, row, launch, precision);
    if (row->mostly_interrupted)
        name_row(&summary->interrupted, row, launch, "");
    if (excludes_many(row)) {
        char share[32];
        snprintf(share, sizeof share, "(%" PRId64 "%%)", 100 * row->adjusted_iterations / row->iterations);
        name_row(&summary->excluded, row, launch, share);
    }
    /* A row that was mostly interrupted fails too. If all its iterations were slowed alike, its confidence
     * interval is narrow and its result is still wrong. */
    if (limit > 0 && (!(pct <= limit) || row->mostly_interrupted))
        name_row(&summary->beyond_limit, row, launch, row->mostly_interrupted ? "(interrupted)" : precision);
}

bool cb_warning_summary_check_limit(const struct cb_warning_summary *summary, double limit_pct,
                                    struct cb_error *error)
{
    return summary->beyond_limit.count == 0 ||
           cb_fail_as(error, CB_UNCONFIRMED,
                      "--max-uncertainty=%g: %d row(s) are less precise than that: %s. Use idle cores, or "
                      "more iterations, as with --policy=precision:%g",
                      limit_pct, summary->beyond_limit.count, summary->beyond_limit.names, limit_pct);
}

/* Room for the line with all three lists of rows. */
enum { MAX_LINE = 3 * sizeof(struct cb_named_rows) + 500 };

static void append_rows(char line[MAX_LINE], const char *key, const struct cb_named_rows *rows)
{
    if (rows->count)
        cb_text_append(line, MAX_LINE, " rows_%s=%d; %s=%s;", key, rows->count, key, rows->names);
}

void cb_warning_summary_print(FILE *out, const struct cb_warning_summary *summary,
                              const struct cb_launch *launch)
{
    bool method_changed = summary->start_abandoned || summary->precision_missed;
    bool untrusted = summary->uncertain.count || summary->interrupted.count;
    if (!method_changed && !untrusted && !summary->excluded.count)
        return;
    /* One write, because the launcher merges stderr with stdout, and would put table rows between pieces. */
    char line[MAX_LINE] = "";
    cb_text_append(line, sizeof line, "# cb: warning=%s, see %s--json;",
                   method_changed ? "some rows were not measured as the header says"
                   : untrusted    ? "some results cannot be trusted"
                                  : "other processes interrupted many iterations, which were excluded",
                   launch->program->tool ? "" : "--stats or ");
    if (summary->start_abandoned)
        cb_text_append(line, sizeof line, " rows_with_dissemination_start=%d;", summary->start_abandoned);
    if (summary->precision_missed)
        cb_text_append(line, sizeof line, " rows_short_of_precision=%d;", summary->precision_missed);
    append_rows(line, "uncertain", &summary->uncertain);
    append_rows(line, "excluded", &summary->excluded);
    append_rows(line, "mostly_interrupted", &summary->interrupted);
    cb_text_append(line, sizeof line, "\n");
    fputs(line, out);
}

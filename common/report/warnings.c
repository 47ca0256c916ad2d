#include "common/report/warnings.h"

#include "common/report/fields.h"

#include <inttypes.h>
#include <math.h>

enum { USELESS_PCT = 50, MAX_NAMED = 5 };

/* Without spaces: parsers take a number before a space for a row. */
static void name_row(struct cb_named_rows *rows, const struct cb_row *row, const struct cb_launch *launch,
                     const char *remark)
{
    if (++rows->count > MAX_NAMED) {
        cb_text_append(rows->names, sizeof rows->names, "%s", rows->count == MAX_NAMED + 1 ? ",..." : "");
        return;
    }
    cb_text_append(rows->names, sizeof rows->names, "%s%s:", rows->count > 1 ? "," : "", row->benchmark);
    if (launch->table_count > 1)
        cb_text_append(rows->names, sizeof rows->names, "%s:np%" PRId64 ":", row->datatype, row->ranks);
    if (launch->settings->call.vary_window)
        cb_text_append(rows->names, sizeof rows->names, "%" PRId64 "x", row->window);
    cb_text_append(rows->names, sizeof rows->names, "%" PRId64 "B%s", row->bytes, remark);
}

void cb_row_warnings_add(struct cb_row_warnings *warnings, const struct cb_row *row,
                         const struct cb_launch *launch)
{
    double pct = row->arrival ? row->measured.after_last_entry_ci95_pct : row->measured.ci95_pct;
    double limit = launch->settings->policy.max_uncertainty_pct;
    char interval[32] = "(no_interval)";
    if (isfinite(pct))
        snprintf(interval, sizeof interval, "(+-%.*f%%)", pct < 10 ? 2 : 0, pct);
    warnings->abandoned += row->start_abandoned;
    warnings->imprecise += row->precision_missed;
    if (pct > USELESS_PCT)
        name_row(&warnings->uncertain, row, launch, interval);
    if (row->mostly_interrupted)
        name_row(&warnings->interrupted, row, launch, "");
    if (cb_row_excludes_many(row)) {
        char share[32];
        snprintf(share, sizeof share, "(%" PRId64 "%%)", 100 * row->adjusted_iterations / row->iterations);
        name_row(&warnings->excluded, row, launch, share);
    }
    /* Iterations that were all slowed alike have a narrow interval, and a wrong figure. */
    if (limit > 0 && (!(pct <= limit) || row->mostly_interrupted))
        name_row(&warnings->beyond_limit, row, launch, row->mostly_interrupted ? "(interrupted)" : interval);
}

bool cb_row_warnings_check_limit(const struct cb_row_warnings *warnings, const struct cb_launch *launch,
                                 struct cb_error *error)
{
    return warnings->beyond_limit.count == 0 ||
           cb_fail_as(error, CB_UNCONFIRMED,
                      "--max-uncertainty=%g: %d row(s) are not known that well: %s. Use idle cores, or more "
                      "rounds, as with --policy=precision:%g",
                      launch->settings->policy.max_uncertainty_pct, warnings->beyond_limit.count,
                      warnings->beyond_limit.names, launch->settings->policy.max_uncertainty_pct);
}

static void print_rows(FILE *out, const char *key, const struct cb_named_rows *rows)
{
    if (rows->count)
        fprintf(out, " rows_%s=%d; %s=%s;", key, rows->count, key, rows->names);
}

void cb_row_warnings_print(FILE *out, const struct cb_row_warnings *warnings, const struct cb_launch *launch)
{
    bool changed = warnings->abandoned || warnings->imprecise;
    bool untrusted = warnings->uncertain.count || warnings->interrupted.count;
    if (!changed && !untrusted && !warnings->excluded.count)
        return;
    fprintf(out, "# cb: warning=%s, see %s--json;",
            changed     ? "the method could not be kept to"
            : untrusted ? "some figures cannot be trusted"
                        : "other processes interrupted many iterations, which were excluded",
            launch->program->tool ? "" : "--stats or ");
    if (warnings->abandoned)
        fprintf(out, " rows_with_dissemination_start=%d;", warnings->abandoned);
    if (warnings->imprecise)
        fprintf(out, " rows_short_of_precision=%d;", warnings->imprecise);
    print_rows(out, "uncertain", &warnings->uncertain);
    print_rows(out, "excluded", &warnings->excluded);
    print_rows(out, "mostly_interrupted", &warnings->interrupted);
    fputc('\n', out);
}

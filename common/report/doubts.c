#include "common/report/doubts.h"

#include "common/report/fields.h"

#include <inttypes.h>
#include <math.h>

enum { USELESS_PCT = 50, MOST_NAMED = 5 };

/* Without spaces: parsers take a number before a space for a row. */
static void name_row(struct cb_named_rows *rows, const struct cb_row *row, const struct cb_launch *launch,
                     const char *remark)
{
    if (++rows->count > MOST_NAMED) {
        cb_text_append(rows->names, sizeof rows->names, "%s", rows->count == MOST_NAMED + 1 ? ",..." : "");
        return;
    }
    cb_text_append(rows->names, sizeof rows->names, "%s%s:", rows->count > 1 ? "," : "", row->benchmark);
    if (launch->table_count > 1)
        cb_text_append(rows->names, sizeof rows->names, "%s:np%" PRId64 ":", row->datatype, row->ranks);
    if (launch->settings->call.vary_window)
        cb_text_append(rows->names, sizeof rows->names, "%" PRId64 "x", row->window);
    cb_text_append(rows->names, sizeof rows->names, "%" PRId64 "B%s", row->bytes, remark);
}

void cb_doubts_add(struct cb_doubts *doubts, const struct cb_row *row, const struct cb_launch *launch)
{
    double pct = row->arrival ? row->figures.after_last_entry_ci95_pct : row->figures.ci95_pct;
    double limit = launch->settings->policy.max_uncertainty_pct;
    char interval[32] = "(no_interval)";
    if (isfinite(pct))
        snprintf(interval, sizeof interval, "(+-%.*f%%)", pct < 10 ? 2 : 0, pct);
    doubts->abandoned += row->start_abandoned;
    doubts->imprecise += row->precision_missed;
    if (pct > USELESS_PCT)
        name_row(&doubts->uncertain, row, launch, interval);
    if (row->mostly_interrupted)
        name_row(&doubts->interrupted, row, launch, "");
    if (cb_row_excludes_many(row)) {
        char share[32];
        snprintf(share, sizeof share, "(%" PRId64 "%%)", 100 * row->adjusted_rounds / row->iterations);
        name_row(&doubts->excluded, row, launch, share);
    }
    /* Rounds that were all slowed alike have a narrow interval, and a wrong figure. */
    if (limit > 0 && (!(pct <= limit) || row->mostly_interrupted))
        name_row(&doubts->beyond_limit, row, launch, row->mostly_interrupted ? "(interrupted)" : interval);
}

bool cb_doubts_judge(const struct cb_doubts *doubts, const struct cb_launch *launch, struct cb_error *error)
{
    return doubts->beyond_limit.count == 0 ||
           cb_fail_as(error, CB_UNCONFIRMED,
                      "--max-uncertainty=%g: %d row(s) are not known that well: %s. Use idle cores, or more "
                      "rounds, as with --policy=precision:%g",
                      launch->settings->policy.max_uncertainty_pct, doubts->beyond_limit.count,
                      doubts->beyond_limit.names, launch->settings->policy.max_uncertainty_pct);
}

static void print_rows(FILE *out, const char *key, const struct cb_named_rows *rows)
{
    if (rows->count)
        fprintf(out, " rows_%s=%d; %s=%s;", key, rows->count, key, rows->names);
}

void cb_doubts_print(FILE *out, const struct cb_doubts *doubts, const struct cb_launch *launch)
{
    bool changed = doubts->abandoned || doubts->imprecise;
    bool untrusted = doubts->uncertain.count || doubts->interrupted.count;
    if (!changed && !untrusted && !doubts->excluded.count)
        return;
    fprintf(out, "# cb: warning=%s, see %s--json;",
            changed     ? "the method could not be kept to"
            : untrusted ? "some figures cannot be trusted"
                        : "other processes interrupted many iterations, which were excluded",
            launch->program->tool ? "" : "--stats or ");
    if (doubts->abandoned)
        fprintf(out, " rows_with_dissemination_start=%d;", doubts->abandoned);
    if (doubts->imprecise)
        fprintf(out, " rows_short_of_precision=%d;", doubts->imprecise);
    print_rows(out, "uncertain", &doubts->uncertain);
    print_rows(out, "excluded", &doubts->excluded);
    print_rows(out, "mostly_interrupted", &doubts->interrupted);
    fputc('\n', out);
}

#include "suite/congestion/results.h"

#include "common/base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double cb_congestion_us(const struct cb_congestion_results *results, int test, double ns)
{
    return ns / CB_US / (results->list->tests[test]->result == CB_HALF_TIME ? 2 : 1);
}

double cb_congestion_mb_per_s(const struct cb_congestion_results *results, int test, double ns)
{
    double bytes =
        cb_traffic_bytes(results->list->tests[test], results->own, results->roles->of[CB_VICTIM].count);
    return bytes > 0 ? bytes / (ns / CB_US) : NAN;
}

/* Returns whether any congestor was not weak. */
static bool judge_load(struct cb_congestion_results *results)
{
    double quiet_ns = results->tests[CB_BANDWIDTH_TEST].impacts[CB_MEAN].ns[CB_QUIET];
    results->reference_mb_per_s =
        results->link_mb_per_s > 0
            ? results->link_mb_per_s
            : cb_congestion_mb_per_s(results, CB_BANDWIDTH_TEST, quiet_ns) * results->roles->ranks_per_node;
    bool any_load = false;
    for (int i = 0; i < CB_CONGESTORS; i++) {
        struct cb_congestor_result *congestor = &results->congestors[i];
        int nodes = results->roles->of[i].count;
        if (nodes == 0)
            continue;
        /* All traffic of the other congestors passes through their hub. */
        congestor->total_mb_per_s = congestor->link_mb_per_s * (i == CB_ALLTOALL ? nodes : 1);
        congestor->share_pct = 100 * congestor->link_mb_per_s / results->reference_mb_per_s;
        congestor->is_weak = !(congestor->share_pct >= CB_WEAK_PCT);
        any_load |= !congestor->is_weak;
    }
    return any_load;
}

static void withhold_if_unsound(const struct cb_congestion_results *results, struct cb_test_result *test,
                                bool any_load)
{
    if (test->lost_pct >= CB_BUSY_PCT)
        snprintf(test->withheld, sizeof test->withheld,
                 "a busy CPU may explain the times: rank %d on %.60s lost %.0f%% of its time to other "
                 "processes. Give each rank a core of its own",
                 test->lost_rank, cb_host_of(results->placement, test->lost_rank), test->lost_pct);
    else if (!any_load)
        snprintf(test->withheld, sizeof test->withheld,
                 "the load did not run: no congestor reached %d%% of %.0f MB/s. Use more ranks on each node, "
                 "or a larger --congestor-size",
                 CB_WEAK_PCT, results->reference_mb_per_s);
    for (int i = 0; i < CB_STATISTICS && test->withheld[0]; i++)
        test->impacts[i].factor = test->impacts[i].low = test->impacts[i].high = NAN;
}

static int worst_first(const void *a, const void *b)
{
    const struct cb_victim_result *one = a, *other = b;
    if (one->factor > other->factor || one->factor < other->factor)
        return one->factor > other->factor ? -1 : 1;
    return one->node - other->node;
}

static void rank_victims(struct cb_congestion_results *results)
{
    int count = results->roles->of[CB_VICTIM].count;
    bool withheld = results->tests[CB_BANDWIDTH_TEST].withheld[0];
    for (struct cb_victim_result *victim = results->victims; victim < results->victims + count; victim++)
        victim->factor = withheld ? NAN : exp(victim->log_us[CB_LOADED] - victim->log_us[CB_QUIET]);
    qsort(results->victims, (size_t)count, sizeof *results->victims, worst_first);
}

void cb_congestion_conclude(struct cb_congestion_results *results)
{
    struct cb_test_result *end = results->tests + results->list->count;
    for (struct cb_test_result *test = results->tests; test < end; test++)
        for (int i = 0; i < CB_STATISTICS; i++)
            test->impacts[i] = cb_impact_of(&test->times, results->blocks, i);
    if (!results->loaded)
        return;
    bool any_load = judge_load(results);
    for (struct cb_test_result *test = results->tests; test < end; test++)
        withhold_if_unsound(results, test, any_load);
    rank_victims(results);
}

/* Fails for the factor whose confidence interval lies furthest above the limit: all of it if `confirmed`,
 * and otherwise its upper end. */
static bool check_factors(const struct cb_congestion_results *results, bool confirmed, struct cb_error *error)
{
    const struct cb_impact *worst = NULL;
    double limit = results->own->max_impact, worst_end = limit;
    char name[80] = "";
    for (int test = 0; test < results->list->count; test++) {
        for (int i = 0; i < CB_STATISTICS; i++) {
            const struct cb_impact *impact = &results->tests[test].impacts[i];
            double end = confirmed ? impact->low : impact->high;
            if (end > worst_end) {
                worst = impact;
                worst_end = end;
                snprintf(name, sizeof name, "%s of %s", cb_statistic_name(i),
                         results->list->tests[test]->name);
            }
        }
    }
    return !worst ||
           cb_fail_as(error, confirmed ? CB_UNEXPECTED : CB_UNCONFIRMED,
                      "the %s is %.2f times worse under load (%.2f to %.2f), which %s --max-impact=%g%s",
                      name, worst->factor, worst->low, worst->high, confirmed ? "exceeds" : "may exceed",
                      limit, confirmed ? "" : ". Raise --time for a narrower confidence interval");
}

static bool check_evidence(const struct cb_congestion_results *results, struct cb_error *error)
{
    for (int i = 0; i < CB_CONGESTORS; i++)
        if (results->congestors[i].is_weak)
            return cb_fail_as(
                error, CB_UNCONFIRMED,
                "cannot confirm --max-impact: %s reached under %d%% of %.0f MB/s. Use more ranks "
                "on each node, or a larger --congestor-size",
                cb_congestor_names[i], CB_WEAK_PCT, results->reference_mb_per_s);
    for (int test = 0; test < results->list->count; test++)
        for (int i = 0; i < CB_STATISTICS; i++)
            if (isnan(results->tests[test].impacts[i].high))
                return cb_fail_as(
                    error, CB_UNCONFIRMED,
                    "cannot confirm --max-impact: %s had too few iterations for its %s. Raise --time",
                    results->list->tests[test]->name, cb_statistic_name(i));
    return true;
}

bool cb_congestion_verdict(const struct cb_congestion_results *results, struct cb_error *error)
{
    /* What is known to be wrong comes before what cannot be confirmed. */
    bool has_limit = results->own->max_impact > 0;
    if (has_limit && !check_factors(results, true, error))
        return false;
    for (int test = 0; test < results->list->count; test++)
        if (results->tests[test].withheld[0])
            return cb_fail_as(error, CB_UNCONFIRMED, "no factor for %s, since %s",
                              results->list->tests[test]->name, results->tests[test].withheld);
    return !has_limit || (check_evidence(results, error) && check_factors(results, false, error));
}

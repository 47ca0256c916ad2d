#include "suite/check/pairs.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/check/rails.h"
#include "suite/check/records.h"
#include "suite/check/reference.h"
#include "suite/check/rounds.h"
#include "suite/check/summary.h"
#include "suite/check/without_mpi.h"

#include <string.h>

/* A node with this many times its peers' errors per byte is suspect. Healthy links differ by less. */
#define ERROR_FACTOR 3.0

static const int *ranks_of(const struct cb_check *check, int rail)
{
    return check->ranks + (ptrdiff_t)rail * check->results.nodes.count;
}

struct collection {
    struct cb_check *check;
    struct cb_occasion occasion;
    struct cb_outcome *outcomes; /* of a retest; the sweep's go straight to the matrix */
};

static void take_ends(void *context, struct cb_pair pair, int index, const struct cb_end ends[2])
{
    const struct collection *collection = context;
    struct cb_check_results *results = &collection->check->results;
    struct cb_outcome outcome = cb_pair_outcome(ends);
    outcome.busy_node = ends[1].lost_pct > ends[0].lost_pct ? pair.b : pair.a;
    const struct cb_cell *cell = results->matrix.nodes ? cb_cell_of(&results->matrix, pair) : NULL;
    if (cell)
        outcome.path = (struct cb_path){cell->kind, cell->known};
    cb_records_test(&collection->check->report, pair, collection->occasion, &outcome);
    cb_nodes_add_end(&results->nodes, pair.a, &ends[0]);
    cb_nodes_add_end(&results->nodes, pair.b, &ends[1]);
    if (collection->outcomes) {
        collection->outcomes[index] = outcome;
    } else {
        cb_matrix_add(&results->matrix, pair, &outcome);
        results->totals.pairs++;
    }
}

static bool end_round(struct cb_check *check)
{
    cb_watchdog_doing("writing the results");
    cb_report_commit(&check->report, check->error);
    cb_watchdog_doing("comparing the results");
    return !cb_check_must_end(check);
}

/* Load does not change a path, so a retest does not probe. */
static bool test_pairs(struct cb_check *check, int rail, const struct cb_pair *pairs, int count,
                       const char *stage, struct cb_outcome *outcomes)
{
    struct collection collection = {
        check, {rail, ++check->round, outcomes != NULL, outcomes && count == 1}, outcomes};
    struct cb_pair_round round = {ranks_of(check, rail), .probes = !outcomes,
                                  .measures = true,      .on_gpu = rail >= check->results.rail_count,
                                  .stage = stage,        .visit = take_ends,
                                  .context = &collection};
    cb_run_pairs(check, &round, pairs, count);
    return end_round(check);
}

static bool sweep(struct cb_check *check)
{
    const struct cb_job *job = check->job;
    int nodes = job->placement.nodes, rounds = cb_schedule_rounds(nodes, check->own->quick);
    struct cb_pair *pairs = cb_alloc(nodes / 2, sizeof *pairs);
    int64_t start_ns = cb_timer_ns(&job->timer);
    bool ok = true;
    for (int round = 0; ok && round < rounds; round++) {
        char stage[48];
        snprintf(stage, sizeof stage, "round %d of %d", round + 1, rounds);
        ok = test_pairs(check, check->results.rail, pairs,
                        cb_schedule_round(nodes, check->own->quick, round, pairs), stage, NULL);
        check->results.totals.rounds++;
        double round_s = (double)(cb_timer_ns(&job->timer) - start_ns) / CB_SECOND / (round + 1);
        if (job->settings->output.progress)
            fprintf(stderr, "# %s done, about %.0f s left\n", stage, round_s * (rounds - round - 1));
    }
    free(pairs);
    return ok;
}

static void begin_retests(struct cb_check *check, int count, const char *what, struct cb_outcome *outcomes)
{
    if (check->job->settings->output.progress)
        fprintf(stderr, "# %s\n", what);
    check->results.retest_rounds++;
    for (int i = 0; i < count; i++)
        outcomes[i] = (struct cb_outcome){.missing = true};
}

static bool retest_pairs(void *context, int rail, const struct cb_pair *pairs, int count,
                         struct cb_outcome *outcomes)
{
    struct cb_check *check = context;
    char what[48];
    snprintf(what, sizeof what, "retesting %d of the pairs", count);
    begin_retests(check, count, what, outcomes);
    check->results.totals.retests += count;
    check->results.retests += count;
    return test_pairs(check, rail, pairs, count, "retest", outcomes);
}

/* The outcome of a group, whose assignments follow each other. */
static struct cb_outcome outcome_of_group(const struct cb_check *check, const struct cb_assignment *members,
                                          int count)
{
    const struct cb_end *first = &members[0].reply.end;
    struct cb_outcome outcome = {.mb_per_s = {first->mb_per_s, first->back_mb_per_s}, .latency_us = 1};
    for (const struct cb_assignment *member = members; member < members + count; member++) {
        outcome.missing |= member->reply.kind != CB_DONE;
        if (member->reply.kind == CB_DONE && member->reply.end.lost_pct >= outcome.lost_pct[0]) {
            outcome.lost_pct[0] = member->reply.end.lost_pct;
            outcome.busy_node = check->job->placement.node_of[member->rank];
        }
    }
    return outcome;
}

static bool test_groups(void *context, int rail, const struct cb_group_test *tests, int count,
                        struct cb_outcome *outcomes)
{
    struct cb_check *check = context;
    begin_retests(check, count, "testing uplinks", outcomes);
    struct cb_assignment *assignments = cb_alloc(check->results.nodes.count, sizeof *assignments);
    int *first = cb_alloc(count + 1, sizeof *first);
    for (int i = 0; i < count; i++) {
        const struct cb_group_test *test = &tests[i];
        bool can_run = test->count > 0 && !cb_check_must_end(check);
        for (int pair = 0; pair < test->count; pair++)
            can_run &= cb_can_test(check, cb_pair_of(test->from[pair], test->to[pair]));
        first[i + 1] = first[i];
        if (!can_run)
            continue;
        struct cb_check_order *order = cb_workers_new_order(&check->workers, CB_TEST_GROUP, 2 * test->count);
        order->traffic = CB_STREAM_EACH_WAY;
        order->window = CB_CHECK_WINDOW;
        order->on_gpu = rail >= check->results.rail_count;
        for (int pair = 0; pair < test->count; pair++) {
            order->members[pair] = ranks_of(check, rail)[test->from[pair]];
            order->members[test->count + pair] = ranks_of(check, rail)[test->to[pair]];
        }
        first[i + 1] = cb_assign_group(check, order, assignments, first[i]);
    }
    cb_run_round(check, assignments, first[count], "uplinks");
    check->round++;
    for (int i = 0; i < count; i++) {
        if (first[i + 1] > first[i])
            outcomes[i] = outcome_of_group(check, assignments + first[i], first[i + 1] - first[i]);
        if (!outcomes[i].missing)
            cb_records_uplink_test(&check->report, &check->results, check->round, &tests[i], &outcomes[i]);
    }
    free(first);
    free(assignments);
    return end_round(check);
}

static struct cb_rules rules_of(const struct cb_check_settings *own)
{
    return (struct cb_rules){
        .threshold = {1 - own->tolerance_pct / 100, 1 / own->latency_factor, 1 / ERROR_FACTOR},
        .limit = {own->min_mb_per_s, cb_value_of_speed(CB_BY_LATENCY, own->max_latency_us)},
        .min_share = own->min_pct / 100};
}

static void check_rail(struct cb_check *check, const struct cb_tester *tester)
{
    struct cb_check_results *results = &check->results;
    results->totals = (struct cb_rail_totals){0};
    if (results->switches.inferred)
        cb_switches_free(&results->switches);
    cb_nodes_begin_rail(&results->nodes);
    cb_matrix_init(&results->matrix, results->nodes.count, check->own->quick);
    struct cb_rules rules = rules_of(check->own);
    if (check->own->baseline[0]) {
        results->baseline_nodes =
            cb_baseline_for(&results->baseline, &check->job->placement, results->rail, &results->earlier);
        cb_reference_share_speeds(results);
        rules.baseline = &results->earlier;
    }
    rules.reference = results->references.count > 0 ? results->references.has : NULL;
    struct cb_verdict verdict;
    bool judged = sweep(check) && results->totals.pairs > 0;
    if (judged)
        verdict = cb_verdict_reach(&results->matrix, &results->switches, results->rail, &rules, tester);
    cb_results_end_rail(results, judged && !cb_check_must_end(check) ? &verdict : NULL);
    if (results->totals.pairs > 0 && check->error->status == CB_OK) {
        cb_summary_pairs(stdout, results);
        fflush(stdout);
        cb_records_rail(&check->report, results);
        cb_report_commit(&check->report, check->error);
    }
    cb_matrix_free(&results->matrix);
    results->matrix = (struct cb_matrix){0};
    free(results->earlier.nodes);
    results->earlier.nodes = NULL;
}

/* Each rail is judged as the current one, so that a finding names it. */
static void compare_rails(struct cb_check *check, const struct cb_tester *tester)
{
    struct cb_check_results *results = &check->results;
    struct cb_rules rules = rules_of(check->own);
    for (results->rail = 0; results->rail < results->judged_rails && !cb_check_must_end(check);
         results->rail++)
        cb_verdict_compare_rail(results->verdicts, results->judged_rails, results->rail, results->nodes.count,
                                &rules, tester);
    results->rail = results->rail_count - 1;
}

void cb_check_rails(struct cb_check *check)
{
    struct cb_check_results *results = &check->results;
    const struct cb_by_node *by_node = &check->workers.own.by_node;
    const struct cb_tester tester = {retest_pairs, test_groups, cb_state_after_raw_test, results->lost,
                                     check};
    struct cb_rail_ranks rails = cb_rails_find(check);
    int nodes = results->nodes.count;
    results->rail_count = rails.count;
    check->ranks =
        cb_resize(rails.ranks, (int64_t)(rails.count + results->gpu_count) * nodes, sizeof *check->ranks);
    for (int rail = 0; rail < rails.count && !cb_check_must_end(check); rail++) {
        results->rail = rail;
        check_rail(check, &tester);
    }
    compare_rails(check, &tester);
    memcpy(results->bad_on_host, results->bad, (size_t)nodes * sizeof *results->bad);
    for (int gpu = 0; gpu < results->gpu_count && !cb_check_must_end(check); gpu++) {
        results->rail = rails.count + gpu;
        /* A rank takes its GPU by its place on the node. */
        for (int node = 0; node < nodes; node++)
            check->ranks[results->rail * nodes + node] =
                cb_node_rank(by_node, node, gpu % cb_node_size(by_node, node));
        check_rail(check, &tester);
    }
    results->rail = 0;
}

/* cb_check: takes stock of the nodes, tests the pairs, retests the suspects and gives a verdict. */
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/check/connect.h"
#include "suite/check/options.h"
#include "suite/check/records.h"
#include "suite/check/summary.h"
#include "suite/check/wording.h"
#include "suite/check/workers.h"

#include <math.h>

/* On rank 0. */
struct check {
    const struct cb_job *job;
    struct cb_workers *workers;
    struct cb_error *error;
    struct cb_report report;
    struct cb_check_results results;
    struct cb_node_facts *facts; /* by node, while they are collected */
    int steps;                   /* rounds, those of retests too */
};

static bool can_apply(const struct cb_job *job, struct cb_error *error)
{
    for (int i = 0; i < job->settings->expect.count; i++) {
        const struct cb_expectation *expectation = &job->settings->expect.list[i];
        enum cb_expected kind = expectation->kind;
        char word[CB_MAX_EXPECTATION];
        cb_expectation_word(expectation, word);
        if (kind == CB_EXPECT_COLL || kind == CB_EXPECT_INTRA_NODE || kind == CB_EXPECT_SHM)
            return cb_fail(error, "--expect=%s cannot apply: this program tests pairs of nodes. Leave it out",
                           word);
    }
    return job->placement.nodes > 1 ||
           cb_fail(error, "needs at least two nodes, but the job has one. Ask for more, as with srun -N2");
}

static void note_node(int node, const struct cb_inventory *inventory, void *context)
{
    struct check *check = context;
    cb_records_node(&check->report, node, inventory);
    check->facts[node] = inventory->facts;
}

static bool take_inventory(struct check *check)
{
    check->facts = cb_alloc(check->job->placement.nodes, sizeof *check->facts);
    cb_workers_take_inventory(check->workers, note_node, check);
    check->results.differing_nodes = cb_inventory_print(stdout, check->facts, &check->job->placement);
    free(check->facts);
    return cb_report_flush(check->error) && cb_report_commit(&check->report, check->error);
}

static void keep_if_worst(struct cb_end *worst, const struct cb_end *end)
{
    if (end->why[0] && (!worst->why[0] || cb_end_is_worse(end, worst)))
        *worst = *end;
}

static bool test(struct check *check, const struct cb_pair *pairs, int count, enum cb_load load,
                 const char *stage)
{
    struct cb_check_results *results = &check->results;
    struct cb_end(*ends)[2] = cb_alloc(count, sizeof *ends);
    cb_workers_test(check->workers, &results->matrix, pairs, count, stage, ends);
    cb_watchdog_doing("writing the results");
    check->steps++;
    for (int i = 0; i < count; i++) {
        struct cb_outcome outcome = cb_pair_outcome(ends[i]);
        cb_matrix_add(&results->matrix, pairs[i], load, &outcome);
        cb_records_test(&check->report, pairs[i], load, check->steps, &outcome);
        keep_if_worst(&results->worst_ends[pairs[i].a], &ends[i][0]);
        keep_if_worst(&results->worst_ends[pairs[i].b], &ends[i][1]);
    }
    free(ends);
    return cb_report_commit(&check->report, check->error);
}

static bool sweep(struct check *check)
{
    const struct cb_job *job = check->job;
    int nodes = job->placement.nodes, rounds = cb_schedule_rounds(nodes, cb_check_own(job->settings)->quick);
    struct cb_pair *pairs = cb_alloc(nodes / 2, sizeof *pairs);
    int64_t start_ns = cb_timer_ns(&job->timer);
    bool ok = true;
    for (int round = 0; ok && round < rounds; round++) {
        char stage[48];
        snprintf(stage, sizeof stage, "round %d of %d", round + 1, rounds);
        int count = cb_schedule_round(nodes, cb_check_own(job->settings)->quick, round, pairs);
        ok = test(check, pairs, count, CB_IN_SWEEP, stage);
        check->results.rounds++;
        check->results.pairs += count;
        double round_s = (double)(cb_timer_ns(&job->timer) - start_ns) / CB_SECOND / (round + 1);
        if (job->settings->output.progress)
            fprintf(stderr, "# %s done, about %.0f s left\n", stage, round_s * (rounds - round - 1));
    }
    free(pairs);
    return ok;
}

static bool retest(struct check *check, const struct cb_verdict *verdict)
{
    int nodes = check->job->placement.nodes, count = verdict->retest_count;
    int most = verdict->load == CB_ALONE ? 1 : nodes / CB_NODES_A_THIN_PAIR;
    if (check->job->settings->output.progress)
        fprintf(stderr, "# retesting %d of the pairs, %d at a time\n", count, most);

    /* Neighbours in the list tend to share an uplink. */
    int *order = cb_alloc(count, sizeof *order);
    struct cb_pair *pairs = cb_alloc(count, sizeof *pairs);
    cb_shuffle(order, count, (uint64_t)check->steps);
    for (int i = 0; i < count; i++)
        pairs[i] = verdict->retests[order[i]];

    bool ok = true;
    for (int done = 0, packed; ok && done < count; done += packed) {
        packed = cb_schedule_pack(pairs + done, count - done, nodes, most);
        ok = test(check, pairs + done, packed, packed == 1 ? CB_ALONE : CB_AMONG_FEW, "retest");
        check->results.retests += packed;
    }
    free(order);
    free(pairs);
    return ok;
}

static bool settle(struct check *check)
{
    struct cb_check_results *results = &check->results;
    struct cb_limits limits = {cb_check_own(check->job->settings)->min_mb_per_s,
                               cb_check_own(check->job->settings)->max_latency_us};
    struct cb_pair control = cb_verdict_control(&results->matrix);
    do {
        cb_watchdog_doing("weighing the results");
        cb_verdict_free(&results->verdict);
        cb_verdict_reach(&results->verdict, &results->matrix, control, limits);
    } while (results->verdict.retest_count > 0 && retest(check, &results->verdict));
    return check->error->status == CB_OK;
}

static void measure_ladder(struct check *check)
{
    struct cb_ladder *ladder = &check->results.ladder;
    ladder->pair = cb_verdict_control(&check->results.matrix);
    double gbit_per_s = cb_cell_of(&check->results.matrix, ladder->pair.a, ladder->pair.b)->best.gbit_per_s;
    ladder->link_mb_per_s = gbit_per_s > 0 ? gbit_per_s * 1e3 / 8 : NAN;
    cb_workers_measure_ladder(check->workers, ladder);
}

static void conclude(struct check *check)
{
    const struct cb_check_results *results = &check->results;
    cb_watchdog_doing("writing the results");
    cb_summary_ladder(stdout, results);
    cb_summary_verdict(stdout, results);
    cb_records_conclusion(&check->report, results);
    if (!cb_report_commit(&check->report, check->error) || results->verdict.finding_count == 0)
        return;
    char text[CB_MAX_SENTENCE], more[40] = "";
    cb_wording_finding(results, &results->verdict.findings[0], text);
    if (results->verdict.finding_count > 1)
        snprintf(more, sizeof more, "%d findings, the first: ", results->verdict.finding_count);
    cb_fail_as(check->error, cb_verdict_status(&results->verdict), "%s%s", more, text);
}

static void direct(struct check *check, const struct cb_launch *launch)
{
    struct cb_check_results *results = &check->results;
    results->launch = launch;
    cb_matrix_init(&results->matrix, launch->placement->nodes);
    results->worst_ends = cb_alloc(launch->placement->nodes, sizeof *results->worst_ends);

    printf("# cb_check %s\n", PACKAGE_VERSION);
    cb_launch_print(stdout, launch);
    if (take_inventory(check) && sweep(check) && settle(check)) {
        /* Before the ladder, in case that hangs. */
        cb_summary_pairs(stdout, results);
        fflush(stdout);
        measure_ladder(check);
        conclude(check);
    }
    cb_verdict_free(&results->verdict);
    cb_matrix_free(&results->matrix);
    free(results->worst_ends);
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    if (!can_apply(job, error))
        return;
    struct cb_workers workers;
    cb_workers_start(&workers, job);
    if (job->world.rank != 0)
        return;

    struct check *check = cb_alloc(1, sizeof *check);
    check->job = job;
    check->workers = &workers;
    check->error = error;
    cb_watchdog_doing("opening the result files");
    if (cb_report_open(&check->report, launch, error))
        direct(check, launch);
    cb_report_close(&check->report, error);
    cb_workers_stop(&workers);
    free(check);
}

static const struct cb_tool tool = {
    .options = "expect json csv label progress timeout",
    .own_options = cb_check_options,
    .own_defaults = &cb_check_defaults,
    .own_bytes = sizeof cb_check_defaults,
    .csv_later_columns = "date warnings",
    .csv_heading = CB_CHECK_CSV_HEADING,
    .connect = cb_connect,
    .run = run,
};

const struct cb_program cb_program_check = {
    .name = "cb_check",
    .summary = "Tests every pair of nodes, and names the node or link that is at fault.",
    .tool = &tool,
};

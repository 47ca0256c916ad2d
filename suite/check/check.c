/* cb_check: takes stock of the nodes, tests the pairs, retests the suspects and gives a verdict. */
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/check/capture.h"
#include "suite/check/connect.h"
#include "suite/check/options.h"
#include "suite/check/rails.h"
#include "suite/check/records.h"
#include "suite/check/statements.h"
#include "suite/check/summary.h"
#include "suite/check/topology.h"
#include "suite/check/verdict.h"
#include "suite/check/workers.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* On rank 0. */
struct check {
    const struct cb_job *job;
    struct cb_workers *workers;
    struct cb_error *error;
    struct cb_report report;
    struct cb_check_results results;
    const struct cb_check_settings *own;
    const int *ranks;            /* by node: those of the current rail */
    struct cb_occasion occasion; /* of the current round */
    struct cb_outcome *outcomes; /* where a retest's go */
    FILE *bad_nodes;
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
    if (job->placement.nodes > CB_MOST_NODES)
        return cb_fail(error, "takes at most %d nodes, but the job has %d. Check it in parts", CB_MOST_NODES,
                       job->placement.nodes);
    return job->placement.nodes > 1 ||
           cb_fail(error, "needs at least two nodes, but the job has one. Ask for more, as with srun -N2");
}

static void note_node(const void *inventory, void *context)
{
    struct check *check = context;
    cb_records_node(&check->report, inventory);
    cb_nodes_add_inventory(&check->results.nodes, inventory);
    check->results.gpu_count =
        (int)cb_max(check->results.gpu_count, ((const struct cb_inventory *)inventory)->gpus);
}

static bool take_inventory(struct check *check)
{
    struct cb_check_results *results = &check->results;
    cb_workers_take_inventory(check->workers, note_node, check);
    cb_summary_nodes(stdout, results);
    const char **addresses = cb_alloc(results->nodes.count, sizeof *addresses);
    for (int node = 0; node < results->nodes.count; node++)
        addresses[node] = cb_nodes_text(&results->nodes, results->nodes.node[node].switches);
    if (!check->own->topology[0])
        cb_topology_from_addresses(&results->switches, addresses, results->nodes.count);
    free(addresses);
    return cb_report_flush(check->error) && cb_report_commit(&check->report, check->error);
}

static void take_ends(void *context, struct cb_pair pair, int index, const struct cb_end ends[2])
{
    struct check *check = context;
    struct cb_check_results *results = &check->results;
    struct cb_outcome outcome = cb_pair_outcome(ends);
    const struct cb_cell *cell = cb_cell_of(&results->matrix, pair);
    if (cell)
        outcome.path = (struct cb_path){cell->kind, cell->known};
    cb_records_test(&check->report, pair, check->occasion, &outcome);
    cb_nodes_add_end(&results->nodes, pair.a, &ends[0]);
    cb_nodes_add_end(&results->nodes, pair.b, &ends[1]);
    if (check->occasion.retest)
        check->outcomes[index] = outcome;
    else
        cb_matrix_add(&results->matrix, pair, &outcome);
}

/* Load does not change a path, so a retest does not probe. */
static bool test(struct check *check, const struct cb_pair *pairs, int count, bool is_retest,
                 const char *stage)
{
    check->occasion = (struct cb_occasion){check->results.rail, check->occasion.round + 1, is_retest,
                                           is_retest && count == 1};
    cb_workers_test(check->workers,
                    &(struct cb_errand){check->ranks, !is_retest, true, stage, take_ends, check,
                                        cb_results_gpu(&check->results) >= 0},
                    pairs, count);
    cb_watchdog_doing("writing the results");
    return cb_report_commit(&check->report, check->error);
}

static bool sweep(struct check *check)
{
    const struct cb_job *job = check->job;
    struct cb_check_results *results = &check->results;
    int nodes = job->placement.nodes, rounds = cb_schedule_rounds(nodes, check->own->quick);
    struct cb_pair *pairs = cb_alloc(nodes / 2, sizeof *pairs);
    int64_t start_ns = cb_timer_ns(&job->timer);
    bool ok = true;
    for (int round = 0; ok && round < rounds; round++) {
        char stage[48];
        snprintf(stage, sizeof stage, "round %d of %d", round + 1, rounds);
        int count = cb_schedule_round(nodes, check->own->quick, round, pairs);
        ok = test(check, pairs, count, false, stage);
        results->rail_rounds++;
        results->rail_pairs += count;
        double round_s = (double)(cb_timer_ns(&job->timer) - start_ns) / CB_SECOND / (round + 1);
        if (job->settings->output.progress)
            fprintf(stderr, "# %s done, about %.0f s left\n", stage, round_s * (rounds - round - 1));
    }
    free(pairs);
    return ok;
}

static bool retest(void *context, const struct cb_pair *pairs, int count, struct cb_outcome *outcomes)
{
    struct check *check = context;
    if (check->job->settings->output.progress)
        fprintf(stderr, "# retesting %d of the pairs\n", count);
    check->outcomes = outcomes;
    check->results.rail_retests += count;
    check->results.retest_rounds++;
    bool ok = test(check, pairs, count, true, "retest");
    cb_watchdog_doing("weighing the results");
    return ok;
}

static bool settle(struct check *check)
{
    struct cb_check_results *results = &check->results;
    const struct cb_check_settings *own = check->own;
    struct cb_rules rules = {{1 - own->tolerance_pct / 100, 1 / own->latency_factor},
                             {own->min_mb_per_s, cb_speed_figure(CB_BY_LATENCY, own->max_latency_us)},
                             own->min_pct / 100,
                             own->baseline[0] ? &results->earlier : NULL};
    if (rules.baseline)
        results->baseline_nodes =
            cb_baseline_for(&results->baseline, &check->job->placement, results->rail, &results->earlier);
    cb_watchdog_doing("weighing the results");
    struct cb_verdict verdict;
    cb_verdict_reach(&verdict, &results->matrix, &results->switches, &rules, retest, check);
    cb_statements_add(results, &verdict);
    cb_verdict_free(&verdict);
    return check->error->status == CB_OK;
}

/* With all ranks at work, all rails are. */
static void choose_ladder(struct cb_check_results *results)
{
    struct cb_pair pair = results->ladder.pair = cb_ordinary_link(&results->matrix);
    const struct cb_cell *cell = cb_cell_of(&results->matrix, pair);
    double gbit_per_s = results->rail_count > 1 ? fmin(results->nodes.node[pair.a].gbit_per_s,
                                                       results->nodes.node[pair.b].gbit_per_s)
                        : cell                  ? results->matrix.rates[cell->rate]
                                                : 0;
    results->ladder.link_mb_per_s = gbit_per_s > 0 ? cb_mb_per_s_of(gbit_per_s) : NAN;
}

static bool check_rail(struct check *check)
{
    struct cb_check_results *results = &check->results;
    results->rail_rounds = 0;
    results->rail_pairs = results->rail_retests = 0;
    if (results->switches.inferred)
        cb_switches_free(&results->switches);
    cb_nodes_begin_rail(&results->nodes);
    cb_matrix_init(&results->matrix, results->nodes.count, check->own->quick);
    bool ok = sweep(check) && settle(check);
    if (ok) {
        cb_summary_pairs(stdout, results);
        fflush(stdout);
        cb_records_rail(&check->report, results);
        if (results->rail == 0)
            choose_ladder(results);
    }
    results->rounds += results->rail_rounds;
    results->pairs += results->rail_pairs;
    results->retests += results->rail_retests;
    cb_matrix_free(&results->matrix);
    free(results->earlier.nodes);
    return ok && cb_report_commit(&check->report, check->error);
}

static bool check_rails(struct check *check)
{
    struct cb_check_results *results = &check->results;
    struct cb_rail_ranks rails = cb_rails_find(check->workers, &results->nodes);
    results->rail_count = rails.count;
    bool ok = true;
    for (int rail = 0; ok && rail < rails.count; rail++) {
        results->rail = rail;
        check->ranks = rails.ranks + (ptrdiff_t)rail * results->nodes.count;
        ok = check_rail(check);
    }
    /* A rank takes its GPU by its place on the node. */
    for (int gpu = 0; ok && gpu < results->gpu_count; gpu++) {
        for (int node = 0; node < results->nodes.count; node++)
            rails.ranks[node] = cb_node_rank(&check->workers->by_node, node,
                                             gpu % cb_node_size(&check->workers->by_node, node));
        results->rail = rails.count + gpu;
        check->ranks = rails.ranks;
        ok = check_rail(check);
    }
    free(rails.ranks);
    return ok;
}

static void note_growths(const void *item, void *nodes)
{
    const struct cb_node_growths *report = item;
    cb_nodes_add_growths(nodes, report->node, &report->growths);
}

static void apply_load(struct check *check)
{
    struct cb_check_results *results = &check->results;
    struct cb_verdict verdict = {0};
    fflush(stdout);
    cb_load_tally_init(&results->load, results->nodes.count, check->own->load_s);
    cb_workers_load(check->workers, &results->load, note_growths, &results->nodes);
    cb_load_judge(&results->load, &verdict);
    cb_statements_add(results, &verdict);
    cb_verdict_free(&verdict);
    cb_summary_load(stdout, results);
}

static bool write_bad_nodes(struct check *check)
{
    char *list = cb_results_bad_nodes(&check->results);
    bool ok =
        fprintf(check->bad_nodes, "%s%s", list, *list ? "\n" : "") >= 0 && fflush(check->bad_nodes) == 0;
    free(list);
    return ok || cb_fail(check->error, "--bad-nodes: cannot write '%.300s': %s", check->own->bad_nodes,
                         strerror(errno));
}

static void conclude(struct check *check)
{
    struct cb_check_results *results = &check->results;
    cb_watchdog_doing("writing the results");
    cb_statements_conclude(results);
    cb_summary_verdict(stdout, results);
    cb_records_conclusion(&check->report, results);
    if (!cb_report_commit(&check->report, check->error) || (check->bad_nodes && !write_bad_nodes(check)) ||
        results->statement_count == 0)
        return;
    char more[40] = "";
    if (results->statement_count > 1)
        snprintf(more, sizeof more, "%d findings, the first: ", results->statement_count);
    cb_fail_as(check->error, cb_results_status(results), "%s%s", more, results->statements[0].text);
}

static void direct(struct check *check)
{
    struct cb_check_results *results = &check->results;
    printf("# cb_check %s\n", PACKAGE_VERSION);
    cb_launch_print(stdout, results->launch);
    if (!take_inventory(check) || !check_rails(check))
        return;
    cb_workers_measure_ladder(check->workers, &results->ladder);
    cb_summary_ladder(stdout, results);
    if (check->own->load_s > 0)
        apply_load(check);
    conclude(check);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* It is emptied at once, so that a check that breaks off leaves no earlier list behind. */
static bool open_bad_nodes(struct check *check)
{
    const char *path = check->own->bad_nodes;
    const char *const others[] = {check->own->baseline, check->own->topology, check->report.json.path,
                                  check->report.csv.path};
    for (int i = 0; i < CB_LENGTH(others); i++)
        if (is_same_file(path, others[i]))
            return cb_fail(check->error, "--bad-nodes would overwrite '%.300s', which another option names",
                           others[i]);
    check->bad_nodes = fopen(path, "w");
    return check->bad_nodes ||
           cb_fail(check->error, "--bad-nodes: cannot open '%.300s': %s", path, strerror(errno));
}

static bool read_inputs(struct check *check)
{
    const struct cb_check_settings *own = check->own;
    struct cb_check_results *results = &check->results;
    return (!own->topology[0] ||
            cb_topology_read(&results->switches, own->topology, &check->job->placement, check->error)) &&
           (!own->baseline[0] || cb_baseline_read(&results->baseline, own->baseline, check->error));
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    const struct cb_check_settings *own = cb_check_own(job->settings);
    if (own->capture[0]) {
        if (cb_capture(job, own->capture, error) && job->world.rank == 0)
            printf("Saved the device files of %d node(s) in %s. Nothing was checked.\n", job->placement.nodes,
                   own->capture);
        return;
    }
    if (!can_apply(job, error))
        return;
    struct cb_workers workers;
    cb_workers_start(&workers, job);
    if (job->world.rank != 0)
        return;

    struct check *check = cb_alloc(1, sizeof *check);
    check->job = job;
    check->own = own;
    check->workers = &workers;
    check->error = error;
    check->results =
        (struct cb_check_results){launch, .share = NAN, .bad = cb_alloc(job->placement.nodes, sizeof(bool)),
                                  .bad_on_host = cb_alloc(job->placement.nodes, sizeof(bool))};
    cb_nodes_init(&check->results.nodes, job->placement.nodes);
    if (read_inputs(check)) {
        cb_watchdog_doing("opening the result files");
        if (cb_report_open(&check->report, launch, error) && (!own->bad_nodes[0] || open_bad_nodes(check)))
            direct(check);
        cb_report_close(&check->report, error);
    }
    if (check->bad_nodes)
        fclose(check->bad_nodes);
    cb_workers_stop(&workers);
    cb_results_free(&check->results);
    free(check);
}

static const struct cb_tool tool = {
    .options = "memory assume-gpu-support expect json csv label progress timeout",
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

/* cb_check: tests the nodes of a job against each other, and names the node, link or switch that is at fault.
 *
 * A check goes through these steps, each with its file:
 *
 *   connect.c    before any collective call, leaves out the nodes that cannot be reached
 *   inventory.c  lists each node's devices and settings
 *   pairs.c      for each rail: sweeps the pairs of nodes, and then has verdict/ judge them
 *   ladder.c     holds the bandwidth of one healthy pair to the link's rate
 *   pairings.c   runs all ranks at once for some seconds
 *   setup.c      compares the nodes' inventories with each other and with the baseline's
 *   notes.c      says what was judged and what was not
 *
 * Rank 0 directs, and the other ranks carry out its orders (orders.h). With --local, only local.c runs. */
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/report/describe.h"
#include "suite/check/bad_nodes.h"
#include "suite/check/capture.h"
#include "suite/check/connect.h"
#include "suite/check/ladder.h"
#include "suite/check/local.h"
#include "suite/check/notes.h"
#include "suite/check/pairings.h"
#include "suite/check/pairs.h"
#include "suite/check/records.h"
#include "suite/check/reference.h"
#include "suite/check/setup.h"
#include "suite/check/statements.h"
#include "suite/check/summary.h"
#include "suite/check/topology.h"

static bool can_apply(const struct cb_job *job, bool any_absent, struct cb_error *error)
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
    if (job->placement.nodes > CB_MAX_NODES)
        return cb_fail(error, "takes at most %d nodes, but the job has %d. Check it in parts", CB_MAX_NODES,
                       job->placement.nodes);
    return job->placement.nodes > 1 || any_absent ||
           cb_fail(error, "needs at least two nodes, but the job has one. Ask for more, as with srun -N2");
}

static void note_node(const void *inventory, void *context)
{
    struct cb_check *check = context;
    cb_records_node(&check->report, inventory);
    cb_nodes_add_inventory(&check->results.nodes, inventory);
    check->results.gpu_count =
        (int)cb_max(check->results.gpu_count, ((const struct cb_inventory *)inventory)->gpus);
}

static bool take_inventory(struct cb_check *check)
{
    struct cb_check_results *results = &check->results;
    cb_workers_take_inventory(&check->workers, note_node, check);
    cb_summary_nodes(stdout, results);
    const char **addresses = cb_alloc(results->nodes.count, sizeof *addresses);
    for (int node = 0; node < results->nodes.count; node++)
        addresses[node] = cb_nodes_text(&results->nodes, results->nodes.node[node].switches);
    if (!check->own->topology[0])
        cb_topology_from_addresses(&results->switches, addresses, results->nodes.count);
    free(addresses);
    return cb_report_flush(check->error) && cb_report_commit(&check->report, check->error);
}

static void on_silence(void *context, int node)
{
    struct cb_check *check = context;
    check->results.nodes.node[node].is_silent = check->results.any_silent = true;
    cb_update_bad_nodes(check);
}

static void conclude(struct cb_check *check)
{
    struct cb_check_results *results = &check->results;
    cb_watchdog_doing("writing the results");
    if (results->judged_rails >= results->rail_count)
        cb_state_node_wide_expectations(check);
    /* Only a rank that gave up within a group can break a job and leave no finding. */
    if (check->workers.broken && results->statement_count == 0)
        cb_state_finding(check,
                         &(struct cb_finding){CB_HANGS, CB_OF_FABRIC, .hung_bytes = CB_CHECK_MESSAGE_BYTES});
    cb_state_saturated_counters(check);
    cb_check_setup(check);
    cb_sort_statements(results);
    cb_notes_of_check(results);
    cb_summary_verdict(stdout, results);
    cb_records_conclusion(&check->report, results);
    if (!cb_report_commit(&check->report, check->error) || results->statement_count == 0)
        return;
    char more[40] = "";
    if (results->statement_count > 1)
        snprintf(more, sizeof more, "%d findings, the first: ", results->statement_count);
    cb_fail_as(check->error, cb_results_status(results), "%s%s", more, results->statements[0].text);
}

static void direct(struct cb_check *check)
{
    printf("# cb_check %s\n", PACKAGE_VERSION);
    cb_launch_print(stdout, check->results.launch);
    cb_state_absent_nodes(check);
    if (take_inventory(check) && check->results.nodes.count > 1) {
        cb_check_rails(check);
        cb_check_ladder(check);
        cb_check_load(check);
    }
    if (check->error->status == CB_OK)
        conclude(check);
}

static bool read_inputs(struct cb_check *check)
{
    const struct cb_check_settings *own = check->own;
    struct cb_check_results *results = &check->results;
    return (!own->topology[0] ||
            cb_topology_read(&results->switches, own->topology, &check->job->placement, check->error)) &&
           (!own->baseline[0] || cb_baseline_read(&results->baseline, own->baseline, &check->job->placement,
                                                  true, check->error)) &&
           cb_reference_find(results, check->error);
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    const struct cb_check_settings *own = cb_check_own(job->settings);
    int absent;
    cb_absent_nodes(&absent);
    cb_channel_broadcast(&job->world, &absent, sizeof absent);
    if (own->capture[0]) {
        if (cb_capture(job, own->capture, error) && job->world.rank == 0)
            printf("Saved the device files of %d node(s) in %s. Nothing was checked.\n", job->placement.nodes,
                   own->capture);
        if (absent)
            cb_fail(error, "%d node(s) could not be reached. Run the check without --capture to see which",
                    absent);
        return;
    }
    if (!can_apply(job, absent > 0, error))
        return;
    struct cb_check *check = cb_alloc(1, sizeof *check);
    cb_workers_start(&check->workers, job);
    if (job->world.rank == 0) {
        check->job = job;
        check->own = own;
        check->error = error;
        check->workers.broken = absent > 0;
        check->workers.on_silence = on_silence;
        check->workers.context = check;
        cb_results_init(&check->results, launch);
        if (cb_bad_nodes_clear(job->settings, error) && read_inputs(check)) {
            cb_watchdog_doing("opening the result files");
            if (cb_report_open(&check->report, launch, error))
                direct(check);
            cb_report_close(&check->report, error);
        }
        cb_workers_stop(&check->workers, error);
        cb_results_free(&check->results);
    }
    free(check->ranks);
    free(check->hung);
    free(check);
}

static bool instead_of_mpi(const struct cb_settings *settings, struct cb_error *error)
{
    if (cb_check_own(settings)->local)
        cb_check_local(settings, error);
    return cb_check_own(settings)->local;
}

static void before_mpi(const struct cb_settings *settings)
{
    cb_bad_nodes_clear(settings, &(struct cb_error){0});
}

static const struct cb_tool tool = {
    .options = "memory assume-gpu-support expect json csv label progress timeout",
    .own_options = cb_check_options,
    .own_defaults = &cb_check_defaults,
    .own_bytes = sizeof cb_check_defaults,
    .csv_later_columns = "date warnings",
    .csv_heading = CB_CHECK_CSV_HEADING,
    .instead_of_mpi = instead_of_mpi,
    .before_mpi = before_mpi,
    .connect = cb_connect,
    .run = run,
};

const struct cb_program cb_program_check = {
    .name = "cb_check",
    .summary = "Tests every pair of nodes, and names the node or link that is at fault.",
    .tool = &tool,
};

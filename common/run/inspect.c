#include "common/run/inspect.h"

#include "common/base/watchdog.h"
#include "common/fabric/expect.h"
#include "common/fabric/hooks.h"
#include "common/measure/loop.h"
#include "common/probe/gpu_probe.h"
#include "common/probe/ucc_probe.h"
#include "common/report/describe.h"
#include "common/report/gpu.h"
#include "common/run/paths.h"

/* Calls a collective once, to learn which component serves it and how long its topology takes to make. */
static void dry_run(struct cb_table *table, struct cb_team *team, const struct cb_job *job)
{
    cb_team_form(team, job, table);
    if (team->position < 0)
        return;
    /* On a duplicate, so that the benchmark's own communicator sees no call but those of its iterations. */
    MPI_Comm duplicate;
    cb_watchdog_doing("trying %s", table->benchmark->name);
    MPI_Comm_dup(team->comm, &duplicate);
    cb_channel_claim(duplicate);
    table->attach_ns = cb_loop_dry_run(table, team, duplicate);
    char name[48];
    enum cb_form form = table->benchmark->form;
    snprintf(name, sizeof name, "%s%s%s", form == CB_NONBLOCKING ? "i" : "",
             table->benchmark->operation->collective, form == CB_PERSISTENT ? "_init" : "");
    table->component = cb_open_mpi_component(duplicate, name);
    cb_ucc_observe(table, team, duplicate);
    MPI_Comm_free(&duplicate);
}

static bool is_first_with_membership(const struct cb_plan *plan, const struct cb_table *table)
{
    const struct cb_table *first = plan->tables;
    while (!cb_memberships_alike(&first->membership, &table->membership))
        first++;
    return first == table;
}

/* Makes the dry runs of all tables with this membership one after another, so that its team is formed once.
 * Only Open MPI tells its component, and only a neighbourhood collective prints the time of its set-up. */
static void dry_runs_of_membership(struct cb_plan *plan, const struct cb_membership *membership,
                                   struct cb_team *team, const struct cb_job *job)
{
    for (struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++)
        if (cb_memberships_alike(&table->membership, membership) && table->benchmark->operation->collective &&
            (cb_is_open_mpi() || table->benchmark->operation->ranks.neighbourhood))
            dry_run(table, team, job);
}

/* With buffers on a GPU: counts the copies that each collective or one-sided operation makes. */
static void count_gpu_copies(struct cb_plan *plan, struct cb_team *team, const struct cb_job *job)
{
    const struct cb_gpu_settings *gpu = &job->settings->gpu;
    for (struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++) {
        if (gpu->places[0] != CB_ON_DEVICE || gpu->places[1] != CB_ON_DEVICE || table->point_count == 0 ||
            (!cb_is_collective(table->benchmark) && !cb_is_one_sided(table->benchmark)) ||
            cb_is_sizeless(table->benchmark))
            continue;
        cb_team_form(team, job, table);
        if (team->position >= 0)
            table->gpu = cb_gpu_observe(table, team);
    }
}

bool cb_inspect(struct cb_launch *launch, struct cb_plan *plan, struct cb_team *team,
                const struct cb_job *job, struct cb_error *error)
{
    cb_paths_probe_mpi(launch, plan, job);
    for (const struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++)
        if (is_first_with_membership(plan, table))
            dry_runs_of_membership(plan, &table->membership, team, job);
    count_gpu_copies(plan, team, job);
    cb_hooks_stop();
    if (!cb_paths_open_layers(launch, plan, job, error))
        return false;
    cb_watchdog_doing("looking for other work on the cores");
    launch->contention = cb_contention_find(&job->placement, &job->world);
    return true;
}

/* Checks what --expect says of the collective components, and of the path from a GPU. */
static void check_components(const struct cb_launch *launch, const struct cb_plan *plan,
                             struct cb_error *error)
{
    bool any_collective = false;
    for (const struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++) {
        const char *collective = table->benchmark->operation->collective;
        any_collective |= collective != NULL;
        if (collective)
            cb_expect_component(launch->settings, collective, &table->component, error);
    }
    struct cb_error gpu = {0};
    if (!cb_gpu_expect(launch, &gpu) && error->status != CB_UNEXPECTED)
        *error = gpu;
    if (!any_collective && cb_expects(launch->settings, CB_EXPECT_COLL))
        cb_fail_as(error, CB_UNCONFIRMED,
                   "cannot confirm coll: %s measures no collective that has a component. Leave coll: out of "
                   "--expect",
                   launch->program->name);
}

static bool check_expectations(struct cb_launch *launch, const struct cb_plan *plan, struct cb_error *error)
{
    const struct cb_settings *settings = launch->settings;
    struct cb_error paths = {0}, components = {0};
    cb_paths_check(launch, &paths);
    check_components(launch, plan, &components);
    if (!cb_expect_placement(settings, &plan->pairs, true, launch->placement, error) ||
        !cb_expect_placement(settings, &plan->groups, false, launch->placement, error))
        return false;
    /* Only one error is reported. What is known to be wrong comes before what cannot be confirmed. */
    bool components_are_worse =
        paths.status == CB_OK || (paths.status == CB_UNCONFIRMED && components.status == CB_UNEXPECTED);
    *error = components_are_worse ? components : paths;
    return error->status == CB_OK;
}

bool cb_inspect_report(struct cb_launch *launch, const struct cb_plan *plan, struct cb_report *report,
                       struct cb_error *error)
{
    cb_watchdog_doing("opening the result files");
    launch->tables = plan->tables;
    launch->table_count = plan->table_count;
    launch->pairs = plan->pairs;
    cb_launch_describe(launch);
    /* The run record comes first, so that a failed expectation is on file with its evidence. */
    return cb_report_open(report, launch, error) && check_expectations(launch, plan, error);
}

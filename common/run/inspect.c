#include "common/run/inspect.h"

#include "common/base/watchdog.h"
#include "common/fabric/expect.h"
#include "common/fabric/hooks.h"
#include "common/measure/loop.h"
#include "common/probe/gpu_probe.h"
#include "common/report/describe.h"
#include "common/report/gpu.h"

/* Each paired membership has its own pairs. Of the others, the largest covers the rest. */
static bool needs_survey(const struct cb_plan *plan, int index)
{
    const struct cb_membership *membership = &plan->tables[index].membership;
    for (int i = 0; i < plan->table_count; i++) {
        const struct cb_membership *other = &plan->tables[i].membership;
        if (other->paired == membership->paired &&
            (other->group_size == membership->group_size
                 ? i < index
                 : !membership->paired && other->group_size > membership->group_size))
            return false;
    }
    return true;
}

static void rehearse(struct cb_table *table, struct cb_team *team, const struct cb_job *job)
{
    cb_team_form(team, job, table);
    if (team->position < 0)
        return;
    /* On a twin of the communicator, so that the benchmark's own sees no call but those of its iterations. */
    MPI_Comm twin;
    cb_watchdog_doing("trying %s", table->benchmark->name);
    MPI_Comm_dup(team->comm, &twin);
    cb_channel_claim(twin);
    table->attach_ns = cb_loop_rehearse(table, team, twin);
    char name[48];
    enum cb_form form = table->benchmark->form;
    snprintf(name, sizeof name, "%s%s%s", form == CB_NONBLOCKING ? "i" : "",
             table->benchmark->operation->collective, form == CB_PERSISTENT ? "_init" : "");
    table->component = cb_open_mpi_component(twin, name);
    MPI_Comm_free(&twin);
}

static bool is_first_with_membership(const struct cb_plan *plan, const struct cb_table *table)
{
    const struct cb_table *first = plan->tables;
    while (!cb_memberships_alike(&first->membership, &table->membership))
        first++;
    return first == table;
}

/* The tables of a membership follow each other, so that its team is formed once. */
static void rehearse_membership(struct cb_plan *plan, const struct cb_membership *membership,
                                struct cb_team *team, const struct cb_job *job)
{
    for (struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++)
        if (cb_memberships_alike(&table->membership, membership) && table->benchmark->operation->collective &&
            (cb_is_open_mpi() || table->benchmark->operation->ranks.neighbourhood))
            rehearse(table, team, job);
}

static void watch_operations(struct cb_plan *plan, struct cb_team *team, const struct cb_job *job)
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

void cb_inspect(struct cb_launch *launch, struct cb_plan *plan, struct cb_team *team,
                const struct cb_job *job)
{
    cb_watchdog_doing("probing the path between the ranks");
    for (int i = 0; i < plan->table_count; i++) {
        const struct cb_table *table = &plan->tables[i];
        if (needs_survey(plan, i)) {
            struct cb_membership membership = table->membership;
            cb_membership_choose(&membership, &job->placement, &job->settings->ranks, &(struct cb_error){0});
            cb_survey_ranks(&launch->survey, job, &membership);
            cb_membership_free(&membership);
        }
        if (is_first_with_membership(plan, table))
            rehearse_membership(plan, &table->membership, team, job);
    }
    watch_operations(plan, team, job);
    cb_hooks_stop();
    cb_watchdog_doing("looking for other work on the cores");
    launch->contention = cb_contention_find(&job->placement, &job->world);
}

static bool verdict(const struct cb_launch *launch, const struct cb_plan *plan, struct cb_error *error)
{
    const struct cb_settings *settings = launch->settings;
    /* What is known to be wrong comes before what cannot be confirmed. */
    struct cb_error paths = {0}, components = {0};
    cb_survey_verdict(&launch->survey, launch->placement, settings, &paths);
    bool any_collective = false;
    for (const struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++) {
        const char *collective = table->benchmark->operation->collective;
        any_collective |= collective != NULL;
        if (collective)
            cb_expect_component(settings, collective, table->component.name, &components);
    }
    struct cb_error gpu = {0};
    if (!cb_gpu_expect(launch, &gpu) && components.status != CB_UNEXPECTED)
        components = gpu;
    if (!any_collective && cb_expects(settings, CB_EXPECT_COLL))
        cb_fail_as(&components, CB_UNCONFIRMED,
                   "cannot confirm coll: %s measures no collective that has a component",
                   launch->program->name);

    if (cb_expect_placement(settings, &plan->pairs, true, launch->placement, error) &&
        cb_expect_placement(settings, &plan->groups, false, launch->placement, error))
        *error =
            paths.status == CB_OK || (paths.status == CB_UNCONFIRMED && components.status == CB_UNEXPECTED)
                ? components
                : paths;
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
    return cb_report_open(report, launch, error) && verdict(launch, plan, error);
}

#include "common/measure/team.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"

#include <math.h>

/* Long enough for the kernel to move two unbound ranks apart. With nothing to fall back on, try harder. */
#define TRIAL_PATIENCE_NS (300 * CB_MS)
#define LAST_TRIAL_PATIENCE_NS (2 * CB_SECOND)

static void link_the_bench(struct cb_team *team)
{
    const struct cb_placement *placement = &team->job->placement;
    int *ranks = cb_alloc(placement->ranks, sizeof *ranks), count = 1;
    bool *plays = cb_alloc(placement->ranks, sizeof *plays);
    for (int i = 0; i < cb_lineup_size(&team->lineup); i++)
        plays[team->lineup.members[i]] = true;
    for (int rank = 1; rank < placement->ranks; rank++)
        if (!plays[rank])
            ranks[count++] = rank;
    cb_link_init(&team->bench, team->job->world.comm, ranks, count, placement->node_of);
    free(ranks);
    free(plays);
}

static MPI_Comm group_comm(const struct cb_team *team)
{
    const struct cb_lineup *lineup = &team->lineup;
    bool is_world = lineup->group_size == team->job->placement.ranks;
    for (int i = 0; is_world && i < lineup->group_size; i++)
        is_world = lineup->members[i] == i;
    MPI_Comm comm = team->job->comm;
    if (!is_world)
        MPI_Comm_split(team->job->comm,
                       team->position < 0 ? MPI_UNDEFINED : team->position / lineup->group_size,
                       team->position, &comm);
    return comm;
}

void cb_team_form(struct cb_team *team, const struct cb_job *job, const struct cb_table *table)
{
    const struct cb_lineup *wanted = &table->lineup;
    if (team->job && cb_lineups_alike(&team->lineup, wanted))
        return;
    cb_team_disband(team);
    *team = (struct cb_team){.job = job, .lineup = *wanted};
    /* The plan has shown that this cannot fail. */
    cb_lineup_choose(&team->lineup, &job->placement, job->settings, &(struct cb_error){0});
    team->position = cb_lineup_position(&team->lineup, job->placement.rank);
    team->comm = group_comm(team);
    if (team->position <= 0)
        link_the_bench(team);
    if (team->position < 0)
        return;

    const int *members = team->lineup.members, *node_of = job->placement.node_of;
    cb_link_init(&team->all, job->world.comm, members, cb_lineup_size(wanted), node_of);
    cb_link_init(&team->group, job->world.comm,
                 members + (team->position - team->position % wanted->group_size), wanted->group_size,
                 node_of);
    team->clock = (struct cb_clock){.timer = &job->timer, .link = &team->all};
    team->start = (struct cb_start){.clock = &team->clock,
                                    .comm = team->comm,
                                    .window_ns = llround(job->settings->start_window_us * CB_US)};
}

void cb_team_disband(struct cb_team *team)
{
    if (team->job && team->comm != team->job->comm && team->comm != MPI_COMM_NULL)
        MPI_Comm_free(&team->comm);
    cb_lineup_free(&team->lineup);
    team->job = NULL;
}

static void use_start(struct cb_team *team, enum cb_start_kind kind)
{
    team->start.kind = kind;
    /* A rank that has a core to itself gains nothing by yielding, and might not get it back in time. */
    team->all.yields = kind != CB_START_CLOCK && kind != CB_START_WINDOW;
}

static bool give_up_the_clock(struct cb_team *team, const struct cb_method *method, struct cb_error *error)
{
    team->can_start_together = false;
    if (!method->may_fall_back)
        return cb_fail(error,
                       "--start=%s: the ranks cannot start together, most likely because they outnumber "
                       "the cores. Give each rank a core, or use --start=auto",
                       cb_start_names[method->start]);
    use_start(team, CB_START_DISSEMINATION);
    return true;
}

bool cb_team_fall_back(struct cb_team *team, const struct cb_method *method, struct cb_error *error)
{
    if (method->start == CB_START_WINDOW)
        return cb_fail(error,
                       "--start=window:%g: most rounds were not ready when their window began. Use a longer "
                       "window, or --start=auto",
                       team->job->settings->start_window_us);
    return give_up_the_clock(team, method, error);
}

bool cb_team_ready(struct cb_team *team, const struct cb_method *method, struct cb_error *error)
{
    if (method->needs_clock)
        cb_clock_synchronise(&team->clock);
    use_start(team, method->start);
    if (team->can_start_together || (method->start != CB_START_CLOCK && method->start != CB_START_WINDOW))
        return true;
    team->can_start_together =
        cb_start_trial(&team->start, method->may_fall_back ? TRIAL_PATIENCE_NS : LAST_TRIAL_PATIENCE_NS);
    return team->can_start_together || give_up_the_clock(team, method, error);
}

static void tell_the_bench(const struct cb_team *team, bool released)
{
    for (int i = 0; i < team->bench.child_count; i++)
        cb_link_send(&team->bench, team->bench.children[i], &released, sizeof released);
}

void cb_team_reassure(struct cb_team *team)
{
    int64_t now = cb_timer_ns(&team->job->timer);
    double timeout_s = team->job->settings->timeout_s;
    if (timeout_s > 0 && fabs((double)(now - team->reassured_ns)) > timeout_s * CB_SECOND / 8) {
        team->reassured_ns = now;
        tell_the_bench(team, false);
    }
}

void cb_team_rejoin(struct cb_team *team)
{
    if (team->position == 0)
        tell_the_bench(team, true);
    for (bool released = team->position >= 0; !released;) {
        cb_link_doze(&team->bench, team->bench.parent, &released, sizeof released);
        cb_watchdog_feed();
        tell_the_bench(team, released);
    }
}

#include "common/measure/team.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"

#include <math.h>

/* For how long the test of the synchronised start is repeated. The first time is long enough for the kernel
 * to move two unbound ranks to different cores. The second applies if a failed test would end the run. */
#define TEST_PATIENCE_NS (300 * CB_MS)
#define TEST_PATIENCE_WITHOUT_FALL_BACK_NS (2 * CB_SECOND)

/* Several heartbeats fit into the watchdog's timeout, so one that comes late does no harm. */
enum { HEARTBEATS_PER_TIMEOUT = 8 };

static void connect_idle_ranks(struct cb_team *team)
{
    const struct cb_placement *placement = &team->job->placement;
    int *ranks = cb_alloc(placement->ranks, sizeof *ranks), count = 1; /* ranks[0] is rank 0 */
    bool *is_member = cb_alloc(placement->ranks, sizeof *is_member);
    for (int i = 0; i < cb_membership_size(&team->membership); i++)
        is_member[team->membership.members[i]] = true;
    for (int rank = 1; rank < placement->ranks; rank++)
        if (!is_member[rank])
            ranks[count++] = rank;
    cb_channel_init(&team->idle, team->job->world.comm, ranks, count, placement->node_of);
    free(ranks);
    free(is_member);
}

/* Where the group is the whole job in its own order, the benchmark gets the job's communicator, as in OSU. */
static MPI_Comm group_comm(const struct cb_team *team)
{
    const struct cb_membership *membership = &team->membership;
    bool is_world = membership->group_size == team->job->placement.ranks;
    for (int i = 0; is_world && i < membership->group_size; i++)
        is_world = membership->members[i] == i;
    MPI_Comm comm = team->job->comm;
    if (!is_world)
        MPI_Comm_split(team->job->comm,
                       team->position < 0 ? MPI_UNDEFINED : team->position / membership->group_size,
                       team->position, &comm);
    return comm;
}

static void connect_members(struct cb_team *team)
{
    const struct cb_job *job = team->job;
    const int *members = team->membership.members, *node_of = job->placement.node_of;
    cb_channel_init(&team->all, job->world.comm, members, cb_membership_size(&team->membership), node_of);
    cb_channel_init(&team->group, job->world.comm, cb_team_own_group(team), team->membership.group_size,
                    node_of);
    team->clock = (struct cb_clock){.timer = &job->timer, .channel = &team->all};
    team->start = (struct cb_start){.clock = &team->clock,
                                    .comm = team->comm,
                                    .period_ns = llround(job->settings->method.start_period_us * CB_US)};
}

void cb_team_form(struct cb_team *team, const struct cb_job *job, const struct cb_table *table)
{
    const struct cb_membership *wanted = &table->membership;
    if (team->job && cb_memberships_alike(&team->membership, wanted))
        return;
    cb_team_free(team);
    *team = (struct cb_team){.job = job, .membership = *wanted};
    /* The plan has shown that this cannot fail. */
    cb_membership_choose(&team->membership, &job->placement, &job->settings->ranks, &(struct cb_error){0});
    team->position = cb_membership_position(&team->membership, job->placement.rank);
    team->comm = group_comm(team);
    if (team->position <= 0)
        connect_idle_ranks(team);
    if (team->position >= 0)
        connect_members(team);
}

void cb_team_form_pair(struct cb_team *team, const struct cb_job *job, int leader, int follower,
                       MPI_Comm comm)
{
    cb_team_free(team);
    *team = (struct cb_team){
        .job = job,
        .membership = {.paired = true, .group_size = 2, .groups = 1, .members = cb_alloc(2, sizeof(int))},
        .position = job->world.rank != leader,
        .comm = comm,
        .uses_job_ranks = true};
    team->membership.members[0] = leader;
    team->membership.members[1] = follower;
    connect_members(team);
    team->start.kind = CB_START_NONE;
}

void cb_team_form_listed(struct cb_team *team, const struct cb_job *job, struct cb_membership membership)
{
    cb_team_free(team);
    *team = (struct cb_team){.job = job,
                             .membership = membership,
                             .position = cb_membership_position(&membership, job->placement.rank)};
    MPI_Comm_split(job->comm, cb_team_own_group(team)[0], team->position, &team->comm);
    connect_members(team);
    team->start.kind = CB_START_NONE;
}

void cb_team_free(struct cb_team *team)
{
    if (team->job && !team->uses_job_ranks && team->comm != team->job->comm && team->comm != MPI_COMM_NULL)
        MPI_Comm_free(&team->comm);
    cb_membership_free(&team->membership);
    team->job = NULL;
}

void cb_team_buffers(const struct cb_team *team, const struct cb_table *table, struct cb_buffers *buffers)
{
    cb_buffers_init(buffers, table, &team->membership, team->position, team->job->placement.node_of);
}

static void use_start(struct cb_team *team, enum cb_start_kind kind)
{
    team->start.kind = kind;
    /* A synchronised start means that each rank has a core to itself. It then gains nothing by yielding the
     * core while it waits for a message, and might not get it back in time. */
    team->all.yields = !cb_start_is_synchronised(kind);
}

static bool give_up_synchronised_start(struct cb_team *team, const struct cb_method *method,
                                       struct cb_error *error)
{
    team->can_start_together = false;
    if (method->arrival.kind)
        return cb_fail(error,
                       "--arrival=%s needs a synchronised start, but the ranks cannot start together, most "
                       "likely because they outnumber the cores. Give each rank a core",
                       method->arrival.name);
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
    if (method->start == CB_START_PERIODIC)
        return cb_fail(
            error,
            "--start=window:%g: in most iterations a rank was not ready when the window began. Use a longer "
            "window, or --start=auto",
            team->job->settings->method.start_period_us);
    return give_up_synchronised_start(team, method, error);
}

bool cb_team_prepare_start(struct cb_team *team, const struct cb_method *method, struct cb_error *error)
{
    if (method->needs_clock)
        cb_clock_synchronise(&team->clock);
    use_start(team, method->start);
    if (team->can_start_together || !cb_start_is_synchronised(method->start))
        return true;
    /* If the ranks are bound to too few cores, the kernel cannot move them apart, and waiting is no use. */
    const struct cb_placement *placement = &team->job->placement;
    bool too_few_cores = placement->core_shared && team->all.count == placement->ranks;
    int64_t patience_ns = too_few_cores ? 0 : TEST_PATIENCE_NS;
    if (!method->may_fall_back)
        patience_ns = TEST_PATIENCE_WITHOUT_FALL_BACK_NS;
    team->can_start_together = cb_start_test(&team->start, patience_ns);
    return team->can_start_together || give_up_synchronised_start(team, method, error);
}

/* Passes a heartbeat, or the release, down the tree of idle ranks. */
static void tell_idle_ranks(const struct cb_team *team, bool released)
{
    for (int i = 0; i < team->idle.child_count; i++)
        cb_channel_send(&team->idle, team->idle.children[i], &released, sizeof released);
}

void cb_team_heartbeat(struct cb_team *team)
{
    int64_t now_ns = cb_timer_ns(&team->job->timer);
    double period_ns = team->job->settings->timeout_s * CB_SECOND / HEARTBEATS_PER_TIMEOUT;
    if (period_ns > 0 && fabs((double)(now_ns - team->heartbeat_ns)) > period_ns) {
        team->heartbeat_ns = now_ns;
        tell_idle_ranks(team, false);
    }
}

void cb_team_rejoin(struct cb_team *team)
{
    if (team->position == 0)
        tell_idle_ranks(team, true);
    for (bool released = team->position >= 0; !released;) {
        cb_channel_recv_asleep(&team->idle, team->idle.parent, &released, sizeof released);
        cb_watchdog_feed();
        tell_idle_ranks(team, released);
    }
}

/* A team is the ranks that measure a table, with their communicator, clock and start. The job's other ranks
 * are idle: they sleep, so as not to disturb the measurement, until rank 0 releases them. */
#ifndef CB_MEASURE_TEAM_H
#define CB_MEASURE_TEAM_H

#include "common/measure/buffers.h"
#include "common/measure/start.h"
#include "common/measure/table.h"

/* What all ranks of a launch have, whichever table is being measured. */
struct cb_job {
    const struct cb_settings *settings;
    MPI_Comm comm;   /* all ranks, for the benchmarks' calls: MPI_COMM_WORLD unless this is an MPI session */
    int64_t init_ns; /* how long MPI took to start on this rank */
    struct cb_placement placement;
    struct cb_channel world; /* all ranks, for cb's own messages */
    struct cb_timer timer;
};

/* Starts zeroed. It holds pointers into itself, so do not copy it. */
struct cb_team {
    const struct cb_job *job;
    struct cb_membership membership;
    int position;        /* of this rank in membership.members[], or -1 if it is idle */
    MPI_Comm comm;       /* for the benchmark's calls; it normally holds this rank's group */
    bool uses_job_ranks; /* `comm` is borrowed and holds the whole job, so calls name ranks, not positions */
    struct cb_channel all;   /* the members of all groups */
    struct cb_channel group; /* the members of this rank's group */
    struct cb_channel idle;  /* rank 0 and the idle ranks */
    int64_t heartbeat_ns;    /* when rank 0 last sent one */
    struct cb_clock clock;
    struct cb_start start;
    bool can_start_together; /* the synchronised start has passed its test, and not failed since */
};

/* Called by all ranks of the job. A team that already has the table's members stays as it is, and keeps its
 * synchronised clock. */
void cb_team_form(struct cb_team *team, const struct cb_job *job, const struct cb_table *table);

/* Forms a team of the caller and one other rank, on a communicator of the whole job. Sends nothing. */
void cb_team_form_pair(struct cb_team *team, const struct cb_job *job, int leader, int follower,
                       MPI_Comm comm);

/* Called by all ranks of the job, each with the members[] of a team that it is in. So the job is divided
 * into teams that work side by side, and no rank is idle. The team takes members[] over. Its iterations have
 * no common start. */
void cb_team_form_listed(struct cb_team *team, const struct cb_job *job, struct cb_membership membership);

void cb_team_free(struct cb_team *team);

/* On a member: the ranks of its group. */
static inline const int *cb_team_own_group(const struct cb_team *team)
{
    return team->membership.members + (team->position - team->position % team->membership.group_size);
}

/* On a member: cb_buffers_init() for its position. */
void cb_team_buffers(const struct cb_team *team, const struct cb_table *table, struct cb_buffers *buffers);

/* Called by the members before a row. Synchronises the clocks and tests the synchronised start, unless that
 * has been done. If the test fails, this falls back on a barrier or fails, as the method says. Afterwards
 * team->start.kind is the start in use. */
bool cb_team_prepare_start(struct cb_team *team, const struct cb_method *method, struct cb_error *error);

/* Called by the members when too many iterations of a row were late. Falls back or fails in the same way. */
bool cb_team_fall_back(struct cb_team *team, const struct cb_method *method, struct cb_error *error);

/* Called often on rank 0. Now and then it tells the idle ranks that the job is alive, so that their watchdogs
 * do not end it. */
void cb_team_heartbeat(struct cb_team *team);

/* Called by all ranks of the job: by the members when they have finished, and by the idle ranks to sleep
 * until then. */
void cb_team_rejoin(struct cb_team *team);

#endif

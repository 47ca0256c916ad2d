/* The ranks that measure a table, with all that they share. The others sleep until they are released. */
#ifndef CB_MEASURE_TEAM_H
#define CB_MEASURE_TEAM_H

#include "common/measure/buffers.h"
#include "common/measure/start.h"
#include "common/measure/table.h"

/* What every table of a launch is measured with. */
struct cb_job {
    const struct cb_settings *settings;
    MPI_Comm comm; /* all ranks, for the benchmarks: MPI_COMM_WORLD unless this is a session */
    int64_t init_ns;
    struct cb_placement placement;
    struct cb_channel world;
    struct cb_timer timer;
};

/* Holds pointers into itself: do not copy. Starts zeroed. */
struct cb_team {
    const struct cb_job *job;
    struct cb_membership membership;
    int position;                 /* in the membership; -1 on a rank that sits out */
    MPI_Comm comm;                /* the group's, for the benchmark's calls */
    bool shares_comm;             /* or one of the whole job, in which members keep their ranks */
    struct cb_channel all, group; /* all groups, and this rank's */
    struct cb_channel idle;       /* rank 0 and the ranks that sit out */
    int64_t heartbeat_ns;
    struct cb_clock clock;
    struct cb_start start;
    bool can_start_together;
};

/* Called by all ranks of the job. A team that has the table's membership already stays as it is, clock and
 * all.
 */
void cb_team_form(struct cb_team *team, const struct cb_job *job, const struct cb_table *table);

/* A team of the caller and one other rank, on a communicator of the whole job. Sends nothing. */
void cb_team_form_pair(struct cb_team *team, const struct cb_job *job, int leader, int follower,
                       MPI_Comm comm);

void cb_team_free(struct cb_team *team);

/* A member's buffers for a table; see cb_buffers_init. */
void cb_team_buffers(const struct cb_team *team, const struct cb_table *table, struct cb_buffers *buffers);

/* Called by the members: readies the clock and the start for a row. Where a clock start proves impossible it
 * falls back or fails, as the method says; team->start.kind tells which start is in force. */
bool cb_team_ready(struct cb_team *team, const struct cb_method *method, struct cb_error *error);

/* Called by the members when the start in force has failed in mid-row. Falls back or fails likewise. */
bool cb_team_fall_back(struct cb_team *team, const struct cb_method *method, struct cb_error *error);

/* On rank 0, now and then: tells those who sit out that the job is alive. */
void cb_team_heartbeat(struct cb_team *team);

/* Called by all ranks of the job: by members when they have finished, and by the others to wait for that. */
void cb_team_rejoin(struct cb_team *team);

#endif

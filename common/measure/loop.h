/* The measuring loop: the only place where a benchmark's call is made. */
#ifndef CB_MEASURE_LOOP_H
#define CB_MEASURE_LOOP_H

#include "common/measure/buffers.h"
#include "common/measure/burst.h"
#include "common/measure/team.h"
#include "common/ranks/preemption.h"

struct cb_loop {
    const struct cb_table *table;
    struct cb_team *team;
    struct cb_buffers *buffers;
    struct cb_call call;
    struct cb_overlap overlap;
    int64_t calls;           /* made so far, for a root that moves with every call */
    bool validates;          /* as the buffers say; it may be turned off between bursts */
    int64_t wrong_bytes;     /* in all iterations */
    int64_t defects;         /* the most wrong bytes in one iteration */
    struct cb_error invalid; /* the first of them, */
    int64_t invalid_at;      /* and when that was */
    struct cb_preemption preemption;
    int64_t attach_ns;
    bool open;
};

/* Called by all members of the team: readies buffers and operation for iterations at a point, on `comm`. The
 * structure must then stay where it is. If this fails there is nothing to end. */
bool cb_loop_begin(struct cb_loop *loop, const struct cb_table *table, struct cb_team *team,
                   struct cb_buffers *buffers, struct cb_point point, MPI_Comm comm, struct cb_error *error);
void cb_loop_end(struct cb_loop *loop);

/* Makes the table's call once, with one element and no timing, so that the library settles how it will serve
 * it. Returns how long the set-up took. */
int64_t cb_loop_rehearse(const struct cb_table *table, struct cb_team *team, MPI_Comm comm);

/* One call under the first root, with no start, timing or check. */
void cb_loop_untimed(struct cb_loop *loop);

/* Called by all members: cuts the aggregate to what would fit that time if each access took as long as a lone
 * one. */
void cb_loop_fit_aggregate(struct cb_loop *loop, int64_t max_ns);

/* Runs the order's untimed iterations, then its timed ones. */
void cb_loop_run(struct cb_loop *loop, const struct cb_order *order, struct cb_burst *burst);

#endif

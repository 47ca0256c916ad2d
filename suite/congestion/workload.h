/* One kind of traffic, set up on this rank's team and ready to run in the measuring loop. */
#ifndef CB_CONGESTION_WORKLOAD_H
#define CB_CONGESTION_WORKLOAD_H

#include "common/measure/loop.h"
#include "suite/congestion/times.h"
#include "suite/congestion/traffic.h"

/* The defaults of all this traffic: it needs equally many ranks on each node. */
extern const struct cb_family cb_congestion_family;

/* It holds pointers into itself, so do not copy it. */
struct cb_workload {
    const struct cb_traffic_kind *kind;
    struct cb_team *team;
    struct cb_benchmark benchmark;
    struct cb_point point;
    struct cb_table table;
    struct cb_buffers buffers;
    struct cb_loop loop;
    bool is_open;

    int neighbours[2]; /* in the present ring */
    struct cb_neighbours ring;

    /* Running totals, which the caller may reset */
    int64_t calls;     /* iterations, timed or not */
    double exchange_s; /* their time before the barrier; see cb_ring_and_barrier */
};

/* Sends nothing and allocates nothing. */
void cb_workload_init(struct cb_workload *workload, const struct cb_traffic_kind *kind, struct cb_team *team);

/* The next three are called by all members of the team. */

/* With `validated`, every iteration is validated. */
bool cb_workload_open(struct cb_workload *workload, bool validated, struct cb_error *error);

/* Runs iterations back to back, and adds their times to `times` unless that is NULL. The team's root returns
 * only when all members have finished. */
void cb_workload_run(struct cb_workload *workload, int64_t iterations, struct cb_burst *burst,
                     struct cb_times *times);

/* Does nothing unless the workload is open. Sets `error` if this rank has received wrong data. */
void cb_workload_close(struct cb_workload *workload, struct cb_error *error);

/* Arranges this rank's group in a ring. All its members must pass the same seed. */
void cb_workload_choose_ring(struct cb_workload *workload, uint64_t seed);

#endif

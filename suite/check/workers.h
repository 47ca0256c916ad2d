/* Rank 0 orders every test and collects its result, while the other ranks sleep between orders.
 *
 * So only rank 0 holds more than one pair's figures, and it always knows whom it is waiting for: that is what
 * the watchdog prints. */
#ifndef CB_CHECK_WORKERS_H
#define CB_CHECK_WORKERS_H

#include "suite/check/inventory.h"
#include "suite/check/ladder.h"
#include "suite/check/pair_test.h"

struct cb_workers {
    const struct cb_job *job;
    struct cb_transfer *transfer;
    struct cb_channel orders;
    int *leaders, *node_sizes; /* by node: its first rank, which does its tests, and its number of ranks */

    /* On rank 0 only */
    int64_t steps, heartbeat_ns;
};

/* The time-out of the ranks but 0, which must outlast it. */
double cb_workers_timeout_s(double timeout_s);

/* Called by all ranks. Those but rank 0 serve in it, until rank 0 calls cb_workers_stop. */
void cb_workers_start(struct cb_workers *workers, const struct cb_job *job);

/* The rest are for rank 0. */
void cb_workers_stop(struct cb_workers *workers);

/* Visits the nodes in order. */
typedef void cb_inventory_visitor(int node, const struct cb_inventory *inventory, void *context);
void cb_workers_take_inventory(struct cb_workers *workers, cb_inventory_visitor *visit, void *context);

/* Tests disjoint pairs at once, and fills in two ends for each. `stage` is such as "round 3 of 63". */
void cb_workers_test(struct cb_workers *workers, const struct cb_matrix *matrix, const struct cb_pair *pairs,
                     int count, const char *stage, struct cb_end (*ends)[2]);

/* Fills in the ranks and rungs, given the pair. */
void cb_workers_measure_ladder(struct cb_workers *workers, struct cb_ladder *ladder);

#endif

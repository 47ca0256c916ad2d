/* Rank 0 orders every test and collects its result, while the other ranks sleep between orders.
 *
 * So only rank 0 holds more than one pair's figures, and it always knows whom it is waiting for: that is what
 * the watchdog prints. */
#ifndef CB_CHECK_WORKERS_H
#define CB_CHECK_WORKERS_H

#include "suite/check/inventory.h"
#include "suite/check/ladder.h"
#include "suite/check/load.h"
#include "suite/check/pair_test.h"

struct cb_workers {
    const struct cb_job *job;
    struct cb_transfer *transfer, *gpu_transfer; /* the second is NULL without GPUs */
    struct cb_channel orders;
    struct cb_by_node by_node;
    struct cb_watch watch;

    /* On rank 0 only */
    int64_t steps, heartbeat_ns;
};

/* The time-out of the ranks but 0, which must outlast it. */
double cb_workers_timeout_s(double timeout_s);

/* Called by all ranks. Those but rank 0 serve in it, until rank 0 calls cb_workers_stop. */
void cb_workers_start(struct cb_workers *workers, const struct cb_job *job);

/* The rest are for rank 0. */
void cb_workers_stop(struct cb_workers *workers);

/* Visits each node's cb_inventory. */
void cb_workers_take_inventory(struct cb_workers *workers, cb_item_visitor *visit, void *context);

struct cb_errand {
    const int *ranks; /* by node: who does it */
    bool probes, measures;
    const char *stage; /* such as "round 3 of 63" */
    void (*visit)(void *context, struct cb_pair pair, int index, const struct cb_end ends[2]);
    void *context;
    bool on_gpu;
};

/* Tests disjoint pairs at once, and visits them in order. */
void cb_workers_test(struct cb_workers *workers, const struct cb_errand *errand, const struct cb_pair *pairs,
                     int count);

/* As cb_load_run, for the tally's time. */
void cb_workers_load(struct cb_workers *workers, struct cb_load_tally *tally, cb_item_visitor *visit,
                     void *context);

/* Fills in the ranks and rungs, given the pair. */
void cb_workers_measure_ladder(struct cb_workers *workers, struct cb_ladder *ladder);

#endif

/* Whether something outside the job keeps ranks off their cores. */
#ifndef CB_RANKS_CONTENTION_H
#define CB_RANKS_CONTENTION_H

#include "common/ranks/placement.h"

/* In each, how many ranks are affected, and the worst of them. */
struct cb_contention {
    struct {
        int count, rank, lost_pct;
    } busy; /* other work takes turns on the core */
    struct {
        int count, rank, sharers;
        double cores;
    } quota; /* a control group allows its ranks less than a core each */
};

/* Called by all ranks; the result is rank 0's. Takes 10 ms on a quiet node, and 0.1 s on a busy one. */
struct cb_contention cb_contention_find(const struct cb_placement *placement, const struct cb_channel *world);

#endif

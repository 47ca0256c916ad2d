/* Finds CPU contention before the measurement: other processes, or a CPU quota, that take time from the
 * ranks. */
#ifndef CB_RANKS_CONTENTION_H
#define CB_RANKS_CONTENTION_H

#include "common/ranks/placement.h"

struct cb_contention {
    /* Another process competes for a rank's core. */
    struct {
        int count;    /* of the ranks that are affected */
        int rank;     /* the one that is affected worst */
        int lost_pct; /* the share of its time that it lost */
    } busy;

    /* A control group's CPU quota allows its ranks less than a core each. */
    struct {
        int count;    /* of the ranks that are affected */
        int rank;     /* the one that is affected worst */
        int sharers;  /* the ranks in its control group */
        double cores; /* what the quota allows them together */
    } quota;
};

/* Called by all ranks; the result is valid on rank 0. Takes 10 ms on a quiet node, and 0.1 s on a busy
 * one. */
struct cb_contention cb_contention_find(const struct cb_placement *placement, const struct cb_channel *world);

#endif

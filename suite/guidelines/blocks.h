/* Measures a set of variants in a randomised block design.
 *
 * The simple method is to measure one variant after another. But a machine's speed drifts during a launch,
 * and the time of a collective depends on its root and on where its buffers lie in memory. Those effects
 * would look like differences between the variants.
 *
 * So we measure in blocks. In each block every variant has one short turn, in a new random order, and all use
 * the same root and the same buffers. The median time of a turn is one observation. The next block has the
 * next root and new buffers. (In emulations/, a "block" is something else: one rank's part of a buffer.) */
#ifndef CB_GUIDELINES_BLOCKS_H
#define CB_GUIDELINES_BLOCKS_H

#include "common/run/driver.h"
#include "suite/guidelines/variants.h"

/* What the sets of a launch share. */
struct cb_experiment {
    struct cb_driver *driver;
    int blocks;
    uint64_t seed;        /* of the next order; the same on all ranks */
    bool start_abandoned; /* the synchronised start failed, so a barrier starts all later sets */
};

/* Fills in the variants' results. Called by all ranks, which get the same error. */
bool cb_blocks_measure(struct cb_experiment *experiment, struct cb_variant_set *set, struct cb_error *error);

#endif

/* Measures a set in blocks. In each block every variant has one turn, in a new random order, with the
 * same root and the same buffers. So whatever drifts during the launch meets all variants alike. */
#ifndef CB_GUIDELINES_BLOCKS_H
#define CB_GUIDELINES_BLOCKS_H

#include "common/run/driver.h"
#include "suite/guidelines/variants.h"

/* What the sets of a launch share. */
struct cb_experiment {
    struct cb_driver *driver;
    int blocks;
    uint64_t seed;        /* of the next order; the same on all ranks */
    bool start_abandoned; /* the ranks could not keep to the clock start */
};

/* Called by all ranks; they have the same error. */
bool cb_blocks_measure(struct cb_experiment *experiment, struct cb_variant_set *set, struct cb_error *error);

#endif

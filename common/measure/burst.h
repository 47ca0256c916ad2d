/* A burst of rounds: each rank's record of it, and what they then agree on. */
#ifndef CB_MEASURE_BURST_H
#define CB_MEASURE_BURST_H

#include "common/measure/controller.h"
#include "common/measure/forms.h"
#include "common/ranks/channel.h"

/* Where ranks differ, the later one holds. */
enum cb_fate {
    CB_CLEAN,
    CB_INTERRUPTED, /* counts only in the figures over all rounds */
    CB_LATE,        /* void, and repeated */
};

/* One rank's record of a burst's timed rounds, on its own timer. */
struct cb_burst {
    int count;
    int64_t entry_ns[CB_BURST_ROUNDS], exit_ns[CB_BURST_ROUNDS];
    int64_t start_ns[CB_BURST_ROUNDS]; /* the synchronised start, on the job's clock */
    int root[CB_BURST_ROUNDS];
    uint8_t fate[CB_BURST_ROUNDS];
    int64_t lost_ns[CB_BURST_ROUNDS];            /* off the core, in this round or next to it */
    int64_t parts_ns[CB_BURST_ROUNDS][CB_PARTS]; /* of overlapped rounds */
};

/* Called by all members, who then have the same fate[]. The root passes the usual time of a round, or
 * INT64_MAX, and gets the largest `defects` of any rank. Returns how many rounds were late. */
int cb_burst_agree(struct cb_burst *burst, const struct cb_channel *channel, int64_t usual_ns,
                   int64_t *defects);

#endif

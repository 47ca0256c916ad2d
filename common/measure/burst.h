/* A burst of iterations: each rank's record of it, and what they then agree on. */
#ifndef CB_MEASURE_BURST_H
#define CB_MEASURE_BURST_H

#include "common/measure/controller.h"
#include "common/measure/forms.h"
#include "common/measure/interruptions.h"
#include "common/ranks/channel.h"

/* One rank's record of a burst's timed iterations, on its own timer. */
struct cb_burst {
    int count;
    int64_t entry_ns[CB_MAX_BURST], exit_ns[CB_MAX_BURST];
    int64_t start_ns[CB_MAX_BURST]; /* the synchronised start, on the job's clock */
    int root[CB_MAX_BURST];
    uint8_t status[CB_MAX_BURST];
    int64_t lost_ns[CB_MAX_BURST];            /* off the core, in this iteration or next to it */
    int64_t parts_ns[CB_MAX_BURST][CB_PARTS]; /* of overlapped iterations */
    int64_t cap_ns[CB_MAX_BURST]; /* a corrected iteration counts as no longer than this, on any rank */
    int64_t
        fastest_ns; /* at the root: the shortest iteration of all bursts; the caller starts it at INT64_MAX */
};

/* Called by all members, who then have the same fate[] and cap_ns[]. The root gets the largest `defects` of
 * any rank. Returns how many iterations were late. */
int cb_burst_agree(struct cb_burst *burst, const struct cb_channel *channel, int64_t *defects);

#endif

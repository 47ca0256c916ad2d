/* A burst of iterations: what each rank notes during it, and what the ranks agree on after it.
 *
 * A rank knows only its own troubles: that it learned a start time too late, or that it lost CPU time. But a
 * rank that is preempted holds up the ranks that wait for it, and they see only a slow call. So all ranks
 * must treat an iteration alike, and cb_burst_agree() sees to that. For example:
 *
 *   rank 0   spent 4,420 us in the call, and lost no CPU time: it waited for rank 1
 *   rank 1   spent 4,410 us in the call, and lost 4,000 us to another process
 *
 * For each iteration, rank 0 receives the longest time in the call (4,420 us), the largest loss of any rank
 * (4,000 us) and the sum of the losses. From these, interruptions.h decides whether the iteration is kept,
 * corrected or excluded, and rank 0 tells all ranks. An iteration that was late on any rank is late on all.
 *
 * attribute_lost_time() in loop.c explains how a rank knows the iterations in which it lost time. */
#ifndef CB_MEASURE_BURST_H
#define CB_MEASURE_BURST_H

#include "common/measure/controller.h"
#include "common/measure/forms.h"
#include "common/measure/interruptions.h"
#include "common/ranks/channel.h"

/* One rank's notes on the timed iterations of a burst. Each array has an item for each iteration. */
struct cb_burst {
    int count;
    int64_t entry_ns[CB_MAX_BURST], exit_ns[CB_MAX_BURST]; /* on this rank's own timer */
    int64_t start_ns[CB_MAX_BURST];                        /* the start time, on the job's clock */
    int root[CB_MAX_BURST];
    uint8_t status[CB_MAX_BURST];               /* enum cb_iteration_status */
    int64_t lost_ns[CB_MAX_BURST];              /* CPU time lost in or near the iteration */
    int64_t phases_ns[CB_MAX_BURST][CB_PHASES]; /* of an overlapped iteration */

    /* Of a corrected iteration: the slowest rank's time less the largest loss. No rank's time counts as
     * longer than this. */
    int64_t cap_ns[CB_MAX_BURST];

    /* On rank 0: the slowest rank's time in the fastest iteration of the pass so far. The caller sets it to
     * INT64_MAX before the first burst. */
    int64_t fastest_ns;
};

/* Called by all members of the channel, which then have the same status[], and the same cap_ns[] for
 * corrected iterations. On rank 0, `defects` becomes the maximum over the ranks. Returns how many iterations
 * were late. */
int cb_burst_agree(struct cb_burst *burst, const struct cb_channel *channel, int64_t *defects);

/* How many of the iterations have this status. */
int cb_burst_count(const struct cb_burst *burst, enum cb_iteration_status status);

#endif

/* The job-wide clock: one time scale for all members of a channel, which is that of the timer of its
 * root, the first member.
 *
 * THE PROBLEM
 *
 * To start a collective on all ranks at the same instant, and to time it from the first entry to the last
 * exit, ranks must agree on the time to well within a microsecond. But each node has its own timer. Two
 * timers differ by an offset, which may be days, and they drift apart by 1 to 100 us every second.
 *
 * THE SIMPLE METHOD
 *
 * Two ranks send each other messages that carry the sender's time. For each message, the receiver's time
 * minus the sender's time is the apparent delay: the true delay plus or minus the offset. Suppose that it is
 * 105 us from A to B, and -95 us from B to A. If both directions are equally fast, then the delay is half the
 * sum, 5 us, and B is ahead by half the difference, 100 us. Queueing only ever adds delay, so the fastest of
 * several messages each way gives the best estimate. Every rank could do this once with rank 0.
 *
 * ITS WEAKNESSES
 *
 *  1. Rank 0 talks to every other rank in turn, which takes too long in a large job.
 *  2. An offset goes stale. At a drift of 50 ppm it is wrong by 1 us after only 20 ms.
 *  3. A rate fitted to offsets that are close in time is worse than none. Two offsets that are 1 ms apart,
 *     with 0.2 us of noise, give a rate that is wrong by some 200 ppm. Measuring for seconds instead would
 *     delay every launch.
 *
 * OUR CURE
 *
 *  1. Each rank measures only against its parent in the channel's tree, which has one leader on each node.
 *     The rank keeps a linear map (an offset and a rate) from its timer to its parent's, and chains that
 *     with the parent's map to the root. That takes O(log nodes) steps. A rank that proves to read the same
 *     timer as its parent, as the ranks of one node usually do, copies the parent's map and adds no error.
 *  2. The ranks measure again between bursts of iterations, never inside the timed region. They do so every
 *     3 ms at first, and less often as the rate becomes known, until it is every 100 ms.
 *  3. A Kalman filter on each edge of the tree combines all offsets so far. It knows which rates are
 *     plausible, and gives little weight to an offset whose messages were slow. If an offset is too far from
 *     the prediction to be noise, a timer has jumped. The filter then restarts, and the ranks go back to
 *     measuring every 3 ms.
 *
 * WHAT ERROR REMAINS
 *
 * Each new offset is compared with the filter's prediction. The largest difference on any edge is `error_ns`,
 * which results report as the clock error. One error cannot be seen by any exchange of messages: if a path is
 * slower one way than the other, the offset is wrong by half the difference. That is at most the one-way
 * delay, summed over the edges up to the root, and `bound_ns` gives this limit.
 *
 * THE FILES
 *
 *   clock/timer.c     a rank's own timer, and waiting for it to reach a time
 *   clock/drift.c     the linear maps and the Kalman filter, without any MPI call
 *   clock/clock.c     the exchange of messages, the walk down the tree, and when to repeat it
 *   ranks/channel.c   the tree
 *   measure/start.c   uses this clock to choose the start time of an iteration */
#ifndef CB_CLOCK_CLOCK_H
#define CB_CLOCK_CLOCK_H

#include "common/clock/drift.h"
#include "common/clock/timer.h"

/* Starts zeroed, except for `timer` and `channel`. Until it is synchronised, it shows the rank's own
 * timer. */
struct cb_clock {
    const struct cb_timer *timer;
    const struct cb_channel *channel;
    struct cb_clock_map map; /* from this rank's timer to the root's */
    struct cb_drift drift;   /* the filter that follows the parent's timer */
    int64_t own_bound_ns;    /* the maximum error that asymmetric paths can have put into `map` */
    bool synchronised;
    bool shares_parent_timer;
    bool child_shares_timer[2 * CB_CHANNEL_DEPTH]; /* in the order of the channel's children */

    /* The rest is valid only at the root. */
    bool drifts;             /* some rank has a timer of its own, so resynchronising is needed */
    int64_t steady_since_ns; /* when the clock was first synchronised, or a filter last restarted */
    int64_t cost_ns;         /* the shortest time that a synchronisation has taken since then */
    int64_t period_ns;       /* from the last synchronisation to the next */
    int64_t due_ns;          /* when the next synchronisation is due */
    int64_t error_ns;        /* the largest prediction error on any edge, in the last synchronisation */
    int64_t bound_ns;        /* the largest own_bound_ns of any rank */
};

/* Called by all members. Sets the clock up, unless that has been done. Between nodes it takes about 25 ms. */
void cb_clock_synchronise(struct cb_clock *clock);

/* Called by all members. Measures one new offset on each edge of the tree, and updates the maps. */
void cb_clock_resynchronise(struct cb_clock *clock);

/* At the root: whether it is time to resynchronise. */
bool cb_clock_is_stale(const struct cb_clock *clock);

/* At the root: how long a burst of iterations may last before cb_clock_is_stale() must be asked again. */
int64_t cb_clock_max_burst_ns(const struct cb_clock *clock);

static inline int64_t cb_clock_now(const struct cb_clock *clock)
{
    return cb_clock_map_apply(&clock->map, cb_timer_ns(clock->timer));
}

#endif

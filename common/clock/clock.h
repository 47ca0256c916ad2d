/* One clock for all members of a channel: the root's.
 *
 * Each rank follows its parent's timer, and the maps are chained down the tree, in O(log nodes) steps. A rank
 * that proves to share its parent's timer just copies the parent's map. */
#ifndef CB_CLOCK_CLOCK_H
#define CB_CLOCK_CLOCK_H

#include "common/clock/drift.h"
#include "common/clock/timer.h"

/* Until it is synchronised it is the rank's own timer. */
struct cb_clock {
    const struct cb_timer *timer;
    const struct cb_channel *channel;
    struct cb_clock_map map; /* from this rank's timer to the root's */
    struct cb_drift drift;   /* from this rank's timer to its parent's */
    int64_t own_bound_ns;    /* the most that unequal directions can have put into the map */
    bool synchronised;
    bool shares_parents, child_shares[2 * CB_CHANNEL_DEPTH];

    /* At the root */
    bool drifts; /* some rank has a timer of its own */
    int64_t steady_since_ns, cost_ns, interval_ns, due_ns;
    int64_t error_ns; /* the largest found on any edge by the last synchronisation */
    int64_t bound_ns; /* the largest own_bound_ns */
};

/* Both are called by all members. The first does nothing a second time. */
void cb_clock_synchronise(struct cb_clock *clock);
void cb_clock_resynchronise(struct cb_clock *clock);

/* At the root: whether it is time to resynchronise. */
bool cb_clock_is_stale(const struct cb_clock *clock);

/* At the root: how long the ranks may go on before it asks again. */
int64_t cb_clock_patience_ns(const struct cb_clock *clock);

static inline int64_t cb_clock_now(const struct cb_clock *clock)
{
    return cb_clock_map_apply(&clock->map, cb_timer_ns(clock->timer));
}

#endif

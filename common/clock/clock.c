/* clock.h explains the method. */
#include "common/clock/clock.h"

#include <stdlib.h>

/* The round trips that make one offset. More do not help: over TCP, the fastest of 2000 gave no better an
 * offset than the fastest of 20. */
enum { ROUND_TRIPS = 16 };

/* The offsets that are measured before the clock is first used. A rate fitted to only two cost 0.4 us of
 * skew. */
enum { INITIAL_OFFSETS = 8 };

/* A line through noisy offsets can be extrapolated only a little beyond them. So the period between
 * synchronisations is a quarter of the time that the offsets so far span: after 40 ms, the next is due in 10
 * ms. The minimum spreads the initial offsets over some 20 ms, which every launch between nodes pays. The
 * maximum limits how long a jump or a change of rate goes unnoticed. */
enum { PERIODS_PER_SPAN = 4 };
#define MIN_PERIOD_NS (3 * CB_MS)
#define MAX_PERIOD_NS (100 * CB_MS)

/* Synchronising is slow in a large job, or where ranks share cores. The period is at least this multiple of
 * its cost, so that most of the time is left for measuring. */
enum { MIN_PERIOD_IN_COSTS = 8 };

/* What one side saw of an exchange of messages. */
struct reading {
    int64_t apparent_delay_ns; /* the minimum of arrival on this timer minus departure on the peer's */
    int64_t middle_ns;         /* the middle of the exchange, on this timer */
};

/* Both sides run the same code, so that the two directions take equally long. */
static struct reading exchange(const struct cb_clock *clock, int peer, bool sends_first)
{
    int64_t now_ns = cb_timer_ns(clock->timer), first_ns = now_ns, sent_ns;
    struct reading reading = {.apparent_delay_ns = INT64_MAX};
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        if (sends_first || trip > 0)
            cb_channel_send(clock->channel, peer, &now_ns, sizeof now_ns);
        cb_channel_recv(clock->channel, peer, &sent_ns, sizeof sent_ns);
        now_ns = cb_timer_ns(clock->timer);
        reading.apparent_delay_ns = cb_min(reading.apparent_delay_ns, now_ns - sent_ns);
        if (trip == 0)
            first_ns = now_ns;
    }
    if (!sends_first)
        cb_channel_send(clock->channel, peer, &now_ns, sizeof now_ns);
    reading.middle_ns = first_ns + (now_ns - first_ns) / 2;
    return reading;
}

/* What a parent tells a child after their exchange. */
struct parent_report {
    struct cb_clock_map map;   /* from the parent's timer to the root's */
    int64_t apparent_delay_ns; /* from the child to the parent */
    int64_t bound_ns;          /* the parent's own_bound_ns */
};

/* Updates this rank's map, and returns how far the new offset was from the prediction. */
static struct cb_drift_residual synchronise_with_parent(struct cb_clock *clock)
{
    const struct cb_channel *channel = clock->channel;
    struct parent_report parent;
    struct reading own = {0};
    if (!clock->shares_parent_timer)
        own = exchange(clock, channel->parent, false);
    cb_channel_recv(channel, channel->parent, &parent, sizeof parent);

    if (!clock->synchronised && channel->parent_is_local) {
        /* Containers and MPI_Wtime can give the ranks of one node different timers, so test it. If they share
         * a timer, no message appears to arrive before it left. */
        clock->shares_parent_timer = own.apparent_delay_ns >= 0 && parent.apparent_delay_ns >= 0;
        cb_channel_send(channel, channel->parent, &clock->shares_parent_timer,
                        sizeof clock->shares_parent_timer);
    }
    if (clock->shares_parent_timer) {
        clock->map = parent.map;
        clock->own_bound_ns = parent.bound_ns;
        return (struct cb_drift_residual){0};
    }
    int64_t offset_ns = (parent.apparent_delay_ns - own.apparent_delay_ns) / 2;
    int64_t delay_ns = (parent.apparent_delay_ns + own.apparent_delay_ns) / 2;
    struct cb_drift_residual residual = cb_drift_update(&clock->drift, own.middle_ns, offset_ns, delay_ns);
    clock->map = cb_clock_map_chain(&clock->drift.map, &parent.map);
    clock->own_bound_ns = parent.bound_ns + clock->drift.min_delay_ns;
    return residual;
}

/* The parent's side of synchronise_with_parent(). */
static void synchronise_children(struct cb_clock *clock)
{
    const struct cb_channel *channel = clock->channel;
    for (int i = 0; i < channel->child_count; i++) {
        struct parent_report report = {.map = clock->map, .bound_ns = clock->own_bound_ns};
        if (!clock->child_shares_timer[i])
            report.apparent_delay_ns = exchange(clock, channel->children[i], true).apparent_delay_ns;
        cb_channel_send(channel, channel->children[i], &report, sizeof report);
        if (!clock->synchronised && i >= channel->remote_child_count)
            cb_channel_recv(channel, channel->children[i], &clock->child_shares_timer[i],
                            sizeof clock->child_shares_timer[i]);
    }
}

/* Sets the time of the next synchronisation, given when this one began. */
static void schedule_next(struct cb_clock *clock, int64_t began_ns, bool restarted)
{
    int64_t now_ns = cb_timer_ns(clock->timer);
    if (restarted) {
        clock->steady_since_ns = now_ns;
        clock->cost_ns = INT64_MAX;
    }
    clock->cost_ns = cb_min(clock->cost_ns, now_ns - began_ns);
    clock->period_ns =
        cb_clamp((now_ns - clock->steady_since_ns) / PERIODS_PER_SPAN, MIN_PERIOD_NS, MAX_PERIOD_NS);
    clock->period_ns = cb_max(clock->period_ns, MIN_PERIOD_IN_COSTS * clock->cost_ns);
    clock->due_ns = now_ns + clock->period_ns;
}

void cb_clock_resynchronise(struct cb_clock *clock)
{
    bool root = cb_channel_is_root(clock->channel);
    int64_t began_ns = cb_timer_ns(clock->timer);
    struct cb_drift_residual residual = {0};
    if (!root)
        residual = synchronise_with_parent(clock);
    synchronise_children(clock);

    enum { ERROR, RESTARTED, DRIFTS, BOUND };
    int64_t maxima[] = {
        [ERROR] = llabs(residual.error_ns),
        [RESTARTED] = residual.restarted,
        [DRIFTS] = !root && !clock->shares_parent_timer,
        [BOUND] = clock->own_bound_ns,
    };
    cb_channel_reduce(clock->channel, maxima, CB_LENGTH(maxima), 0);
    clock->error_ns = maxima[ERROR];
    clock->drifts = maxima[DRIFTS];
    clock->bound_ns = maxima[BOUND];
    schedule_next(clock, began_ns, !clock->synchronised || maxima[RESTARTED]);
    clock->synchronised = true;
}

static void keep_mpi_progressing(void *clock, int64_t left_ns)
{
    (void)left_ns;
    cb_channel_progress(((const struct cb_clock *)clock)->channel);
}

void cb_clock_synchronise(struct cb_clock *clock)
{
    if (clock->synchronised)
        return;
    /* Open the connections, and let all members arrive, before the first offset is measured. */
    cb_channel_max(clock->channel, 0);
    cb_clock_resynchronise(clock);
    bool drifts = clock->drifts;
    cb_channel_broadcast(clock->channel, &drifts, sizeof drifts);
    for (int offsets = 1; drifts && offsets < INITIAL_OFFSETS; offsets++) {
        /* The root spins between offsets. A core that has slept answers more slowly, which would make the two
         * directions unequal and bias the offset. */
        if (cb_channel_is_root(clock->channel))
            cb_timer_spin_until(clock->timer, cb_timer_ns(clock->timer) + MIN_PERIOD_NS, keep_mpi_progressing,
                                clock);
        cb_clock_resynchronise(clock);
    }
}

bool cb_clock_is_stale(const struct cb_clock *clock)
{
    return clock->drifts && cb_timer_ns(clock->timer) >= clock->due_ns;
}

int64_t cb_clock_max_burst_ns(const struct cb_clock *clock)
{
    /* A burst that begins just before a synchronisation is due then delays it by half a period at most. */
    return clock->drifts ? clock->period_ns / 2 : INT64_MAX;
}

#include "common/clock/clock.h"

#include <stdlib.h>

enum { EXCHANGES = 16, FIRST_OFFSETS = 8 };

/* A line through noisy offsets may be carried only a little beyond them. So the next is taken after a
 * fraction of the time that they span, within these bounds. */
#define SHORTEST_INTERVAL_NS (3 * CB_MS)
#define LONGEST_INTERVAL_NS (100 * CB_MS)
enum { SPANS_AN_INTERVAL = 4, COSTS_AN_INTERVAL = 8 };

/* What one side saw of an exchange of messages, each carrying the time at which it left. */
struct reading {
    int64_t gap_ns; /* arrival on this timer less departure on the other: the delay plus the offset */
    int64_t middle_ns;
};

/* Both sides run the same code, so that the two directions cost the same. */
static struct reading exchange(const struct cb_clock *clock, int peer, bool opens)
{
    int64_t now = cb_timer_ns(clock->timer), first = now, theirs;
    struct reading reading = {.gap_ns = INT64_MAX};
    for (int turn = 0; turn < EXCHANGES; turn++) {
        if (opens || turn > 0)
            cb_channel_send(clock->channel, peer, &now, sizeof now);
        cb_channel_recv(clock->channel, peer, &theirs, sizeof theirs);
        now = cb_timer_ns(clock->timer);
        reading.gap_ns = cb_min(reading.gap_ns, now - theirs);
        if (turn == 0)
            first = now;
    }
    if (!opens)
        cb_channel_send(clock->channel, peer, &now, sizeof now);
    reading.middle_ns = first + (now - first) / 2;
    return reading;
}

struct parents_view {
    struct cb_clock_map map;
    int64_t gap_ns, bound_ns;
};

static struct cb_drift_surprise follow_parent(struct cb_clock *clock)
{
    const struct cb_channel *channel = clock->channel;
    struct parents_view parent;
    struct reading own = {0};
    if (!clock->shares_parents)
        own = exchange(clock, channel->parent, false);
    cb_channel_recv(channel, channel->parent, &parent, sizeof parent);

    if (!clock->synchronised && channel->parent_is_local) {
        /* On one timer no message arrives before it left. Containers and MPI_Wtime can give a node several.
         */
        clock->shares_parents = own.gap_ns >= 0 && parent.gap_ns >= 0;
        cb_channel_send(channel, channel->parent, &clock->shares_parents, sizeof clock->shares_parents);
    }
    if (clock->shares_parents) {
        clock->map = parent.map;
        clock->own_bound_ns = parent.bound_ns;
        return (struct cb_drift_surprise){0};
    }
    struct cb_drift_surprise surprise = cb_drift_update(
        &clock->drift, own.middle_ns, (parent.gap_ns - own.gap_ns) / 2, (parent.gap_ns + own.gap_ns) / 2);
    clock->map = cb_clock_map_chain(&clock->drift.map, &parent.map);
    clock->own_bound_ns = parent.bound_ns + clock->drift.min_delay_ns;
    return surprise;
}

static void lead_children(struct cb_clock *clock)
{
    const struct cb_channel *channel = clock->channel;
    for (int i = 0; i < channel->child_count; i++) {
        struct parents_view view = {.map = clock->map, .bound_ns = clock->own_bound_ns};
        if (!clock->child_shares[i])
            view.gap_ns = exchange(clock, channel->children[i], true).gap_ns;
        cb_channel_send(channel, channel->children[i], &view, sizeof view);
        if (!clock->synchronised && i >= channel->remote_child_count)
            cb_channel_recv(channel, channel->children[i], &clock->child_shares[i],
                            sizeof clock->child_shares[i]);
    }
}

void cb_clock_resynchronise(struct cb_clock *clock)
{
    bool root = cb_channel_is_root(clock->channel);
    int64_t began_ns = cb_timer_ns(clock->timer);
    struct cb_drift_surprise surprise = {0};
    if (!root)
        surprise = follow_parent(clock);
    lead_children(clock);

    int64_t worst[] = {llabs(surprise.error_ns), surprise.surprising, !root && !clock->shares_parents,
                       clock->own_bound_ns};
    cb_channel_reduce(clock->channel, worst, CB_LENGTH(worst), 0);
    clock->error_ns = worst[0];
    int64_t now = cb_timer_ns(clock->timer);
    if (!clock->synchronised || worst[1]) {
        clock->steady_since_ns = now;
        clock->cost_ns = now - began_ns;
    }
    clock->synchronised = true;
    clock->cost_ns = cb_min(clock->cost_ns, now - began_ns);
    clock->interval_ns = cb_clamp((now - clock->steady_since_ns) / SPANS_AN_INTERVAL, SHORTEST_INTERVAL_NS,
                                  LONGEST_INTERVAL_NS);
    /* A large job, or a crowded one, must still get to measure. */
    clock->interval_ns = cb_max(clock->interval_ns, COSTS_AN_INTERVAL * clock->cost_ns);
    clock->due_ns = now + clock->interval_ns;
    clock->drifts = worst[2];
    clock->bound_ns = worst[3];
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
    /* Open the connections, and let everyone arrive, before the first offset is taken. */
    cb_channel_max(clock->channel, 0);
    cb_clock_resynchronise(clock);
    bool drifts = clock->drifts;
    cb_channel_broadcast(clock->channel, &drifts, sizeof drifts);
    for (int taken = 1; drifts && taken < FIRST_OFFSETS; taken++) {
        /* Awake if it can be: a core that has slept answers more slowly, and that would tilt the offset. */
        int64_t until_ns = cb_timer_ns(clock->timer) + SHORTEST_INTERVAL_NS;
        if (cb_channel_is_root(clock->channel))
            cb_timer_spin_until(clock->timer, until_ns, keep_mpi_progressing, clock);
        cb_clock_resynchronise(clock);
    }
}

bool cb_clock_is_stale(const struct cb_clock *clock)
{
    return clock->drifts && cb_timer_ns(clock->timer) >= clock->due_ns;
}

int64_t cb_clock_patience_ns(const struct cb_clock *clock)
{
    return clock->drifts ? clock->interval_ns / 2 : INT64_MAX;
}

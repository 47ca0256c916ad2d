#include "common/clock/clock.h"

#include <stdlib.h>

enum { EXCHANGES = 16 };

/* The first rate comes from offsets this far apart. From there the interval doubles as long as nothing
 * surprises. */
#define FIRST_INTERVAL_NS (8 * CB_MS)
#define LONGEST_INTERVAL_NS (256 * CB_MS)

/* What one side saw of a burst of messages, each carrying the time at which it left. */
struct burst {
    int64_t gap_ns; /* arrival on this timer less departure on the other: the delay plus the offset */
    int64_t middle_ns;
};

/* Both sides run the same code, so that the two directions cost the same. */
static struct burst exchange(const struct cb_clock *clock, int peer, bool opens)
{
    /* Always the polling kind of message: a slow blocking receive on one rank must delay only the agreement
     * on a start, which allows for it, and not tilt the offset, where it would go unseen. */
    struct cb_link link = *clock->link;
    link.yields = true;
    int64_t now = cb_timer_ns(clock->timer), first = now, theirs;
    struct burst burst = {.gap_ns = INT64_MAX};
    for (int turn = !opens; turn < 2 * EXCHANGES + !opens; turn++) {
        if (turn % 2 == 0) {
            cb_link_send(&link, peer, &now, sizeof now);
            continue;
        }
        cb_link_recv(&link, peer, &theirs, sizeof theirs);
        now = cb_timer_ns(clock->timer);
        burst.gap_ns = cb_min(burst.gap_ns, now - theirs);
        if (turn == 1)
            first = now;
    }
    burst.middle_ns = first + (now - first) / 2;
    return burst;
}

struct parents_view {
    struct cb_clock_map map;
    int64_t gap_ns;
};

static struct cb_drift_news follow_parent(struct cb_clock *clock)
{
    const struct cb_link *link = clock->link;
    struct parents_view parent;
    struct burst own = {0};
    if (!clock->shares_parents)
        own = exchange(clock, link->parent, false);
    cb_link_recv(link, link->parent, &parent, sizeof parent);

    if (!clock->synchronised && link->parent_is_local) {
        /* On one timer no message arrives before it left. Containers and MPI_Wtime can give a node several.
         */
        clock->shares_parents = own.gap_ns >= 0 && parent.gap_ns >= 0;
        cb_link_send(link, link->parent, &clock->shares_parents, sizeof clock->shares_parents);
    }
    if (clock->shares_parents) {
        clock->map = parent.map;
        return (struct cb_drift_news){0};
    }
    struct cb_drift_news news = cb_drift_update(
        &clock->drift, own.middle_ns, (parent.gap_ns - own.gap_ns) / 2, (parent.gap_ns + own.gap_ns) / 2);
    clock->map = cb_clock_map_chain(&clock->drift.map, &parent.map);
    return news;
}

static void lead_children(struct cb_clock *clock)
{
    const struct cb_link *link = clock->link;
    for (int i = 0; i < link->child_count; i++) {
        struct parents_view view = {.map = clock->map};
        if (!clock->child_shares[i])
            view.gap_ns = exchange(clock, link->children[i], true).gap_ns;
        cb_link_send(link, link->children[i], &view, sizeof view);
        if (!clock->synchronised && i >= link->remote_child_count)
            cb_link_recv(link, link->children[i], &clock->child_shares[i], sizeof clock->child_shares[i]);
    }
}

void cb_clock_resynchronise(struct cb_clock *clock)
{
    bool root = cb_link_is_root(clock->link);
    struct cb_drift_news news = {0};
    if (!root)
        news = follow_parent(clock);
    lead_children(clock);
    clock->synchronised = true;

    int64_t worst[] = {llabs(news.error_ns), news.surprising, !root && !clock->shares_parents};
    cb_link_reduce(clock->link, worst, CB_LENGTH(worst), 0);
    clock->error_ns = worst[0];
    clock->interval_ns =
        cb_clamp(worst[1] ? 0 : 2 * clock->interval_ns, FIRST_INTERVAL_NS, LONGEST_INTERVAL_NS);
    clock->due_ns = cb_timer_ns(clock->timer) + clock->interval_ns;
    clock->drifts = worst[2];
}

void cb_clock_synchronise(struct cb_clock *clock)
{
    if (clock->synchronised)
        return;
    /* Open the connections, and let everyone arrive, before the first offset is taken. */
    cb_link_max(clock->link, 0);
    cb_clock_resynchronise(clock);
    cb_link_share(clock->link, &clock->drifts, sizeof clock->drifts);
    if (!clock->drifts)
        return;
    if (cb_link_is_root(clock->link))
        cb_sleep(FIRST_INTERVAL_NS);
    cb_clock_resynchronise(clock);
    /* That was the drift of an unknown rate, not an error of the clock now in use. */
    clock->error_ns = -1;
}

bool cb_clock_is_stale(const struct cb_clock *clock)
{
    return clock->drifts && (clock->error_ns < 0 || cb_timer_ns(clock->timer) >= clock->due_ns);
}

int64_t cb_clock_patience_ns(const struct cb_clock *clock)
{
    return clock->drifts ? clock->interval_ns / 2 : INT64_MAX;
}

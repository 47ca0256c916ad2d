#include "suite/check/load.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/ranks/preemption.h"

#include <math.h>

#define PAIRING_S 0.125
#define STEP_NS (10 * CB_MS)
enum { FEWEST_PAIRINGS = 8, MESSAGE_BYTES = 256 << 10, MOST_IN_FLIGHT = 32, PINGS = 16 };

struct load {
    struct cb_transfer *transfer;
    const struct cb_placement *placement;
    struct cb_channel node;
    const struct cb_by_node *by_node;
    int64_t pairing_ns;
    int window;
    int64_t latencies[CB_LOAD_BINS];
};

/* Every other pairing crosses the middle of the host list, and the rest are at random. */
static void order_nodes(int *order, int nodes, int64_t pairing)
{
    int half = nodes / 2;
    if (pairing % 2)
        cb_shuffle(order, nodes, (uint64_t)pairing);
    for (int i = 0; i < nodes && pairing % 2 == 0; i++)
        order[i] = i < half ? i : half + (int)((i + pairing / 2) % (nodes - half));
}

/* The ranks stand in a line, node by node, and the first half meets the second. -1 is a rest. */
static int partner_in(const struct load *load, int64_t pairing)
{
    const struct cb_placement *placement = load->placement;
    int *order = cb_alloc(placement->nodes, sizeof *order), own_node = placement->node_of[placement->rank];
    int ranks = placement->ranks, half = ranks / 2, place = 0, at = 0;
    order_nodes(order, placement->nodes, pairing);
    while (cb_node_rank(load->by_node, own_node, place) != placement->rank)
        place++;
    for (int i = 0; order[i] != own_node; i++)
        place += cb_node_size(load->by_node, order[i]);
    int other = place < half ? place + half : place - half;
    for (; other >= cb_node_size(load->by_node, order[at]); at++)
        other -= cb_node_size(load->by_node, order[at]);
    int partner =
        place == 2 * half || order[at] == own_node ? -1 : cb_node_rank(load->by_node, order[at], other);
    free(order);
    return partner;
}

/* Returns when the first came back. That one follows the stream's last byte both ways, so it is no latency.
 */
static int64_t ping(struct load *load, int peer, bool leads)
{
    struct cb_transfer *transfer = load->transfer;
    const struct cb_burst *burst = &transfer->burst;
    cb_transfer_begin(transfer, &cb_ping_pong, peer, leads, (struct cb_point){8, .window = 1}, false);
    cb_transfer_run(transfer, 1 + PINGS, false);
    for (int i = 1; i <= PINGS && leads; i++)
        load->latencies[cb_load_bin((double)(burst->exit_ns[i] - burst->entry_ns[i]) / 2 / CB_US)]++;
    cb_transfer_end(transfer);
    return burst->exit_ns[0];
}

enum { WRONG_BYTES = 1, KB_PER_S, TOTALS }; /* after the most time lost; these are summed */

/* Streams both ways in steps, with a few pings between. The first window is checked, off the clock.
 * The leader's rate counts for both ends: each alone would time its own sends' buffering. */
static void exchange(struct load *load, int peer, int64_t totals[TOTALS])
{
    struct cb_transfer *transfer = load->transfer;
    bool leads = load->placement->rank < peer;
    struct cb_preemption preemption = {0};
    cb_preemption_begin(&preemption);
    struct step {
        int64_t window, rounds; /* no rounds: the end */
    } step = {1, 1};
    int64_t bytes = 0, ns = 0, began_ns = cb_timer_ns(&transfer->job->timer);
    for (int steps = 0; step.rounds > 0; steps++) {
        bool checks = steps == 0 && !CB_SIMULATED;
        cb_transfer_begin(transfer, &cb_streams, peer, leads,
                          (struct cb_point){MESSAGE_BYTES, .window = (int)step.window}, checks);
        int64_t step_ns = cb_timer_ns(&transfer->job->timer), messages = step.window * step.rounds;
        cb_transfer_run(transfer, step.rounds, checks);
        totals[WRONG_BYTES] += cb_transfer_end(transfer);
        step_ns = ping(load, peer, leads) - step_ns;
        bytes += steps > 0 ? messages * MESSAGE_BYTES : 0;
        ns += steps > 0 ? step_ns : 0;

        messages = cb_clamp(messages * STEP_NS / cb_max(step_ns, 1), 2, 8 * messages);
        step.window = cb_min(messages, load->window);
        step.rounds = steps > 0 && cb_timer_ns(&transfer->job->timer) - began_ns >= load->pairing_ns
                          ? 0
                          : messages / step.window;
        cb_channel_broadcast(&transfer->team.all, &step, sizeof step);
    }
    int64_t spent_ns = cb_max(cb_timer_ns(&transfer->job->timer) - began_ns, 1);
    totals[0] = cb_channel_max(&transfer->team.all, 100 * cb_preemption_lost_ns(&preemption) / spent_ns);
    totals[KB_PER_S] = cb_max(llround(1e6 * (double)bytes / (double)cb_max(ns, 1)), 1);
    cb_channel_broadcast(&transfer->team.all, &totals[KB_PER_S], sizeof *totals);
}

struct moment {
    struct cb_load_tally *tally;
    double at_s;
};

static void take_report(const void *report, void *context)
{
    const struct moment *moment = context;
    cb_load_tally_add(moment->tally, report, moment->at_s);
}

static void run_pairing(struct load *load, int64_t pairing, struct moment moment)
{
    int64_t totals[TOTALS] = {0};
    int peer = partner_in(load, pairing);
    load->transfer->seed = pairing;
    if (peer >= 0)
        exchange(load, peer, totals);
    cb_channel_reduce(&load->node, totals, 1, TOTALS - 1);
    struct cb_load_report report = {load->placement->node_of[load->placement->rank], load->node.count,
                                    (double)totals[KB_PER_S] / 1e3, (int)totals[0], totals[WRONG_BYTES]};
    cb_channel_gather(&load->transfer->job->world, cb_channel_is_root(&load->node) ? &report : NULL,
                      sizeof report, take_report, &moment);
}

void cb_load_run(struct cb_transfer *transfer, const struct cb_by_node *by_node, double seconds,
                 struct cb_load_tally *tally, cb_item_visitor *visit, void *context)
{
    const struct cb_channel *world = &transfer->job->world;
    struct load load = {transfer, &transfer->job->placement, .by_node = by_node,
                        .pairing_ns = llround(fmin(PAIRING_S, seconds / FEWEST_PAIRINGS) * CB_SECOND)};
    struct cb_node_growths own = {.node = load.placement->node_of[world->rank]};
    cb_channel_init(&load.node, world->comm, by_node->ranks + by_node->first[own.node],
                    cb_node_size(by_node, own.node), load.placement->node_of);
    load.window = (int)cb_max(MOST_IN_FLIGHT / load.node.count, 2);
    struct cb_watch watch = {0};
    if (cb_channel_is_root(&load.node))
        cb_watch_choose_all(&watch);
    cb_watch_begin(&watch);

    int64_t began_ns = cb_timer_ns(&transfer->job->timer);
    for (int64_t pairing = 0;; pairing++) {
        double at_s = (double)(cb_timer_ns(&transfer->job->timer) - began_ns) / CB_SECOND;
        cb_channel_broadcast(world, &at_s, sizeof at_s);
        if (at_s >= seconds)
            break;
        cb_watchdog_doing("running the load, %.0f s after it began", at_s);
        run_pairing(&load, pairing, (struct moment){tally, at_s});
        if (tally)
            tally->pairings++;
    }
    cb_watch_end(&watch, &own.growths);
    cb_channel_gather(world, cb_channel_is_root(&load.node) ? &own : NULL, sizeof own, visit, context);
    cb_channel_reduce(world, load.latencies, 0, CB_LOAD_BINS);
    for (int bin = 0; tally && bin < CB_LOAD_BINS; bin++)
        tally->latencies[bin] = load.latencies[bin];
    free(watch.ports);
}

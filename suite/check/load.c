#include "suite/check/load.h"

#include "common/ranks/preemption.h"

#include <math.h>

/* Smaller messages than in the sweep, and a limit for the whole node, keep a step short and memory small with
 * many ranks. */
enum { MESSAGE_BYTES = 256 << 10, MAX_IN_FLIGHT = 32, PINGS = 16 };

/* What a node adds up. The first is a maximum, and the others are sums. */
enum { LOST_PCT, WRONG_BYTES, KB_PER_S, TOTALS };

/* Returns when the first ping came back. That one follows the stream's last byte both ways, so it ends the
 * step and is no latency. */
static int64_t ping(const struct cb_traffic *traffic, bool leads, struct cb_load_report *report)
{
    const struct cb_burst *burst = &traffic->transfer->burst;
    cb_transfer_begin(traffic->transfer, &cb_check_ping_pong, traffic->peer, leads,
                      (struct cb_point){8, .window = 1}, false);
    cb_transfer_run(traffic->transfer, 1 + PINGS, false);
    for (int i = 1; i <= PINGS && leads && report->latency_count < CB_LOAD_LATENCIES; i++)
        report->latencies_us[report->latency_count++] =
            (float)(burst->exit_ns[i] - burst->entry_ns[i]) / 2 / CB_US;
    cb_transfer_end(traffic->transfer);
    return burst->exit_ns[0];
}

/* Streams in steps of half a trial, with a few pings between. The first step is one message, which is
 * validated and not timed. The leader's rate counts for both ends, since each alone would time the buffering
 * of its own sends. */
static void exchange(const struct cb_traffic *traffic, bool leads, int max_window, int64_t pairing_ns,
                     int64_t totals[TOTALS], struct cb_load_report *report)
{
    struct cb_transfer *transfer = traffic->transfer;
    const struct cb_timer *timer = &transfer->job->timer;
    struct cb_preemption preemption = {0};
    cb_preemption_begin(&preemption);
    struct step {
        int64_t window, iterations; /* no iterations means the end */
    } step = {1, 1};
    int64_t bytes = 0, ns = 0, began_ns = cb_timer_ns(timer);
    for (bool first = true; step.iterations > 0; first = false) {
        cb_transfer_begin(transfer, &cb_check_streams, traffic->peer, leads,
                          (struct cb_point){MESSAGE_BYTES, .window = (int)step.window}, first);
        int64_t step_ns = cb_timer_ns(timer), messages = step.window * step.iterations;
        cb_transfer_run(transfer, step.iterations, first);
        totals[WRONG_BYTES] += cb_transfer_end(transfer);
        step_ns = ping(traffic, leads, report) - step_ns;
        bytes += first ? 0 : messages * MESSAGE_BYTES;
        ns += first ? 0 : step_ns;

        /* A step grows at most eightfold, in case buffers made the last one look fast. */
        messages = cb_clamp(messages * traffic->trial_ns / 2 / cb_max(step_ns, 1), 2, 8 * messages);
        step.window = cb_min(messages, max_window);
        step.iterations = !first && cb_timer_ns(timer) - began_ns >= pairing_ns ? 0 : messages / step.window;
        cb_channel_broadcast(&transfer->team.all, &step, sizeof step);
    }
    int64_t spent_ns = cb_max(cb_timer_ns(timer) - began_ns, 1);
    totals[LOST_PCT] =
        cb_channel_max(&transfer->team.all, 100 * cb_preemption_lost_ns(&preemption) / spent_ns);
    totals[KB_PER_S] = cb_max(llround(1e6 * (double)bytes / (double)cb_max(ns, 1)), 1);
    cb_channel_broadcast(&transfer->team.all, &totals[KB_PER_S], sizeof *totals);
}

void cb_load_run(struct cb_traffic *traffic, const struct cb_by_node *by_node, int partner_node,
                 double seconds, struct cb_load_report *report)
{
    const struct cb_job *job = traffic->transfer->job;
    int node = job->placement.node_of[job->world.rank], place = 0;
    int pairs = (int)cb_min(cb_node_size(by_node, node), cb_node_size(by_node, partner_node));
    while (cb_node_rank(by_node, node, place) != job->world.rank)
        place++;
    if (place >= pairs)
        return;
    int64_t totals[TOTALS] = {0};
    traffic->peer = cb_node_rank(by_node, partner_node, place);
    exchange(traffic, node < partner_node, (int)cb_max(MAX_IN_FLIGHT / pairs, 2),
             llround(seconds * CB_SECOND), totals, report);
    struct cb_channel ranks;
    cb_channel_init(&ranks, job->world.comm, by_node->ranks + by_node->first[node], pairs,
                    job->placement.node_of);
    cb_channel_reduce(&ranks, totals, 1, TOTALS - 1);
    report->mb_per_s = (double)totals[KB_PER_S] / 1e3;
    report->lost_pct = (int)totals[LOST_PCT];
    report->wrong_bytes = totals[WRONG_BYTES];
}

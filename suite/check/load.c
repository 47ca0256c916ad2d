#include "suite/check/load.h"

#include "common/measure/generator.h"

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

/* One rank's part in a pairing. */
struct exchange {
    const struct cb_traffic *traffic;
    bool leads;
    int64_t wrong_bytes;
    struct cb_load_report *report;
};

/* Streams, and then pings a few times. The first step, which is not timed, is validated. */
static int64_t send_step(void *context, struct cb_step step)
{
    struct exchange *exchange = context;
    struct cb_transfer *transfer = exchange->traffic->transfer;
    cb_transfer_begin(transfer, &cb_check_streams, exchange->traffic->peer, exchange->leads,
                      (struct cb_point){MESSAGE_BYTES, .window = (int)step.window}, !step.counts);
    int64_t began_ns = cb_timer_ns(&transfer->job->timer);
    cb_transfer_run(transfer, step.iterations, !step.counts);
    exchange->wrong_bytes += cb_transfer_end(transfer);
    return ping(exchange->traffic, exchange->leads, exchange->report) - began_ns;
}

/* Streams in steps of half a trial. The leader's rate counts for both ends, since each alone would time the
 * buffering of its own sends. */
static void stream(struct exchange exchange, int max_window, int64_t pairing_ns, int64_t totals[TOTALS])
{
    const struct cb_transfer *transfer = exchange.traffic->transfer;
    const struct cb_channel *pair = &transfer->team.all;
    struct cb_generated sent = cb_generate(&(struct cb_generator){.ranks = pair,
                                                                  .timer = &transfer->job->timer,
                                                                  .max_window = max_window,
                                                                  .step_ns = exchange.traffic->trial_ns / 2,
                                                                  .duration_ns = pairing_ns,
                                                                  .send = send_step,
                                                                  .context = &exchange});
    totals[WRONG_BYTES] = exchange.wrong_bytes;
    totals[LOST_PCT] = cb_channel_max(pair, 100 * sent.lost_ns / sent.spent_ns);
    totals[KB_PER_S] =
        cb_max(llround(1e6 * (double)sent.messages * MESSAGE_BYTES / (double)cb_max(sent.ns, 1)), 1);
    cb_channel_broadcast(pair, &totals[KB_PER_S], sizeof *totals);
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
    stream((struct exchange){traffic, .leads = node < partner_node, .report = report},
           (int)cb_max(MAX_IN_FLIGHT / pairs, 2), llround(seconds * CB_SECOND), totals);
    struct cb_channel ranks;
    cb_channel_init(&ranks, job->world.comm, by_node->ranks + by_node->first[node], pairs,
                    job->placement.node_of);
    cb_channel_reduce(&ranks, totals, 1, TOTALS - 1);
    report->mb_per_s = (double)totals[KB_PER_S] / 1e3;
    report->lost_pct = (int)totals[LOST_PCT];
    report->wrong_bytes = totals[WRONG_BYTES];
}

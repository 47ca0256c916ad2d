#include "suite/check/traffic.h"

#include "common/messages.h"
#include "common/stats/median.h"
#include "common/stats/stopping_rule.h"
#include "suite/check/pace.h"

#include <math.h>

/* A latency is the median of a burst of pings. Bursts are short, so that some escape any disturbance. */
enum { PING_BYTES = 8, PINGS = 15, MAX_BURSTS = 32 };

static int64_t awaited_bytes;

int64_t cb_traffic_awaited_bytes(void)
{
    return awaited_bytes;
}

static void wait_for(const struct cb_call *call, int count)
{
    awaited_bytes = call->count;
    if (call->layer)
        cb_layer_wait(call->layer);
    for (int i = 0; i < count && !call->layer; i++)
        cb_channel_wait(&call->requests[i]);
}

static void ping_pong(const struct cb_call *call)
{
    for (int leg = 0; leg < 2; leg++) {
        (call->leads == (leg == 0) ? cb_post_sends : cb_post_receives)(call, call->requests);
        wait_for(call, 1);
    }
}

static void stream(const struct cb_call *call)
{
    (call->leads ? cb_post_sends : cb_post_receives)(call, call->requests);
    wait_for(call, call->window);
    /* An empty reply, so that the leader's time covers the arrival of what it sent. */
    if (call->layer)
        cb_acknowledge(call);
    else if (call->leads)
        MPI_Irecv(NULL, 0, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm, call->requests);
    else
        MPI_Isend(NULL, 0, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm, call->requests);
    wait_for(call, 1);
}

static void streams(const struct cb_call *call)
{
    cb_post_receives(call, call->requests);
    cb_post_sends(call, call->requests + call->window);
    wait_for(call, 2 * call->window);
}

const struct cb_operation cb_check_ping_pong = {
    .ranks.grouping = CB_PAIRED, .shape = cb_both_ways, .origin = cb_from_peer, .call = ping_pong};
const struct cb_operation cb_check_stream = {
    .ranks.grouping = CB_PAIRED, .shape = cb_one_way, .origin = cb_from_peer, .call = stream};
const struct cb_operation cb_check_streams = {
    .ranks.grouping = CB_PAIRED, .shape = cb_both_ways, .origin = cb_from_peer, .call = streams};

static void begin(const struct cb_traffic *traffic, const struct cb_operation *operation, bool leads,
                  int64_t bytes, int window)
{
    cb_transfer_begin(traffic->transfer, operation, traffic->peer, leads,
                      (struct cb_point){bytes, .window = window}, true);
}

static void end(struct cb_traffic *traffic)
{
    traffic->wrong_bytes += cb_transfer_end(traffic->transfer);
    traffic->transfer->seed++;
}

void cb_traffic_validate(struct cb_traffic *traffic, bool leads)
{
    /* Inline, within one Ethernet frame, within one jumbo frame, and by rendezvous. The streams validate the
     * largest. */
    static const int sizes[] = {29, 1021, 8191, 131071};
    for (int i = 0; i < CB_LENGTH(sizes); i++) {
        begin(traffic, &cb_check_ping_pong, leads, sizes[i], 1);
        cb_transfer_run(traffic->transfer, 1, true);
        end(traffic);
    }
}

/* The smallest median of several bursts: a disturbance spoils some bursts, but a slow link slows them all. */
double cb_traffic_latency_us(struct cb_traffic *traffic, bool leads)
{
    struct cb_transfer *transfer = traffic->transfer;
    const struct cb_stopping_rule rule = {.iterations = (int64_t)MAX_BURSTS * PINGS,
                                          .budget_ns = traffic->trial_ns};
    struct cb_progress progress = {.next_iterations = PINGS};
    double best_ns = INFINITY;
    begin(traffic, &cb_check_ping_pong, leads, PING_BYTES, 1);
    int64_t began_ns = cb_timer_ns(&transfer->job->timer);
    for (enum cb_stop stop = CB_GOING_ON; !stop;) {
        cb_transfer_run(transfer, PINGS, false);
        double ns[PINGS];
        for (int i = 0; i < PINGS; i++)
            ns[i] = (double)(transfer->burst.exit_ns[i] - transfer->burst.entry_ns[i]);
        best_ns = fmin(best_ns, cb_median(ns, PINGS));
        progress.iterations += PINGS;
        progress.elapsed_ns = cb_timer_ns(&transfer->job->timer) - began_ns;
        stop = cb_stopping_rule_check(&rule, progress);
        cb_channel_broadcast(&transfer->team.all, &stop, sizeof stop);
    }
    end(traffic);
    return fmax(best_ns, 1) / 2 / CB_US;
}

/* One clock times several pairs, from before the first starts until the last has finished. Adding up the
 * pairs' own rates would count a shared link twice wherever they take turns. */
static int64_t time_trial(struct cb_transfer *transfer, const struct cb_channel *pairs, int64_t iterations,
                          bool validate)
{
    if (pairs->count == 2) {
        int64_t first_ns = cb_transfer_run(transfer, validate, true);
        return first_ns + cb_transfer_run(transfer, iterations - validate, false);
    }
    int64_t nothing = 0;
    cb_channel_reduce(pairs, &nothing, 1, 0);
    int64_t start_ns = cb_timer_ns(&transfer->job->timer);
    cb_channel_broadcast(pairs, &nothing, sizeof nothing);
    cb_transfer_run(transfer, iterations, false);
    cb_channel_reduce(pairs, &nothing, 1, 0);
    return cb_timer_ns(&transfer->job->timer) - start_ns;
}

static double best_mb_per_s(struct cb_traffic *traffic, const struct cb_channel *pairs,
                            const struct cb_operation *operation, bool leads, int max_window, bool validate)
{
    struct cb_pace pace = cb_pace_begin(traffic->trial_ns);
    for (;;) {
        cb_channel_broadcast(pairs, &pace.messages, sizeof pace.messages);
        if (pace.messages == 0)
            return cb_pace_mb_per_s(&pace, CB_CHECK_MESSAGE_BYTES);
        int window = (int)cb_min(pace.messages, max_window);
        pace.messages -= pace.messages % window;
        traffic->bytes += pace.messages * CB_CHECK_MESSAGE_BYTES;
        begin(traffic, operation, leads, CB_CHECK_MESSAGE_BYTES, window);
        int64_t ns = time_trial(traffic->transfer, pairs, pace.messages / window, validate);
        end(traffic);
        if (cb_channel_is_root(pairs))
            cb_pace_note(&pace, ns);
    }
}

double cb_traffic_mb_per_s(struct cb_traffic *traffic, bool leads)
{
    const struct cb_job *job = traffic->transfer->job;
    int own = job->world.rank, members[] = {leads ? own : traffic->peer, leads ? traffic->peer : own};
    struct cb_channel pair;
    cb_channel_init(&pair, job->world.comm, members, 2, NULL);
    return best_mb_per_s(traffic, &pair, &cb_check_stream, leads, CB_CHECK_WINDOW, true);
}

double cb_traffic_shared_mb_per_s(struct cb_traffic *traffic, const struct cb_channel *pairs,
                                  const struct cb_operation *operation, bool leads, int window)
{
    return best_mb_per_s(traffic, pairs, operation, leads, window, false);
}

#include "suite/check/traffic.h"

#include "suite/check/pace.h"

enum { PING_BYTES = 8, PINGS = CB_SIMULATED ? 3 : 15, BURSTS = CB_SIMULATED ? 1 : 32 };

/* The simulator does not corrupt, so a little checking is enough to exercise the code. */
enum { MOST_CHECKED_BYTES = CB_SIMULATED ? 64 : CB_CHECK_MESSAGE_BYTES };

#define TRIAL_NS (20 * CB_MS)

static void begin(const struct cb_traffic *traffic, const struct cb_operation *operation, bool leads,
                  int64_t bytes, int window)
{
    cb_transfer_begin(traffic->transfer, operation, traffic->peer, leads,
                      (struct cb_point){bytes, .window = window}, bytes <= MOST_CHECKED_BYTES);
}

static void end(struct cb_traffic *traffic)
{
    traffic->wrong_bytes += cb_transfer_end(traffic->transfer);
    traffic->transfer->seed++;
}

void cb_traffic_verify(struct cb_traffic *traffic, bool leads)
{
    /* Inline, eager and in fragments. The streams check the largest messages. */
    static const int sizes[] = {29, 1021, 8191, 131071};
    for (int i = 0; i < CB_LENGTH(sizes) && sizes[i] <= MOST_CHECKED_BYTES; i++) {
        begin(traffic, &cb_ping_pong, leads, sizes[i], 1);
        cb_transfer_run(traffic->transfer, 1, true);
        end(traffic);
    }
}

/* The least median of several bursts: a disturbance spoils some, but a slow link slows them all. */
double cb_traffic_latency_us(struct cb_traffic *traffic, bool leads)
{
    struct cb_transfer *transfer = traffic->transfer;
    begin(traffic, &cb_ping_pong, leads, PING_BYTES, 1);
    int64_t least_ns = INT64_MAX, end_ns = cb_timer_ns(&transfer->job->timer) + TRIAL_NS;
    bool more = true;
    for (int bursts = 1; more; bursts++) {
        cb_transfer_run(transfer, PINGS, false);
        int64_t ns[PINGS];
        for (int i = 0; i < PINGS; i++)
            ns[i] = transfer->burst.exit_ns[i] - transfer->burst.entry_ns[i];
        cb_sort(ns, PINGS);
        least_ns = cb_min(least_ns, ns[PINGS / 2]);
        more = bursts < BURSTS && cb_timer_ns(&transfer->job->timer) < end_ns;
        cb_channel_broadcast(&transfer->team.all, &more, sizeof more);
    }
    end(traffic);
    return (double)cb_max(least_ns, 1) / 2 / CB_US;
}

/* One clock times several pairs, from before the first starts until the last has finished: adding up their
 * own rates would count the link twice wherever they take turns. */
static int64_t time_trial(struct cb_transfer *transfer, const struct cb_channel *pairs, int64_t rounds,
                          bool validate)
{
    if (pairs->count == 2) {
        int64_t first_ns = cb_transfer_run(transfer, validate, true);
        return first_ns + cb_transfer_run(transfer, rounds - validate, false);
    }
    cb_channel_barrier(pairs);
    int64_t start_ns = cb_timer_ns(&transfer->job->timer), nothing = 0;
    cb_channel_broadcast(pairs, &nothing, sizeof nothing);
    cb_transfer_run(transfer, rounds, false);
    cb_channel_reduce(pairs, &nothing, 1, 0);
    return cb_timer_ns(&transfer->job->timer) - start_ns;
}

static double best_mb_per_s(struct cb_traffic *traffic, const struct cb_channel *pairs,
                            const struct cb_operation *operation, bool leads, int most_window, bool validate)
{
    struct cb_pace pace = CB_SIMULATED ? cb_pace_begin(CB_CHECK_WINDOW, 1, 0) : cb_pace_begin(1, 3, TRIAL_NS);
    for (;;) {
        cb_channel_broadcast(pairs, &pace.messages, sizeof pace.messages);
        if (pace.messages == 0)
            return cb_pace_mb_per_s(&pace, CB_CHECK_MESSAGE_BYTES);
        int window = (int)cb_min(pace.messages, most_window);
        pace.messages -= pace.messages % window;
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
    return best_mb_per_s(traffic, &pair, &cb_stream, leads, CB_CHECK_WINDOW,
                         (int)MOST_CHECKED_BYTES == CB_CHECK_MESSAGE_BYTES);
}

double cb_traffic_shared_mb_per_s(struct cb_traffic *traffic, const struct cb_channel *pairs,
                                  const struct cb_operation *operation, bool leads, int window)
{
    return best_mb_per_s(traffic, pairs, operation, leads, window, false);
}

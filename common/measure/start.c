#include "common/measure/start.h"

#include "common/base/watchdog.h"
#include "common/stats/median.h"

#include <math.h>

/* Added to estimates that can be close to zero, as within one node, where doubling them leaves no room for
 * jitter. */
#define MARGIN_NS (CB_US / 2)

/* The limit keeps a long disturbance from making every later iteration wait for long. The decay is slow
 * because disturbances tend to return, and a late iteration costs more than some extra slack does. */
enum { MAX_BACKOFF = 16, BACKOFF_DECAY = 32 };

/* In the test, each rank keeps its core busy for TEST_BUSY_NS after the start time, as a call would. A rank
 * that shares that core cannot run before then, so it overshoots the start time by more than
 * TEST_OVERSHOOT_NS. Of two such ranks, one overshoots in at least half of the iterations. A rank with a core
 * of its own seldom does, and the limit of a quarter lies between the two cases. */
#define TEST_BUSY_NS (20 * CB_US)
#define TEST_OVERSHOOT_NS (10 * CB_US)
enum { TEST_ITERATIONS = 12, TEST_MAX_OVERSHOOTS = TEST_ITERATIONS / 4 };

/* A value of 0 means that there was no earlier iteration to measure. */
static void remember(struct cb_recent *recent, int64_t value)
{
    if (value > 0)
        recent->values[recent->count++ % CB_RECENT_VALUES] = value;
}

/* While there are two, four or six values, this leaves out the first. That one is often slow, because it
 * opened connections, and the median of two would be pulled up by it. */
static int64_t recent_median(const struct cb_recent *recent)
{
    double values[CB_RECENT_VALUES];
    int count = (int)cb_min(recent->count, CB_RECENT_VALUES), skipped = count % 2 == 0;
    for (int i = 0; i < count; i++)
        values[i] = (double)recent->values[i];
    return count ? llround(cb_median(values + skipped, count - skipped)) : 0;
}

/* Lets MPI make progress once. The estimate of what that costs rises at once, and falls by a quarter with
 * each call. */
static void make_progress(void *context, int64_t left_ns)
{
    (void)left_ns;
    struct cb_start *start = context;
    int64_t before_ns = cb_timer_ns(start->clock->timer);
    cb_channel_progress(start->clock->channel);
    int64_t cost_ns = cb_timer_ns(start->clock->timer) - before_ns;
    start->progress_cost_ns = cb_max(cost_ns, start->progress_cost_ns - start->progress_cost_ns / 4);
}

static void make_progress_if_there_is_time(void *context, int64_t left_ns)
{
    const struct cb_start *start = context;
    if (left_ns > 2 * start->progress_cost_ns + MARGIN_NS)
        make_progress(context, left_ns);
}

/* Waits for a time on the job's clock. Other ranks may be waiting for a message that this rank has only
 * queued, so it keeps calling MPI until one more call might overshoot the time. */
static void wait_with_progress(struct cb_start *start, int64_t until_ns)
{
    cb_timer_spin_until(start->clock->timer, cb_clock_map_invert(&start->clock->map, until_ns),
                        make_progress_if_there_is_time, start);
}

/* Waits without calling MPI, like a rank that is still computing. Otherwise the library would get on with the
 * other ranks' messages, and a collective with an arrival pattern would look faster than in an
 * application. */
static void wait_outside_mpi(const struct cb_start *start, int64_t until_ns)
{
    cb_timer_spin_until(start->clock->timer, cb_clock_map_invert(&start->clock->map, until_ns), NULL, NULL);
}

/* On rank 0. `delivery_ns` is the longest delivery time of the previous iteration. */
static void choose_slack(struct cb_start *start, int64_t delivery_ns)
{
    remember(&start->deliveries, delivery_ns);
    /* The very first iteration had no delivery time to go by, so it is no surprise if it was late. */
    bool was_late = delivery_ns > start->slack_ns && start->deliveries.count > 1;
    if (was_late)
        start->backoff = fmin(2 * start->backoff + 1, MAX_BACKOFF); /* doubles 1 + backoff */
    else
        start->backoff -= start->backoff / BACKOFF_DECAY;
    int64_t usual_slack_ns = 2 * recent_median(&start->deliveries) + MARGIN_NS;
    start->slack_ns = llround((double)usual_slack_ns * (1 + start->backoff));
}

/* Steps 1 and 2 in start.h. Returns false if this rank learned the start time too late. */
static bool agree_on_start_time(struct cb_start *start)
{
    const struct cb_channel *channel = start->clock->channel;
    /* This reduction is the report that a rank is ready. */
    int64_t previous_ns[] = {start->delivery_ns, start->duration_ns};
    cb_channel_reduce(channel, previous_ns, CB_LENGTH(previous_ns), 0);

    struct {
        int64_t chosen_at_ns, start_ns, quiet_until_ns;
    } schedule = {0};
    if (cb_channel_is_root(channel)) {
        choose_slack(start, previous_ns[0]);
        remember(&start->durations, previous_ns[1]);
        int64_t duration_ns = recent_median(&start->durations);
        schedule.chosen_at_ns = cb_clock_now(start->clock);
        schedule.start_ns = schedule.chosen_at_ns + start->slack_ns;
        /* Half of the iterations take longer than the median, so we allow a quarter more. */
        schedule.quiet_until_ns = schedule.start_ns + duration_ns + duration_ns / 4;
    }
    cb_channel_broadcast(channel, &schedule, sizeof schedule);

    int64_t now_ns = cb_clock_now(start->clock);
    start->start_ns = schedule.start_ns;
    start->quiet_until_ns = schedule.quiet_until_ns;
    start->delivery_ns = cb_max(now_ns - schedule.chosen_at_ns, 1);
    return now_ns <= schedule.start_ns;
}

void cb_start_forget_durations(struct cb_start *start)
{
    start->durations.count = 0;
    start->duration_ns = 0;
}

void cb_start_burst(struct cb_start *start)
{
    if (start->kind == CB_START_PERIODIC) {
        /* Only the first start time is agreed on. cb_start_enter() adds a period before each iteration. */
        agree_on_start_time(start);
        start->start_ns -= start->period_ns;
    } else if (start->kind == CB_START_NONE) {
        /* Rank 0 knows of a burst before the other ranks. Its first iteration must not include their
         * delay. */
        cb_channel_barrier(start->clock->channel);
    }
}

bool cb_start_enter(struct cb_start *start, int64_t delay_ns)
{
    bool in_time = true;
    switch (start->kind) {
    case CB_START_CLOCK:
        in_time = agree_on_start_time(start);
        wait_with_progress(start, start->start_ns);
        break;
    case CB_START_PERIODIC:
        start->start_ns += start->period_ns;
        in_time = cb_clock_now(start->clock) <= start->start_ns;
        wait_with_progress(start, start->start_ns);
        break;
    case CB_START_DOUBLE_BARRIER:
        cb_channel_mpi_barrier(start->comm);
        cb_channel_mpi_barrier(start->comm);
        break;
    case CB_START_BARRIER:
        cb_channel_mpi_barrier(start->comm);
        break;
    case CB_START_DISSEMINATION:
        cb_channel_barrier(start->clock->channel);
        break;
    default:
        break;
    }
    if (delay_ns > 0)
        wait_outside_mpi(start, start->start_ns + delay_ns);
    return in_time;
}

void cb_start_leave(struct cb_start *start, int64_t exit_ns)
{
    if (!cb_start_is_synchronised(start->kind))
        return;
    /* exit_ns has passed, so this makes progress just once. After one slow call into MPI, the estimate of the
     * cost may be so high that wait_with_progress() makes no call, and never corrects it. Here an overshoot
     * does little harm. */
    cb_timer_spin_until(start->clock->timer, exit_ns, make_progress, start);
    if (start->kind == CB_START_CLOCK) {
        start->duration_ns = cb_max(cb_clock_map_apply(&start->clock->map, exit_ns) - start->start_ns, 1);
        wait_with_progress(start, start->quiet_until_ns);
    }
}

static int count_overshoots(struct cb_start *start)
{
    int overshoots = 0;
    for (int iteration = 0; iteration < TEST_ITERATIONS; iteration++) {
        agree_on_start_time(start);
        wait_with_progress(start, start->start_ns);
        int64_t woke_ns = cb_clock_now(start->clock);
        overshoots += woke_ns - start->start_ns > TEST_OVERSHOOT_NS;
        wait_outside_mpi(start, woke_ns + TEST_BUSY_NS);
        cb_watchdog_feed();
    }
    return overshoots;
}

bool cb_start_test(struct cb_start *start, int64_t patience_ns)
{
    struct cb_clock *clock = start->clock;
    int64_t began_ns = cb_timer_ns(clock->timer);
    for (;;) {
        /* We go by the rank with the most overshoots, not by the iterations that had any. Among a thousand
         * ranks some rank is interrupted in every iteration, but each rank only seldom. */
        enum { OVERSHOOTS, ELAPSED_NS };
        int overshoots = count_overshoots(start);
        int64_t maxima[] = {[OVERSHOOTS] = overshoots, [ELAPSED_NS] = cb_timer_ns(clock->timer) - began_ns};
        cb_channel_reduce(clock->channel, maxima, CB_LENGTH(maxima), 0);
        cb_channel_broadcast(clock->channel, maxima, sizeof maxima);
        if (maxima[OVERSHOOTS] <= TEST_MAX_OVERSHOOTS)
            return true;
        if (maxima[ELAPSED_NS] > patience_ns)
            return false;
    }
}

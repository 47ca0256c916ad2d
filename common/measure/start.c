#include "common/measure/start.h"

#include "common/base/simulator.h"
#include "common/base/watchdog.h"

#include <math.h>

#define LEAD_FLOOR_NS (CB_US / 2)
#define MOST_BOOST 16

/* In the trial each rank holds its core after the start, as a call would. One that shares a core then wakes
 * late. */
#define TRIAL_HOLD_NS (20 * CB_US)
#define TRIAL_OVERSHOOT_NS (10 * CB_US)
enum { TRIAL_ROUNDS = 12 };

static void remember(struct cb_recent *recent, int64_t value)
{
    if (value > 0)
        recent->values[recent->count++ % CB_START_MEMORY] = value;
}

static int64_t median_of(const struct cb_recent *recent)
{
    /* The lower of the middle two, so that a slow first round is forgotten at once. */
    int count = (int)cb_min(recent->count, CB_START_MEMORY);
    int64_t median = 0;
    for (int i = 0; i < count; i++) {
        int below = 0;
        for (int j = 0; j < count; j++)
            below += recent->values[j] < recent->values[i];
        if (below <= (count - 1) / 2)
            median = cb_max(median, recent->values[i]);
    }
    return median;
}

static void make_progress(struct cb_start *start, int64_t *now)
{
    cb_channel_progress(start->clock->channel);
    int64_t before = *now;
    *now = cb_timer_ns(start->clock->timer);
    start->progress_ns = cb_max(*now - before, start->progress_ns - start->progress_ns / 4);
}

/* Waits for a time on the job's clock. MPI keeps progressing, since others may be waiting for what this rank
 * has queued, until one more call might overshoot. */
static void wait_until(struct cb_start *start, int64_t job_ns)
{
    const struct cb_timer *timer = start->clock->timer;
    int64_t deadline = cb_clock_map_invert(&start->clock->map, job_ns), now = cb_timer_ns(timer);
    if (!CB_CAN_SPIN) {
        cb_sleep(deadline - now);
        return;
    }
    while (deadline - now > 2 * start->progress_ns + CB_US / 2)
        make_progress(start, &now);
    while (now < deadline)
        now = cb_timer_ns(timer);
}

/* Waits without calling MPI, as a rank does that is late because it is still computing. Otherwise the library
 * would get on with the other ranks' messages, and the collective would look faster than in an application.
 */
static void stay_away_until(const struct cb_start *start, int64_t job_ns)
{
    const struct cb_timer *timer = start->clock->timer;
    int64_t deadline = cb_clock_map_invert(&start->clock->map, job_ns);
    if (!CB_CAN_SPIN)
        cb_sleep(deadline - cb_timer_ns(timer));
    while (CB_CAN_SPIN && cb_timer_ns(timer) < deadline)
        continue;
}

/* The lead is twice what the news of a start usually needs. It doubles after a miss, and shrinks slowly. */
static void choose_lead(struct cb_start *start, int64_t need_ns)
{
    remember(&start->needs, need_ns);
    if (need_ns > start->lead_ns && start->needs.count > 1)
        start->boost = fmin(2 * start->boost + 1, MOST_BOOST);
    else
        start->boost -= start->boost / 32;
    start->lead_ns = llround((double)(2 * median_of(&start->needs) + LEAD_FLOOR_NS) * (1 + start->boost));
}

/* Everyone reports ready, with how the last round went; the root answers with a start a little ahead. */
static bool agree(struct cb_start *start)
{
    const struct cb_channel *channel = start->clock->channel;
    int64_t last_round[] = {start->need_ns, start->span_ns};
    cb_channel_reduce(channel, last_round, CB_LENGTH(last_round), 0);

    struct {
        int64_t decided_ns, start_ns, quiet_ns;
    } news = {0};
    if (cb_channel_is_root(channel)) {
        choose_lead(start, last_round[0]);
        remember(&start->spans, last_round[1]);
        int64_t span_ns = median_of(&start->spans);
        news.decided_ns = cb_clock_now(start->clock);
        news.start_ns = news.decided_ns + start->lead_ns;
        news.quiet_ns = news.start_ns + span_ns + span_ns / 4;
    }
    cb_channel_broadcast(channel, &news, sizeof news);

    int64_t now = cb_clock_now(start->clock);
    start->start_ns = news.start_ns;
    start->quiet_ns = news.quiet_ns;
    start->need_ns = cb_max(now - news.decided_ns, 1);
    return now <= news.start_ns;
}

void cb_start_forget(struct cb_start *start)
{
    start->spans.count = 0;
    start->span_ns = 0;
}

void cb_start_burst(struct cb_start *start)
{
    if (start->kind == CB_START_WINDOW) {
        agree(start);
        start->start_ns -= start->period_ns;
    } else if (start->kind == CB_START_NONE) {
        /* The root knows of the burst first; without this its first round would include the others' learning.
         */
        cb_channel_barrier(start->clock->channel);
    }
}

bool cb_start_enter(struct cb_start *start, int64_t delay_ns)
{
    bool in_time = true;
    switch (start->kind) {
    case CB_START_CLOCK:
        in_time = agree(start);
        wait_until(start, start->start_ns);
        break;
    case CB_START_WINDOW:
        start->start_ns += start->period_ns;
        in_time = cb_clock_now(start->clock) <= start->start_ns;
        wait_until(start, start->start_ns);
        break;
    case CB_START_DOUBLE_BARRIER:
        MPI_Barrier(start->comm);
        MPI_Barrier(start->comm);
        break;
    case CB_START_BARRIER:
        MPI_Barrier(start->comm);
        break;
    case CB_START_DISSEMINATION:
        cb_channel_barrier(start->clock->channel);
        break;
    default:
        break;
    }
    if (delay_ns > 0)
        stay_away_until(start, start->start_ns + delay_ns);
    return in_time;
}

void cb_start_leave(struct cb_start *start, int64_t exit_ns)
{
    if (start->kind != CB_START_CLOCK && start->kind != CB_START_WINDOW)
        return;
    /* Here an overshoot does little harm, so this is where the cost of progress is learned again after a slow
     * call. */
    if (CB_CAN_SPIN) {
        int64_t now = cb_timer_ns(start->clock->timer);
        make_progress(start, &now);
    }
    if (start->kind == CB_START_CLOCK) {
        start->span_ns = cb_max(cb_clock_map_apply(&start->clock->map, exit_ns) - start->start_ns, 1);
        wait_until(start, start->quiet_ns);
    }
}

static int overshoots_in_trial(struct cb_start *start)
{
    int overshoots = 0;
    for (int round = 0; round < TRIAL_ROUNDS; round++) {
        agree(start);
        wait_until(start, start->start_ns);
        int64_t woke_ns = cb_clock_now(start->clock);
        overshoots += woke_ns - start->start_ns > TRIAL_OVERSHOOT_NS;
        while (CB_CAN_SPIN && cb_clock_now(start->clock) < woke_ns + TRIAL_HOLD_NS)
            continue;
        cb_watchdog_feed();
    }
    return overshoots;
}

bool cb_start_trial(struct cb_start *start, int64_t patience_ns)
{
    struct cb_clock *clock = start->clock;
    int64_t began_ns = cb_timer_ns(clock->timer);
    for (;;) {
        /* Judged rank by rank: among a thousand ranks some rank is interrupted in every round, but each only
         * seldom. Of two that share a core, one misses at least every other start. */
        int64_t found[] = {overshoots_in_trial(start), cb_timer_ns(clock->timer) - began_ns};
        cb_channel_reduce(clock->channel, found, CB_LENGTH(found), 0);
        cb_channel_broadcast(clock->channel, found, sizeof found);
        if (found[0] <= TRIAL_ROUNDS / 4)
            return true;
        if (found[1] > patience_ns)
            return false;
    }
}

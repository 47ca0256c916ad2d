#include "common/measure/start.h"

#include "common/base/watchdog.h"
#include "common/stats/median.h"

#include <math.h>

#define MIN_SLACK_NS (CB_US / 2)
#define MAX_BOOST 16

/* In the trial each rank holds its core after the start, as a call would. One that shares a core then wakes
 * late. */
#define TRIAL_HOLD_NS (20 * CB_US)
#define TRIAL_OVERSHOOT_NS (10 * CB_US)
enum { TRIAL_ITERATIONS = 12 };

static void remember(struct cb_recent *recent, int64_t value)
{
    if (value > 0)
        recent->values[recent->count++ % CB_START_MEMORY] = value;
}

/* Leaves out the first value while their number is even, so that a slow first iteration is forgotten at once.
 */
static int64_t typical(const struct cb_recent *recent)
{
    double values[CB_START_MEMORY];
    int count = (int)cb_min(recent->count, CB_START_MEMORY), skipped = count % 2 == 0;
    for (int i = 0; i < count; i++)
        values[i] = (double)recent->values[i];
    return count ? llround(cb_median(values + skipped, count - skipped)) : 0;
}

/* Lets MPI progress once, and keeps track of how long that can take. */
static void make_progress(void *context, int64_t left_ns)
{
    (void)left_ns;
    struct cb_start *start = context;
    int64_t before = cb_timer_ns(start->clock->timer);
    cb_channel_progress(start->clock->channel);
    int64_t cost_ns = cb_timer_ns(start->clock->timer) - before;
    start->progress_ns = cb_max(cost_ns, start->progress_ns - start->progress_ns / 4);
}

static void make_progress_if_there_is_time(void *context, int64_t left_ns)
{
    const struct cb_start *start = context;
    if (left_ns > 2 * start->progress_ns + CB_US / 2)
        make_progress(context, left_ns);
}

/* Waits for a time on the job's clock. MPI keeps progressing, since others may be waiting for what this rank
 * has queued, until one more call might overshoot. */
static void wait_until(struct cb_start *start, int64_t job_ns)
{
    cb_timer_spin_until(start->clock->timer, cb_clock_map_invert(&start->clock->map, job_ns),
                        make_progress_if_there_is_time, start);
}

/* Waits without calling MPI, as a rank does that is late because it is still computing. Otherwise the library
 * would get on with the other ranks' messages, and the collective would look faster than in an application.
 */
static void stay_away_until(const struct cb_start *start, int64_t job_ns)
{
    cb_timer_spin_until(start->clock->timer, cb_clock_map_invert(&start->clock->map, job_ns), NULL, NULL);
}

/* The lead is twice what the news of a start usually needs. It doubles after a miss, and shrinks slowly. */
static void choose_slack(struct cb_start *start, int64_t need_ns)
{
    remember(&start->needs, need_ns);
    if (need_ns > start->slack_ns && start->needs.count > 1)
        start->boost = fmin(2 * start->boost + 1, MAX_BOOST);
    else
        start->boost -= start->boost / 32;
    start->slack_ns = llround((double)(2 * typical(&start->needs) + MIN_SLACK_NS) * (1 + start->boost));
}

/* Everyone reports ready, with how the last iteration went; the root answers with a start a little ahead. */
static bool agree(struct cb_start *start)
{
    const struct cb_channel *channel = start->clock->channel;
    int64_t last_iteration[] = {start->need_ns, start->span_ns};
    cb_channel_reduce(channel, last_iteration, CB_LENGTH(last_iteration), 0);

    struct {
        int64_t decided_ns, start_ns, quiet_ns;
    } times = {0};
    if (cb_channel_is_root(channel)) {
        choose_slack(start, last_iteration[0]);
        remember(&start->spans, last_iteration[1]);
        int64_t span_ns = typical(&start->spans);
        times.decided_ns = cb_clock_now(start->clock);
        times.start_ns = times.decided_ns + start->slack_ns;
        times.quiet_ns = times.start_ns + span_ns + span_ns / 4;
    }
    cb_channel_broadcast(channel, &times, sizeof times);

    int64_t now = cb_clock_now(start->clock);
    start->start_ns = times.start_ns;
    start->quiet_ns = times.quiet_ns;
    start->need_ns = cb_max(now - times.decided_ns, 1);
    return now <= times.start_ns;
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
        /* The root knows of the burst first; without this its first iteration would include the others'
         * learning.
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
    cb_timer_spin_until(start->clock->timer, exit_ns, make_progress, start);
    if (start->kind == CB_START_CLOCK) {
        start->span_ns = cb_max(cb_clock_map_apply(&start->clock->map, exit_ns) - start->start_ns, 1);
        wait_until(start, start->quiet_ns);
    }
}

static int overshoots_in_trial(struct cb_start *start)
{
    int overshoots = 0;
    for (int iteration = 0; iteration < TRIAL_ITERATIONS; iteration++) {
        agree(start);
        wait_until(start, start->start_ns);
        int64_t woke_ns = cb_clock_now(start->clock);
        overshoots += woke_ns - start->start_ns > TRIAL_OVERSHOOT_NS;
        stay_away_until(start, woke_ns + TRIAL_HOLD_NS);
        cb_watchdog_feed();
    }
    return overshoots;
}

bool cb_start_trial(struct cb_start *start, int64_t patience_ns)
{
    struct cb_clock *clock = start->clock;
    int64_t began_ns = cb_timer_ns(clock->timer);
    for (;;) {
        /* Judged rank by rank: among a thousand ranks some rank is interrupted in every iteration, but each
         * only seldom. Of two that share a core, one misses at least every other start. */
        int64_t found[] = {overshoots_in_trial(start), cb_timer_ns(clock->timer) - began_ns};
        cb_channel_reduce(clock->channel, found, CB_LENGTH(found), 0);
        cb_channel_broadcast(clock->channel, found, sizeof found);
        if (found[0] <= TRIAL_ITERATIONS / 4)
            return true;
        if (found[1] > patience_ns)
            return false;
    }
}

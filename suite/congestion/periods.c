#include "suite/congestion/periods.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/generator.h"
#include "suite/congestion/workload.h"

#include <math.h>
#include <string.h>

/* Long enough for queues to fill and for congestion control to settle, and short beside a machine's drift. A
 * longer run has more periods in each block. */
#define MAX_PERIOD_NS (250 * CB_MS)

/* The congestors make no progress during a quiet period, so several must fit into the watchdog's time-out. */
enum { MIN_PERIODS_PER_TIMEOUT = 8 };

/* The warm-up takes one of these steps. */
enum { STEPS_PER_PERIOD = 10 };

/* A run that is behind its schedule shortens its periods, but to no less than this part of their length. */
enum { MAX_SHORTENING = 4 };

/* What a victim rank adds up about itself during the whole run. */
struct own_totals {
    int rank, place; /* the place is that of its node among the victims */
    struct own_total {
        int64_t periods, spent_ns, lost_ns;
        double log_exchange_us; /* the sum over the periods */
    } of[CB_MAX_TESTS][2];
};

struct cb_periods {
    struct cb_driver *driver;
    const struct cb_job *job;
    const struct cb_roles *roles;
    struct cb_congestion_results *results;
    struct cb_team team;
    struct cb_channel signals; /* between the victims' root and the roots of the congestors' groups */
    int victims_root;
    int workload_count; /* a victim has one for each test, and a congestor has one */
    struct cb_workload workloads[CB_MAX_TESTS];
    struct cb_burst burst;
    struct own_totals totals;
    int64_t loaded_periods;
};

/* One rank's state during a period. */
struct period {
    struct cb_periods *periods;
    int test, condition;
    int64_t ns;
    struct cb_workload *workload;
    int64_t step_ended_ns;

    struct cb_times times; /* of a victim */

    /* Of the root of a congestor's group */
    bool has_signalled;
    MPI_Request stop;
    double bytes_per_s;
};

static bool is_victim(const struct cb_periods *periods)
{
    return periods->roles->own == CB_VICTIM;
}

struct cb_periods *cb_periods_new(struct cb_driver *driver, struct cb_congestion_results *results,
                                  struct cb_error *error)
{
    const struct cb_job *job = driver->job;
    const struct cb_roles *roles = results->roles;
    struct cb_periods *periods = cb_alloc(1, sizeof *periods);
    periods->driver = driver;
    periods->job = job;
    periods->roles = roles;
    periods->results = results;
    periods->signals = job->world;
    periods->signals.tag = CB_FIRST_FREE_TAG;
    periods->victims_root = cb_role_rank(roles, CB_VICTIM, 0, 0);
    cb_watchdog_doing("forming the groups of victims and congestors");
    cb_team_form_listed(&periods->team, job, cb_roles_own_team(roles));

    int64_t need_bytes = 0;
    periods->workload_count = is_victim(periods) ? results->list->count : 1;
    for (int i = 0; i < periods->workload_count; i++) {
        cb_workload_init(&periods->workloads[i],
                         is_victim(periods) ? results->list->tests[i] : &cb_congestor_kinds[roles->own],
                         &periods->team);
        need_bytes += cb_buffers_need(&periods->workloads[i].buffers);
    }
    cb_memory_check_room(job->settings, &job->placement, need_bytes, error);
    cb_channel_agree(&job->world, error);
    return periods;
}

void cb_periods_free(struct cb_periods *periods)
{
    cb_team_free(&periods->team);
    free(periods);
}

/* The time of a step includes the pause before it, so that a congestor's rate is what the fabric saw. */
static int64_t run_step(struct period *period, struct cb_step step, struct cb_times *times)
{
    int64_t began_ns = period->step_ended_ns;
    cb_workload_run(period->workload, step.iterations, &period->periods->burst, times);
    period->step_ended_ns = cb_timer_ns(&period->periods->job->timer);
    return period->step_ended_ns - began_ns;
}

static int64_t victim_step(void *context, struct cb_step step)
{
    struct period *period = context;
    int64_t ns = run_step(period, step, step.counts ? &period->times : NULL);
    if (!step.counts) {
        period->workload->calls = 0;
        period->workload->exchange_s = 0;
    }
    return ns;
}

static int64_t congestor_step(void *context, struct cb_step step)
{
    struct period *period = context;
    const struct cb_periods *periods = period->periods;
    if (step.counts && !period->has_signalled && periods->team.position == 0) {
        cb_channel_send(&periods->signals, periods->victims_root, NULL, 0);
        period->has_signalled = true;
    }
    return run_step(period, step, NULL);
}

static bool was_told_to_stop(void *context)
{
    struct period *period = context;
    int done;
    MPI_Test(&period->stop, &done, MPI_STATUS_IGNORE);
    return done;
}

static struct cb_generated generate(struct period *period)
{
    const struct cb_periods *periods = period->periods;
    int64_t step_ns = period->ns / STEPS_PER_PERIOD;
    period->step_ended_ns = cb_timer_ns(&periods->job->timer);
    return cb_generate(&(struct cb_generator){
        .ranks = &periods->team.all,
        .timer = &periods->job->timer,
        .max_window = 1,
        .step_ns = step_ns,
        .warmup_ns = step_ns,
        .duration_ns = period->ns + (is_victim(periods) ? 0 : step_ns),
        .send = is_victim(periods) ? victim_step : congestor_step,
        .may_stop = is_victim(periods) ? NULL : was_told_to_stop,
        .context = period,
    });
}

/* On the victims' root: sends a signal to the root of every congestor's group, or waits for one from each. */
static void signal_congestors(const struct cb_periods *periods, bool sends)
{
    const struct cb_roles *roles = periods->roles;
    for (int role = 0; role < CB_CONGESTORS; role++) {
        for (int group = 0; roles->of[role].count > 0 && group < roles->ranks_per_node; group++) {
            if (sends)
                cb_channel_send(&periods->signals, cb_role_rank(roles, role, group, 0), NULL, 0);
            else
                cb_channel_recv(&periods->signals, cb_role_rank(roles, role, group, 0), NULL, 0);
        }
    }
}

static void run_as_victim(struct period *period)
{
    struct cb_periods *periods = period->periods;
    bool is_root = periods->team.position == 0;
    if (is_root && period->condition == CB_LOADED)
        signal_congestors(periods, false);
    cb_channel_broadcast(&periods->team.all, NULL, 0);
    struct cb_generated generated = generate(period);
    if (is_root)
        signal_congestors(periods, true);

    struct own_total *total = &periods->totals.of[period->test][period->condition];
    total->spent_ns += generated.spent_ns;
    total->lost_ns += generated.lost_ns;
    total->periods++;
    if (period->workload->exchange_s > 0)
        total->log_exchange_us += log(1e6 * period->workload->exchange_s / (double)period->workload->calls);
}

static void run_as_congestor(struct period *period)
{
    const struct cb_periods *periods = period->periods;
    const struct cb_channel *signals = &periods->signals;
    bool is_root = periods->team.position == 0;
    if (period->condition == CB_QUIET) {
        cb_sleep(period->ns);
        if (is_root)
            cb_channel_recv(signals, periods->victims_root, NULL, 0);
        cb_channel_broadcast(&periods->team.all, NULL, 0);
        return;
    }
    if (!is_root) {
        generate(period);
        return;
    }
    MPI_Irecv(NULL, 0, MPI_UINT8_T, periods->victims_root, signals->tag, signals->comm, &period->stop);
    struct cb_generated generated = generate(period);
    MPI_Wait(&period->stop, MPI_STATUS_IGNORE);
    double bytes =
        cb_traffic_bytes(period->workload->kind, periods->results->own, periods->team.membership.group_size);
    period->bytes_per_s = bytes * (double)generated.messages * CB_SECOND / (double)cb_max(generated.ns, 1);
}

/* Adds up the period's times and loads over all ranks, into a block of rank 0's results. */
static void collect(const struct period *period, int block)
{
    struct cb_periods *periods = period->periods;
    const struct cb_channel *world = &periods->job->world;
    const struct cb_histogram *own = &period->times.histogram;
    /* Only the octaves that some rank has used travel. The first is negated, since both are maxima. */
    int64_t range[2] = {-CB_HISTOGRAM_OCTAVES, 0};
    for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES; octave++) {
        if (own->octaves[octave]) {
            range[0] = cb_max(range[0], -octave);
            range[1] = octave;
        }
    }
    cb_channel_reduce(world, range, 2, 0);
    cb_channel_broadcast(world, range, sizeof range);
    int64_t first = -range[0], octaves = range[1] - first + 1;

    enum { SUM_NS = CB_ROLES, BINS }; /* the sums begin with each role's load */
    int count = (int)(BINS + octaves * CB_TIME_BINS);
    int64_t *sums = cb_alloc(count, sizeof *sums);
    sums[periods->roles->own] = llround(period->bytes_per_s);
    sums[SUM_NS] = llround(period->times.sum_ns);
    for (int64_t i = 0; i < octaves; i++)
        if (own->octaves[first + i])
            memcpy(sums + BINS + i * CB_TIME_BINS, own->octaves[first + i], CB_TIME_BINS * sizeof *sums);
    cb_channel_reduce(world, sums, 0, count);

    if (world->rank == 0) {
        struct cb_times all = CB_NO_TIMES;
        all.sum_ns = (double)sums[SUM_NS];
        for (int64_t i = 0; i < octaves; i++)
            cb_histogram_add_octave(&all.histogram, (int)(first + i), sums + BINS + i * CB_TIME_BINS);
        cb_times_add_period(&periods->results->tests[period->test].times.of[block][period->condition], &all);
        cb_histogram_free(&all.histogram);
        for (int i = 0; i < CB_CONGESTORS; i++)
            periods->results->congestors[i].link_mb_per_s += (double)sums[i] / 1e6;
        periods->loaded_periods += period->condition == CB_LOADED;
    }
    free(sums);
}

/* As `block`, for periods that only validate. */
enum { NO_BLOCK = -1 };

/* Runs a quiet and a loaded period of each test, both on ring number `ring`.
 *
 * Of two successive rings, one has its quiet period first and the other its loaded period, so a steady drift
 * cancels. Which of the two is random, so that no regular disturbance can keep in step with the load. */
static void run_ring(struct cb_periods *periods, int64_t ring, int block, int64_t period_ns)
{
    const struct cb_congestion_results *results = periods->results;
    uint64_t seed = cb_mix((uint64_t)results->own->seed);
    int first = results->loaded ? (int)((cb_mix(seed - (uint64_t)ring / 2) + (uint64_t)ring) % 2) : CB_QUIET;
    for (int test = 0; test < results->list->count; test++) {
        struct cb_workload *workload = &periods->workloads[is_victim(periods) ? test : 0];
        if (is_victim(periods))
            cb_workload_choose_ring(workload,
                                    cb_mix(seed + (uint64_t)ring) + (uint64_t)periods->roles->own_group);
        for (int i = 0; i < 1 + results->loaded; i++) {
            struct period period = {periods,   test,     .condition = (first + i) % 2,
                                    period_ns, workload, .times = CB_NO_TIMES};
            cb_watchdog_doing("%s %s %s load", block == NO_BLOCK ? "validating" : "measuring",
                              results->list->tests[test]->name, period.condition ? "under" : "without");
            (is_victim(periods) ? run_as_victim : run_as_congestor)(&period);
            if (block != NO_BLOCK)
                collect(&period, block);
            cb_histogram_free(&period.times.histogram);
            cb_channel_max(&periods->job->world, 0);
        }
    }
}

/* How the run's time is divided. */
struct schedule {
    int64_t total_ns, period_ns;
    int64_t periods_per_ring, rings_per_block;
};

static struct schedule schedule_of(const struct cb_periods *periods)
{
    const struct cb_congestion_results *results = periods->results;
    struct schedule schedule = {.total_ns = llround(results->own->seconds * CB_SECOND),
                                .periods_per_ring = (int64_t)results->list->count * (1 + results->loaded)};
    int64_t timeout_ns = llround(periods->job->settings->timeout_s * CB_SECOND);
    int64_t max_ns = timeout_ns ? cb_min(MAX_PERIOD_NS, timeout_ns / MIN_PERIODS_PER_TIMEOUT) : MAX_PERIOD_NS;
    int64_t ns_with_one_ring = schedule.total_ns / CB_BLOCKS / schedule.periods_per_ring;
    schedule.rings_per_block = cb_round_up(ns_with_one_ring, max_ns) / max_ns;
    schedule.period_ns = ns_with_one_ring / schedule.rings_per_block;
    return schedule;
}

/* Starting, draining and adding up take longer in a large job. So the time that is left is divided again
 * before each ring. If even the shortest periods overrun it, the run has fewer blocks. */
static void measure(struct cb_periods *periods, struct schedule schedule)
{
    const struct cb_job *job = periods->job;
    int64_t began_ns = cb_timer_ns(&job->timer), rings = CB_BLOCKS * schedule.rings_per_block;
    int64_t left_ns = schedule.total_ns;
    cb_driver_begin_progress(periods->driver, CB_BLOCKS);
    for (int64_t ring = 0; ring < rings; ring++) {
        int block = (int)(ring / schedule.rings_per_block);
        run_ring(periods, ring, block,
                 cb_max(left_ns / (rings - ring) / schedule.periods_per_ring,
                        schedule.period_ns / MAX_SHORTENING));
        left_ns = schedule.total_ns - (cb_timer_ns(&job->timer) - began_ns);
        cb_channel_broadcast(&job->world, &left_ns, sizeof left_ns);
        if ((ring + 1) % schedule.rings_per_block != 0)
            continue;
        periods->results->blocks = block + 1;
        if (left_ns <= 0) {
            /* An even number, so that quiet and loaded periods have come first equally often. */
            periods->driver->progress.total = (int)cb_max(cb_round_up(block + 1, 2), CB_MIN_BLOCKS);
            rings = periods->driver->progress.total * schedule.rings_per_block;
        }
        if (job->world.rank == 0)
            cb_driver_advance_progress(periods->driver);
    }
    periods->results->seconds = (double)(cb_timer_ns(&job->timer) - began_ns) / CB_SECOND;
    for (int i = 0; i < CB_CONGESTORS && periods->loaded_periods > 0; i++)
        periods->results->congestors[i].link_mb_per_s /= (double)periods->loaded_periods;
}

static void add_victim_rank(const void *item, void *context)
{
    const struct own_totals *totals = item;
    struct cb_congestion_results *results = context;
    struct cb_victim_result *victim = &results->victims[totals->place];
    victim->node = results->placement->node_of[totals->rank];
    for (int condition = 0; condition < 1 + results->loaded; condition++) {
        const struct own_total *ring = &totals->of[CB_BANDWIDTH_TEST][condition];
        victim->log_us[condition] +=
            ring->log_exchange_us / (double)ring->periods / results->roles->ranks_per_node;
        for (int test = 0; test < results->list->count; test++) {
            const struct own_total *total = &totals->of[test][condition];
            double lost_pct = 100 * (double)total->lost_ns / (double)total->spent_ns;
            if (lost_pct > results->tests[test].lost_pct) {
                results->tests[test].lost_pct = lost_pct;
                results->tests[test].lost_rank = totals->rank;
            }
        }
    }
}

static bool run_pass(struct cb_periods *periods, bool validates, struct cb_error *error)
{
    const struct cb_channel *world = &periods->job->world;
    struct schedule schedule = schedule_of(periods);
    periods->totals = (struct own_totals){.rank = world->rank, .place = periods->workloads->buffers.position};
    cb_watchdog_doing("preparing the buffers and the MPI windows");
    for (int i = 0; i < periods->workload_count && error->status == CB_OK; i++)
        cb_workload_open(&periods->workloads[i], validates, error);
    bool is_open = cb_channel_agree(world, error);
    if (is_open && validates)
        run_ring(periods, 0, NO_BLOCK, schedule.period_ns);
    else if (is_open)
        measure(periods, schedule);
    cb_watchdog_doing("freeing the MPI windows");
    for (int i = 0; i < periods->workload_count; i++)
        cb_workload_close(&periods->workloads[i], error);
    return cb_channel_agree(world, error);
}

bool cb_periods_run(struct cb_periods *periods, struct cb_error *error)
{
    if ((periods->job->settings->method.validate && !run_pass(periods, true, error)) ||
        !run_pass(periods, false, error))
        return false;
    cb_channel_gather(&periods->job->world, is_victim(periods) ? &periods->totals : NULL,
                      sizeof periods->totals, add_victim_rank, periods->results);
    return true;
}

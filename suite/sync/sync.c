/* cb_sync: compares the ways to start an iteration.
 *
 * OSU and IMB start each iteration with MPI_Barrier, but ranks leave a barrier at different times. That
 * spread is the skew, and a collective's time then includes waiting for the late ranks. cb_sync measures a
 * broadcast and an allreduce after each kind of start, and prints the skew and how much the time differs from
 * that with the synchronised start. */
#include "collective/collective.h"
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/report/json_records.h"
#include "common/report/report.h"
#include "common/run/driver.h"
#include "common/stats/median.h"
#include "suite/sync/empty.h"

#include <math.h>

/* A small message, because skew matters most when the call itself is short. */
enum { BYTES = 8 };

enum { EMPTY, BCAST, ALLREDUCE, BENCHMARKS };
static const struct cb_benchmark benchmarks[BENCHMARKS] = {
    {"empty", "", &cb_osu_collective, .operation = &cb_empty},
    {"bcast", "", &cb_osu_collective, .operation = &cb_bcast},
    {"allreduce", "", &cb_osu_collective, .operation = &cb_allreduce}};

/* The synchronised start comes first, because the others are compared with it. */
static const enum cb_start_kind starts[] = {CB_START_CLOCK, CB_START_BARRIER, CB_START_DOUBLE_BARRIER,
                                            CB_START_DISSEMINATION};
enum { STARTS = CB_LENGTH(starts) };

struct run {
    const struct cb_job *job;
    struct cb_driver *driver;
    struct cb_row rows[STARTS][BENCHMARKS];
    double setup_ms; /* the time that it took to synchronise the clocks */
    double read_ns;  /* the time of one read of the timer */
};

static double clock_read_ns(const struct cb_timer *timer)
{
    /* One read is too short to time, so we time batches. The median ignores those that were interrupted. */
    enum { READS = 100, BATCHES = 21 };
    double batches[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        int64_t first = cb_timer_ns(timer), last = first;
        for (int read = 0; read < READS; read++)
            last = cb_timer_ns(timer);
        batches[i] = (double)(last - first);
    }
    return cb_median(batches, BATCHES) / READS;
}

static void set_up_clock(struct run *state)
{
    const struct cb_timer *timer = &state->job->timer;
    cb_watchdog_doing("synchronising the clocks");
    state->read_ns = clock_read_ns(timer);
    cb_channel_max(&state->driver->team.all, 0); /* as a barrier, so that no wait for a late rank is timed */
    int64_t began_ns = cb_timer_ns(timer);
    cb_clock_synchronise(&state->driver->team.clock);
    state->setup_ms = (double)(cb_timer_ns(timer) - began_ns) / CB_MS;
}

static bool measure(struct run *state, int start, int benchmark, struct cb_error *error)
{
    struct cb_table table = state->driver->plan.tables[benchmark];
    table.method.start = starts[start];
    struct cb_row *row = &state->rows[start][benchmark];
    cb_watchdog_doing("measuring the %s start", cb_start_names[starts[start]]);
    if (cb_driver_row(state->driver, (struct cb_entry){&table, table.points[0]}, NULL, INT64_MAX, row,
                      error) &&
        state->driver->team.position == 0)
        cb_report_store(&state->driver->report, row, 1, error);
    return cb_channel_agree(&state->driver->team.all, error);
}

static void print_row(const struct run *state, int start)
{
    const struct cb_row *rows = state->rows[start], *reference = state->rows[0];
    printf("%-16s", cb_start_names[starts[start]]);
    /* The skew is the broadcast's, not the empty call's. The order in which ranks leave a real call affects
     * the next start. */
    if (rows[BCAST].start_abandoned)
        printf("%10s%10s", "-", "-");
    else
        printf("%10.2f%10.2f", rows[BCAST].measured.skew_us, rows[BCAST].measured.skew_p99_us);
    for (int i = BCAST; i < BENCHMARKS; i++) {
        if (rows[i].start_abandoned)
            printf("%12s", "-");
        else
            printf("%12.2f", rows[i].measured.p50_us);
        if (start == 0 || reference[i].start_abandoned)
            printf("%9s", "-");
        else
            printf("%+8.0f%%", 100 * (rows[i].measured.p50_us / reference[i].measured.p50_us - 1));
    }
    putchar('\n');
}

static void print_results(struct run *state, const struct cb_launch *launch, struct cb_error *error)
{
    double error_us = 0, bound_us = (double)state->driver->team.clock.bound_ns / CB_US;
    for (int start = 0; start < STARTS; start++)
        for (int i = 0; i < BENCHMARKS; i++)
            error_us = fmax(error_us, state->rows[start][i].clock_error_us);

    printf("# cb_sync %s\n", PACKAGE_VERSION);
    cb_launch_print(stdout, launch);
    printf("# Skew: from the first rank's entry into a broadcast to the last's. Bcast and Allreduce: a "
           "rank's time\n"
           "# in an %d-byte call, and how far that is off the time with the clock start. Microseconds; "
           "medians.\n"
           "%-16s%10s%10s%12s%9s%12s%9s\n",
           BYTES, "# Start", "Skew", "Skew P99", "Bcast", "Off", "Allreduce", "Off");
    for (int start = 0; start < STARTS; start++)
        print_row(state, start);
    printf("# OSU and IMB use the barrier start.\n");
    if (state->rows[0][BCAST].start_abandoned)
        printf("# These ranks cannot keep a synchronised start, most likely because they outnumber the "
               "cores.\n");
    printf("# Clock: set up in %.1f ms. Resynchronising found errors of up to %.2f us. Paths that are slower "
           "one\n"
           "# way can hide up to %.2f us more. A clock read takes %.0f ns, and an empty timed iteration %.0f "
           "ns.\n",
           state->setup_ms, error_us, bound_us, state->read_ns,
           state->rows[0][EMPTY].measured.p50_us * CB_US);

    if (state->driver->report.json.text) {
        struct cb_json json = cb_json_record(state->driver->report.json.text, "clock", launch);
        cb_json_real(&json, "setup_ms", state->setup_ms);
        cb_json_real(&json, "error_us", error_us);
        cb_json_real(&json, "bound_us", bound_us);
        cb_json_real(&json, "read_ns", state->read_ns);
        cb_json_finish(&json);
        cb_report_commit(&state->driver->report, error);
    }
}

static void compare_starts(struct run *state, struct cb_launch *launch, struct cb_error *error)
{
    const struct cb_job *job = state->job;
    bool reports = job->world.rank == 0;
    /* The driver must not try out the start. That would synchronise the clocks before we can time it. */
    bool ok = cb_driver_open(state->driver, false, error);
    if (ok) {
        cb_team_form(&state->driver->team, job, &state->driver->plan.tables[0]);
        set_up_clock(state);
    }
    /* The starts of one benchmark are measured one after another, so that the machine has little time to
     * change between them. */
    for (int benchmark = 0; ok && benchmark < BENCHMARKS; benchmark++)
        for (int start = 0; ok && start < STARTS; start++)
            ok = measure(state, start, benchmark, error);
    if (ok && reports)
        print_results(state, launch, error);
}

static bool complete_settings(struct cb_settings *settings, struct cb_error *error)
{
    (void)error;
    /* A fixed root and unchanged data, as in OSU and IMB, so that only the start differs from them. */
    settings->sizes.min_bytes = settings->sizes.max_bytes = BYTES;
    settings->method.root = CB_ROOT_FIXED;
    settings->method.touch = CB_TOUCH_NONE;
    settings->chosen.count = BENCHMARKS;
    for (int i = 0; i < BENCHMARKS; i++)
        settings->chosen.list[i] = i;
    return true;
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    struct run *state = cb_alloc(1, sizeof *state);
    state->job = job;
    state->driver = cb_driver_new(launch, job);
    const struct cb_program program = {.benchmarks = benchmarks, .benchmark_count = BENCHMARKS};
    if (cb_plan_make(&state->driver->plan, &program, state->job, error))
        compare_starts(state, launch, error);
    cb_driver_close(state->driver, error);
    free(state);
}

static const struct cb_tool tool = {.options = "iterations warmup policy timer expect json csv label timeout",
                                    .complete = complete_settings,
                                    .run = run};

const struct cb_program cb_program_sync = {.name = "cb_sync",
                                           .summary =
                                               "How far apart ranks leave MPI_Barrier and the other ways to "
                                               "start an iteration, and how that changes a result.",
                                           .tool = &tool};

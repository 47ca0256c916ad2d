/* cb_congestion: measures how much a job slows down while other jobs load the fabric.
 *
 * The nodes are divided into victims and congestors, as in GPCNeT (Chunduri and others, 2019). The victims
 * run three tests, both while the congestors are silent and while they send. The ratio of the two results is
 * the impact factor: if the ring latency is 2 us when quiet and 7 us under load, it is 3.5.
 *
 *   roles.h       divides the nodes
 *   traffic.h     lists the tests and the congestors, and workload.h runs one in the measuring loop
 *   periods.h     alternates quiet and loaded periods
 *   times.h       computes a factor and its confidence interval
 *   results.h     decides whether a factor may be reported, and whether it meets --max-impact
 *   summary.h     prints the results, and records.h writes them to the result files
 *
 * cb_network_load_test is the same program with GPCNeT's tables (gpcnet.h). cb_network_test has no
 * congestors, and runs GPCNeT's eight tests of an idle fabric. */
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/fabric/rails.h"
#include "suite/congestion/gpcnet.h"
#include "suite/congestion/operations.h"
#include "suite/congestion/periods.h"
#include "suite/congestion/records.h"
#include "suite/congestion/summary.h"
#include "suite/congestion/workload.h"

#include <inttypes.h>
#include <math.h>

#define COMMENT "# cb: "

enum program { CONGESTION, NETWORK_LOAD_TEST, NETWORK_TEST };

/* The plan's one table. It has all ranks, so the transport of every node is probed. */
static const struct cb_benchmark probed = {"ring", "", &cb_congestion_family, .operation = &cb_ring};

static bool complete_settings(struct cb_settings *settings, struct cb_error *error)
{
    (void)error;
    /* The iterations run back to back. A rank would time its neighbours' writing of their buffers. */
    settings->method.start = CB_START_NONE;
    settings->method.touch = CB_TOUCH_NONE;
    settings->method.keep_all = true;
    settings->sizes.count = 1;
    settings->sizes.list[0] = cb_congestion_own(settings)->bytes[CB_LATENCY_SIZE];
    return true;
}

static bool has_enough_nodes(enum program program, const struct cb_job *job, struct cb_error *error)
{
    int minimum = program == NETWORK_TEST ? CB_MIN_ROLE_NODES : CB_MIN_CONGESTION_NODES;
    if (job->placement.nodes >= minimum)
        return true;
    if (program != CONGESTION && job->world.rank == 0)
        cb_gpcnet_print_too_few_nodes(stdout, minimum);
    return cb_fail(error, "needs at least %d nodes, but the job has %d: %s. Ask for more, as with srun -N%d",
                   minimum, job->placement.nodes,
                   program == NETWORK_TEST
                       ? "every message must leave its node"
                       : "two victims must talk across the fabric while two other nodes load it",
                   minimum);
}

static void choose_seed(struct cb_congestion_settings *own, const struct cb_job *job)
{
    if (own->seed == CB_UNSET)
        own->seed = (uint32_t)cb_mix((uint64_t)cb_timer_ns(&job->timer));
    cb_channel_broadcast(&job->world, &own->seed, sizeof own->seed);
}

/* The usable rate of the ports that carried the probes, in MB/s, or 0 if it is unknown. If the nodes differ,
 * it is that of the fastest, so that no load is overstated. */
static double link_mb_per_s(const struct cb_survey *survey)
{
    double gbit_per_s = 0;
    for (int i = 0; i < survey->route_count; i++) {
        const struct cb_evidence *evidence = survey->routes[i].example;
        struct cb_rails rails = cb_rails_of(evidence);
        struct cb_port_rate *rates = cb_alloc(evidence->port_count, sizeof *rates);
        int used = 0;
        for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
            if (!evidence->same_node && cb_share_of(&rails, port) != CB_NO_SHARE)
                rates[used++] = port->card.rate;
        gbit_per_s = fmax(gbit_per_s, cb_usable_rate(rates, used));
        free(rates);
    }
    return cb_mb_per_s_of(gbit_per_s);
}

static bool print_header(enum program program, const struct cb_launch *launch,
                         const struct cb_congestion_results *results, struct cb_error *error)
{
    if (program == CONGESTION)
        printf("# cb_congestion %s\n", PACKAGE_VERSION);
    cb_launch_print(stdout, launch);
    if (program == NETWORK_TEST)
        printf(COMMENT "seed=%" PRId64 ";\n", results->own->seed);
    else
        cb_congestion_print_roles(stdout, program == CONGESTION ? "" : COMMENT, results);
    if (program != CONGESTION)
        cb_gpcnet_print_title(stdout, results);
    return cb_report_flush(error);
}

static void report(enum program program, struct cb_driver *driver, struct cb_congestion_results *results,
                   struct cb_error *error)
{
    cb_watchdog_doing("writing the results");
    results->link_mb_per_s = link_mb_per_s(&driver->launch->survey);
    cb_congestion_conclude(results);
    if (program == CONGESTION) {
        putchar('\n');
        cb_congestion_print_load(stdout, "", results);
        putchar('\n');
        cb_congestion_print_impact(stdout, results);
    } else {
        cb_gpcnet_print_tables(stdout, results);
    }
    if (program == NETWORK_LOAD_TEST)
        cb_congestion_print_load(stdout, COMMENT, results);
    if (cb_congestion_store(&driver->report, results, error) && cb_report_flush(error))
        cb_congestion_verdict(results, error);
}

static void measure(enum program program, struct cb_driver *driver, const struct cb_roles *roles,
                    struct cb_error *error)
{
    const struct cb_job *job = driver->job;
    bool reports = job->world.rank == 0;
    struct cb_congestion_results *results = cb_alloc(1, sizeof *results);
    results->own = cb_congestion_own(job->settings);
    results->placement = &job->placement;
    results->roles = roles;
    results->loaded = program != NETWORK_TEST;
    results->list = results->loaded ? &cb_victim_tests : &cb_network_tests;
    results->victims = cb_alloc(reports ? roles->of[CB_VICTIM].count : 0, sizeof *results->victims);
    for (int test = 0; test < CB_MAX_TESTS; test++)
        cb_test_times_init(&results->tests[test].times);

    struct cb_periods *periods = cb_periods_new(driver, results, error);
    if (error->status == CB_OK && cb_driver_open(driver, false, error) && reports)
        print_header(program, driver->launch, results, error);
    if (cb_channel_agree(&job->world, error) && cb_periods_run(periods, error) && reports)
        report(program, driver, results, error);
    cb_periods_free(periods);

    for (int test = 0; test < CB_MAX_TESTS; test++)
        cb_test_times_free(&results->tests[test].times);
    free(results->victims);
    free(results);
}

static void run(enum program program, struct cb_launch *launch, const struct cb_job *job,
                struct cb_error *error)
{
    struct cb_congestion_settings *own = cb_congestion_own(job->settings);
    struct cb_driver *driver = cb_driver_new(launch, job);
    struct cb_roles roles = {0};
    choose_seed(own, job);
    if (has_enough_nodes(program, job, error) && cb_plan_add(&driver->plan, job, &probed, error) &&
        cb_plan_check(&driver->plan, job, error) &&
        cb_roles_choose(&roles, &job->placement, own, program != NETWORK_TEST, error))
        measure(program, driver, &roles, error);
    cb_roles_free(&roles);
    cb_driver_close(driver, error);
}

#define CONGESTION_PROGRAM(NAME, WHICH, OPTIONS, SEED, SUMMARY)                                              \
    static void run_##NAME(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)       \
    {                                                                                                        \
        run(WHICH, launch, job, error);                                                                      \
    }                                                                                                        \
    static const struct cb_congestion_settings NAME##_defaults = CB_CONGESTION_DEFAULTS(SEED);               \
    static const struct cb_tool NAME##_tool = {.options =                                                    \
                                                   "validation expect json csv label progress timeout",      \
                                               .own_options = (OPTIONS),                                     \
                                               .own_defaults = &NAME##_defaults,                             \
                                               .own_bytes = sizeof NAME##_defaults,                          \
                                               .csv_heading = CB_CONGESTION_CSV_HEADING,                     \
                                               .csv_later_columns = "date warnings",                         \
                                               .complete = complete_settings,                                \
                                               .run = run_##NAME};                                           \
    const struct cb_program cb_program_##NAME = {                                                            \
        .name = "cb_" #NAME, .summary = (SUMMARY), .tool = &NAME##_tool}

/* With a fixed seed, two launches on the same nodes can be compared. GPCNeT draws new roles each time. */
CONGESTION_PROGRAM(congestion, CONGESTION, cb_congestion_options, 1,
                   "How much slower some nodes communicate while the other nodes load the fabric.");
CONGESTION_PROGRAM(network_load_test, NETWORK_LOAD_TEST, cb_congestion_options, CB_UNSET,
                   "The measurement of cb_congestion, in the tables of GPCNeT's network_load_test.");
CONGESTION_PROGRAM(network_test, NETWORK_TEST, cb_congestion_options + CB_OPTIONS_OF_CONGESTORS, CB_UNSET,
                   "Rings and collectives on an idle fabric, in the table of GPCNeT's network_test.");

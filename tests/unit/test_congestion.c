/* cb_congestion's confidence intervals and verdicts, on made-up times. */
#include "suite/congestion/results.h"
#include "tests/unit/check.h"

#include <string.h>

enum { TRIALS = 200, ITERATIONS = 300 };

static void add_period(struct cb_times *block, int iterations, double ns, double scatter)
{
    struct cb_times period = CB_NO_TIMES;
    for (int i = 0; i < iterations; i++)
        cb_times_add(&period, llround(ns * exp(scatter * random_normal())));
    cb_times_add_period(block, &period);
    cb_histogram_free(&period.histogram);
}

/* The times are log-normal around 10 us. The machine slows by half during the run, and each block and each
 * period has a speed of its own. Load multiplies every time by `factor`. */
static void make_up(struct cb_test_times *times, double factor, double noise)
{
    cb_test_times_init(times);
    for (int block = 0; block < CB_BLOCKS; block++) {
        double block_ns = 10000 * exp(noise * random_normal());
        for (int turn = 0; turn < 2; turn++) {
            int condition = (block + turn) % 2;
            double drift = 1 + 0.5 * (2 * block + turn) / (2 * CB_BLOCKS);
            double ns = block_ns * drift * exp(noise * random_normal()) * (condition ? factor : 1);
            add_period(&times->of[block][condition], ITERATIONS, ns, 0.3);
        }
    }
}

static void the_interval_holds_the_true_factor_and_is_narrow(void)
{
    int covered[CB_STATISTICS] = {0};
    double width[CB_STATISTICS] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct cb_test_times times;
        make_up(&times, 3, 0.05);
        for (int i = 0; i < CB_STATISTICS; i++) {
            struct cb_impact impact = cb_impact_of(&times, CB_BLOCKS, i);
            covered[i] += impact.low <= 3 && 3 <= impact.high;
            width[i] += (impact.high / impact.low - 1) / TRIALS;
        }
        cb_test_times_free(&times);
    }
    printf("# covered %d and %d of %d; widths %.3f and %.3f\n", covered[0], covered[1], TRIALS, width[0],
           width[1]);
    for (int i = 0; i < CB_STATISTICS; i++)
        CHECK(covered[i] >= 0.88 * TRIALS);
    /* The periods' own noise alone gives the mean a width of 2 * 2.09 * 0.05 * sqrt(2 / 20) = 0.066. */
    CHECK(width[CB_MEAN] > 0.06 && width[CB_MEAN] < 0.09);
    CHECK(width[CB_P99] < 0.2);
}

static void a_slow_ring_counts_in_full_although_it_has_few_iterations(void)
{
    struct cb_test_times times;
    cb_test_times_init(&times);
    for (int block = 0; block < CB_BLOCKS; block++) {
        add_period(&times.of[block][CB_QUIET], 1000, 2000, 0);
        add_period(&times.of[block][CB_LOADED], block == 7 ? 10 : 1000, block == 7 ? 200000 : 2000, 0);
    }
    CHECK(fabs(cb_impact_of(&times, CB_BLOCKS, CB_MEAN).factor - (19 + 100) / 20.0) < 0.001);
    CHECK(fabs(cb_impact_of(&times, CB_BLOCKS, CB_P99).factor - 100) < 0.5);
    cb_test_times_free(&times);
}

struct made_up_run {
    double factor, max_impact, lost_pct;
    double shares_pct[2]; /* of the all-to-all and the incast */
};

static struct cb_error verdict;

/* Returns the mean's factor in the last test, which is the one that loses CPU time. */
static double judge(struct made_up_run run)
{
    static char hosts[][CB_MAX_HOST] = {"n0", "n1"};
    static int node_of[] = {0, 1};
    static struct cb_congestion_results results;
    struct cb_congestion_settings own = CB_CONGESTION_DEFAULTS(1);
    struct cb_placement placement = {.node_of = node_of, .hosts = hosts};
    struct cb_roles roles = {1,
                             .of = {[CB_ALLTOALL].count = 2, [CB_INCAST].count = 2, [CB_VICTIM].count = 2}};
    struct cb_victim_result victims[2] = {{.node = 0}, {.node = 1}};
    own.max_impact = run.max_impact;
    results = (struct cb_congestion_results){&own,
                                             &placement,
                                             &roles,
                                             &cb_victim_tests,
                                             .loaded = true,
                                             .blocks = CB_BLOCKS,
                                             .link_mb_per_s = 100,
                                             .victims = victims};
    for (int i = 0; i < 2; i++)
        results.congestors[i].link_mb_per_s = run.shares_pct[i];
    for (int test = 0; test < cb_victim_tests.count; test++)
        make_up(&results.tests[test].times, run.factor, 0.02);
    struct cb_test_result *last = &results.tests[cb_victim_tests.count - 1];
    last->lost_pct = run.lost_pct;
    last->lost_rank = 1;
    cb_congestion_conclude(&results);
    verdict = (struct cb_error){0};
    cb_congestion_verdict(&results, &verdict);
    for (int test = 0; test < cb_victim_tests.count; test++)
        cb_test_times_free(&results.tests[test].times);
    return last->impacts[CB_MEAN].factor;
}

static bool ended(enum cb_status status, const char *words)
{
    return verdict.status == status && strstr(verdict.text, words);
}

static void the_limit_is_held_against_the_whole_interval(void)
{
    judge((struct made_up_run){2, .max_impact = 2.5, .shares_pct = {50, 50}});
    CHECK(ended(CB_OK, ""));
    judge((struct made_up_run){2, .max_impact = 1.5, .shares_pct = {50, 50}});
    CHECK(ended(CB_UNEXPECTED, "exceeds"));
    judge((struct made_up_run){2, .max_impact = 2.04, .shares_pct = {50, 50}});
    CHECK(ended(CB_UNCONFIRMED, "may exceed"));
}

static void a_busy_cpu_withholds_the_factors_of_its_test_only(void)
{
    CHECK(isfinite(judge((struct made_up_run){2, .lost_pct = 4, .shares_pct = {50, 50}})));
    CHECK(ended(CB_OK, ""));
    CHECK(isnan(judge((struct made_up_run){2, .lost_pct = 6, .shares_pct = {50, 50}})));
    CHECK(ended(CB_UNCONFIRMED, "rank 1 on n1 lost 6%"));
    judge((struct made_up_run){2, .max_impact = 1.5, .lost_pct = 6, .shares_pct = {50, 50}});
    CHECK(ended(CB_UNEXPECTED, "of ring-"));
}

static void one_weak_congestor_allows_a_failure_but_no_pass(void)
{
    CHECK(isfinite(judge((struct made_up_run){2, .max_impact = 3, .shares_pct = {50, 0.5}})));
    CHECK(ended(CB_UNCONFIRMED, "incast reached under 1%"));
    judge((struct made_up_run){2, .max_impact = 1.5, .shares_pct = {50, 0.5}});
    CHECK(ended(CB_UNEXPECTED, "exceeds"));
    CHECK(isnan(judge((struct made_up_run){2, .shares_pct = {0, 0.5}})));
    CHECK(ended(CB_UNCONFIRMED, "the load did not run"));
}

int main(void)
{
    RUN(the_interval_holds_the_true_factor_and_is_narrow);
    RUN(a_slow_ring_counts_in_full_although_it_has_few_iterations);
    RUN(the_limit_is_held_against_the_whole_interval);
    RUN(a_busy_cpu_withholds_the_factors_of_its_test_only);
    RUN(one_weak_congestor_allows_a_failure_but_no_pass);
    return failures != 0;
}

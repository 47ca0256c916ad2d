#include "common/measure/controller.h"
#include "common/measure/roots.h"
#include "common/stats/mean.h"
#include "tests/unit/check.h"

struct outcome {
    enum cb_stop stop;
    int64_t iterations, by_root[CB_MAX_ROOTS], now_ns;
    int64_t cold_roots; /* changes of root that had too few untimed iterations */
};

/* Runs a pass whose iterations take `iteration_ns` each and are late with the chance `lateness`. Once there
 * are enough iterations for a confidence interval, the pass has the given precision. */
static struct outcome simulate(struct cb_run_length run_length, int roots, int64_t iteration_ns,
                               double lateness, double precision)
{
    struct cb_controller controller;
    cb_controller_init(&controller, run_length, roots, false);
    struct outcome outcome = {0};
    for (int last_root = 0;;) {
        struct cb_situation situation = {outcome.now_ns, 50 * CB_MS,
                                         .precision = outcome.iterations >= CB_MIN_BATCHES ? precision : NAN};
        struct cb_decision decision = cb_controller_decide(&controller, &situation);
        outcome.stop = decision.stop;
        if (decision.stop)
            return outcome;
        struct cb_burst_spec burst = decision.burst;
        int late = 0;
        for (int i = 0; i < burst.timed; i++)
            late += random_unit() < lateness;
        outcome.cold_roots += burst.root_index != last_root && burst.untimed < run_length.root_warmup;
        last_root = burst.root_index;
        outcome.iterations += burst.timed - late;
        outcome.by_root[burst.root_index] += burst.timed - late;
        outcome.now_ns += iteration_ns * (burst.untimed + burst.timed);
        cb_controller_burst_done(&controller, burst, late, outcome.now_ns);
    }
}

static const struct cb_run_length adaptive = {.rule.iterations = 1000,
                                              .rule.budget_ns = 100 * CB_MS,
                                              .rule.precision = 0.01,
                                              .rule.tolerance = 0.05,
                                              .rule.widest = INFINITY,
                                              .rule.max_iterations = INT32_MAX,
                                              .warmup = 2,
                                              .root_warmup = 2};

static void an_exact_count_is_exact_and_evenly_shared(void)
{
    for (int repeat = 0; repeat < 2000; repeat++) {
        int roots = 1 + (int)random_below(CB_MAX_ROOTS);
        struct cb_run_length exact = {.rule.exact = true,
                                      .rule.iterations = 1 + random_below(repeat % 2 ? 30 : 30000),
                                      .root_warmup = 2};
        struct outcome outcome = simulate(exact, roots, 1 + random_below(CB_MS), 0.1, NAN);
        CHECK(outcome.stop == CB_STOP_COUNT && outcome.iterations == exact.rule.iterations &&
              outcome.cold_roots == 0);
        for (int root = 0; root < roots; root++)
            CHECK(outcome.by_root[root] ==
                  exact.rule.iterations / roots + (root < exact.rule.iterations % roots));
    }
}

static void adaptive_rows_end_after_whole_cycles(void)
{
    for (int repeat = 0; repeat < 2000; repeat++) {
        int roots = 1 + (int)random_below(CB_MAX_ROOTS);
        struct outcome outcome =
            simulate(adaptive, roots, (int64_t)exp(21 * random_unit()), 0.1, 0.02 * random_unit());
        CHECK(outcome.iterations > 0 && outcome.iterations <= adaptive.rule.iterations);
        CHECK(outcome.by_root[0] * roots == outcome.iterations &&
              outcome.by_root[roots - 1] == outcome.by_root[0]);
    }
}

static void adaptive_rows_end_for_each_reason(void)
{
    CHECK(simulate(adaptive, 2, CB_US, 0, 0.005).stop == CB_STOP_PRECISION);
    CHECK(simulate(adaptive, 2, CB_US, 0, 0.05).iterations == adaptive.rule.iterations);
    struct outcome slow = simulate(adaptive, 1, CB_MS, 0, 0.05);
    CHECK(slow.stop == CB_STOP_TIME && slow.now_ns < 115 * CB_MS);
}

static void imprecise_rows_run_longer_up_to_a_limit(void)
{
    CHECK(simulate(adaptive, 1, CB_US, 0, 0.199).iterations == 4 * adaptive.rule.iterations);
    CHECK(simulate(adaptive, 1, CB_US, 0, 5).iterations == 10 * adaptive.rule.iterations);
    CHECK(simulate(adaptive, 1, CB_MS, 0, 5).now_ns < 1100 * CB_MS);
    CHECK(simulate(adaptive, 1, CB_MS, 0, 0.03).now_ns < 70 * CB_MS);
    CHECK(simulate(adaptive, 1, CB_SECOND, 0, 0.05).iterations == CB_MIN_BATCHES);
    CHECK(simulate(adaptive, 1, CB_SECOND, 0, 0.2).iterations == CB_MIN_ITERATIONS);

    struct cb_run_length limited = adaptive;
    limited.rule.widest = 0.02;
    CHECK(simulate(limited, 1, CB_US, 0, 0.03).iterations == 10 * adaptive.rule.iterations);
    limited.rule.max_iterations = limited.rule.iterations;
    CHECK(simulate(limited, 1, CB_US, 0, 0.03).iterations == adaptive.rule.iterations);
}

static void lateness_is_not_repeated_without_end(void)
{
    CHECK(simulate(adaptive, 2, CB_US, 1, NAN).stop == CB_STOP_LATE);
    CHECK(simulate((struct cb_run_length){.rule.exact = true, .rule.iterations = 1}, 1, CB_US, 1, NAN).stop ==
          CB_STOP_LATE);
}

static void roots_spread_over_nodes_and_places(void)
{
    static int group[1024], node_of[1024];
    for (int i = 0; i < 1024; i++) {
        group[i] = i;
        node_of[i] = i / 128;
    }
    struct cb_roots roots = cb_roots_spread(group, 1024, node_of);
    CHECK(roots.count == CB_MAX_ROOTS);
    for (int i = 0; i < roots.count; i++)
        CHECK(roots.positions[i] / 128 == i && roots.positions[i] % 128 == 16 * i);

    roots = cb_roots_spread(group, 5, node_of);
    CHECK(roots.count == 5);
    for (int i = 0; i < roots.count; i++)
        CHECK(roots.positions[i] == i);
}

int main(void)
{
    RUN(an_exact_count_is_exact_and_evenly_shared);
    RUN(adaptive_rows_end_after_whole_cycles);
    RUN(adaptive_rows_end_for_each_reason);
    RUN(imprecise_rows_run_longer_up_to_a_limit);
    RUN(lateness_is_not_repeated_without_end);
    RUN(roots_spread_over_nodes_and_places);
    return failures > 0;
}

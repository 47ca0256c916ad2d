/* Do 95% intervals cover the truth, with the default stopping rule on and iterations that are not
 * independent? */
#include "common/measure/controller.h"
#include "common/stats/mean.h"
#include "tests/unit/check.h"

enum { LAUNCHES = 2000 };

/* Times with a true mean of 1: log-normal noise with a memory, and now and then an interruption with a Pareto
 * tail. */
struct noise {
    const char *name;
    double sigma, memory; /* memory: the correlation of neighbouring iterations */
    double spike_share, spike_mean, spike_shape;
};

static double next_time(const struct noise *noise, double *state)
{
    *state = noise->memory * *state + sqrt(1 - noise->memory * noise->memory) * random_normal();
    double time = exp(noise->sigma * *state - noise->sigma * noise->sigma / 2);
    if (random_unit() < noise->spike_share)
        time +=
            noise->spike_mean * (1 - 1 / noise->spike_shape) * pow(random_unit(), -1 / noise->spike_shape);
    return time / (1 + noise->spike_share * noise->spike_mean);
}

static bool launch_covers(const struct noise *noise, int64_t max_iterations)
{
    struct cb_controller controller;
    cb_controller_init(&controller,
                       (struct cb_run_length){.rule.iterations = max_iterations,
                                              .rule.budget_ns = CB_SECOND,
                                              .rule.precision = CB_ADAPTIVE_PRECISION,
                                              .rule.tolerance = CB_ADAPTIVE_TOLERANCE,
                                              .rule.widest = INFINITY,
                                              .rule.max_iterations = INT32_MAX},
                       1, false);
    struct cb_batches batches = {0};
    double state = random_normal();
    for (int64_t now_ns = 0;;) {
        if (cb_controller_cycle_ended(&controller))
            cb_batches_end_cycle(&batches);
        double precision = cb_batches_precision(&batches), mean = cb_batches_mean(&batches);
        struct cb_order order = cb_controller_next(
            &controller, &(struct cb_situation){now_ns, CB_SECOND, .precision = precision});
        if (order.stop)
            return fabs(mean - 1) <= precision * mean;
        for (int i = 0; i < order.iterations; i++)
            cb_batches_add(&batches, next_time(noise, &state));
        now_ns += order.iterations * CB_US;
        cb_controller_note(&controller, &order, 0, now_ns);
    }
}

static void intervals_cover_the_truth(void)
{
    static const struct noise noises[] = {
        {"independent", 0.1, 0, 0, 0, 2},           {"correlated", 0.03, 0.9, 0, 0, 2},
        {"slowly wandering", 0.05, 0.98, 0, 0, 2},  {"log-normal", 1, 0.5, 0, 0, 2},
        {"Pareto spikes", 0.05, 0.8, 0.02, 3, 2.5}, {"rare Pareto spikes", 0.05, 0.9, 0.005, 10, 2.1},
    };
    for (int i = 0; i < CB_LENGTH(noises); i++) {
        int covered = 0;
        for (int launch = 0; launch < LAUNCHES; launch++)
            covered += launch_covers(&noises[i], 1000);
        printf("# %s: %.1f%% covered\n", noises[i].name, 100.0 * covered / LAUNCHES);
        CHECK(covered >= 0.9 * LAUNCHES);
    }
}

int main(void)
{
    RUN(intervals_cover_the_truth);
    return failures > 0;
}

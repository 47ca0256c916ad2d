/* Tests that the 95% confidence intervals cover the true mean, under the default stopping rule and with
 * iterations that are not independent. */
#include "common/measure/controller.h"
#include "common/stats/mean.h"
#include "tests/unit/check.h"

enum { LAUNCHES = 2000 };

/* Times with a true mean of 1: autocorrelated log-normal noise, and now and then a spike with a Pareto
 * tail. */
struct noise {
    const char *name;
    double sigma;                   /* of the logarithm */
    double autocorrelation;         /* of neighbouring iterations */
    double spike_share;             /* of the iterations */
    double spike_mean, spike_shape; /* of the Pareto distribution */
};

static double next_time(const struct noise *noise, double *state)
{
    *state = noise->autocorrelation * *state +
             sqrt(1 - noise->autocorrelation * noise->autocorrelation) * random_normal();
    double time = exp(noise->sigma * *state - noise->sigma * noise->sigma / 2);
    if (random_unit() < noise->spike_share)
        time +=
            noise->spike_mean * (1 - 1 / noise->spike_shape) * pow(random_unit(), -1 / noise->spike_shape);
    return time / (1 + noise->spike_share * noise->spike_mean);
}

static bool launch_covers(const struct noise *noise, int64_t budget_iterations)
{
    struct cb_controller controller;
    cb_controller_init(&controller,
                       (struct cb_run_length){.rule.iterations = budget_iterations,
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
        struct cb_decision decision = cb_controller_decide(
            &controller, &(struct cb_situation){now_ns, CB_SECOND, .precision = precision});
        if (decision.stop)
            return fabs(mean - 1) <= precision * mean;
        for (int i = 0; i < decision.burst.timed; i++)
            cb_batches_add(&batches, next_time(noise, &state));
        now_ns += decision.burst.timed * CB_US;
        cb_controller_burst_done(&controller, decision.burst, 0, now_ns);
    }
}

static void confidence_intervals_cover_the_true_mean(void)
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
    RUN(confidence_intervals_cover_the_true_mean);
    return failures > 0;
}

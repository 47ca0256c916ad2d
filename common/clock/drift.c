#include "common/clock/drift.h"

#include "common/base/numbers.h"

#include <math.h>

/* The standard deviation of the rate before any measurement. Real clocks differ by up to about 100 ppm. This
 * prior keeps two noisy offsets that are close in time from producing a wild rate. */
#define RATE_PRIOR 100e-6

/* The process noise: temperature moves a crystal's rate by about this much in a second. */
#define RATE_WANDER 0.1e-6

/* An error of this many standard deviations restarts the filter. Normal noise gets there once in 16,000
 * times. */
#define RESTART_SIGMAS 4

struct cb_clock_map cb_clock_map_chain(const struct cb_clock_map *first, const struct cb_clock_map *second)
{
    int64_t anchor_ns = first->anchor_ns;
    return (struct cb_clock_map){
        .anchor_ns = anchor_ns,
        .offset_ns = cb_clock_map_apply(second, anchor_ns + first->offset_ns) - anchor_ns,
        .rate = first->rate + second->rate + first->rate * second->rate,
    };
}

/* The variance of one measured offset. Its standard deviation has three parts:
 *  - 5 ns, so that no measurement counts as exact;
 *  - 2% of the shortest delay, since the two directions differ by a few per cent even at best;
 *  - half of any delay beyond the shortest, since that queueing may all have been in one direction. */
static double noise_variance(const struct cb_drift *drift, int64_t delay_ns)
{
    double sigma = 5 + 0.02 * (double)drift->min_delay_ns + 0.5 * (double)(delay_ns - drift->min_delay_ns);
    return sigma * sigma;
}

/* The filter's prediction step: moves the anchor to `at_ns`, and grows the uncertainty with the time
 * passed. */
static void predict(struct cb_drift *drift, int64_t at_ns)
{
    double dt = (double)(at_ns - drift->map.anchor_ns), wander = RATE_WANDER * RATE_WANDER * dt / CB_SECOND;
    drift->map.offset_ns = cb_clock_map_apply(&drift->map, at_ns) - at_ns;
    drift->map.anchor_ns = at_ns;
    drift->offset_variance += 2 * dt * drift->covariance + dt * dt * (drift->rate_variance + wander / 3);
    drift->covariance += dt * (drift->rate_variance + wander / 2);
    drift->rate_variance += wander;
}

/* Forgets all earlier offsets. The rate keeps its estimate, but becomes as uncertain as it was at first. */
static void restart(struct cb_drift *drift, int64_t at_ns, int64_t offset_ns, double noise)
{
    drift->map.anchor_ns = at_ns;
    drift->map.offset_ns = offset_ns;
    drift->offset_variance = noise;
    drift->covariance = 0;
    drift->rate_variance = RATE_PRIOR * RATE_PRIOR;
    drift->started = true;
}

struct cb_drift_residual cb_drift_update(struct cb_drift *drift, int64_t at_ns, int64_t offset_ns,
                                         int64_t delay_ns)
{
    delay_ns = cb_max(delay_ns, 0);
    drift->min_delay_ns = drift->started ? cb_min(drift->min_delay_ns, delay_ns) : delay_ns;
    double noise = noise_variance(drift, delay_ns);
    if (!drift->started) {
        restart(drift, at_ns, offset_ns, noise);
        return (struct cb_drift_residual){0};
    }

    double dt = (double)(at_ns - drift->map.anchor_ns);
    predict(drift, at_ns);
    struct cb_drift_residual residual = {.error_ns = offset_ns - drift->map.offset_ns};
    double error = (double)residual.error_ns, error_variance = drift->offset_variance + noise;
    residual.restarted = error * error > RESTART_SIGMAS * RESTART_SIGMAS * error_variance;
    if (residual.restarted) {
        restart(drift, at_ns, offset_ns, noise);
        /* The cause may be a rate far beyond the prior, and not a jump. Allow for such a rate, so that the
         * next offset can decide. */
        drift->rate_variance += dt > 0 ? error * error / (dt * dt) : 0;
        return residual;
    }

    /* The filter's update step. */
    double offset_gain = drift->offset_variance / error_variance,
           rate_gain = drift->covariance / error_variance;
    drift->map.offset_ns += llround(offset_gain * error);
    drift->map.rate += rate_gain * error;
    drift->rate_variance -= rate_gain * drift->covariance;
    drift->covariance *= 1 - offset_gain;
    drift->offset_variance *= 1 - offset_gain;
    return residual;
}

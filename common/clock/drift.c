#include "common/clock/drift.h"

#include "common/base/numbers.h"

#include <math.h>

#define RATE_PRIOR 100e-6
/* Temperature moves a crystal's rate by about this much in a second. */
#define RATE_WANDER 0.1e-6
#define SURPRISE_SIGMAS 4

struct cb_clock_map cb_clock_map_chain(const struct cb_clock_map *first, const struct cb_clock_map *second)
{
    int64_t anchor_ns = first->anchor_ns;
    return (struct cb_clock_map){
        .anchor_ns = anchor_ns,
        .offset_ns = cb_clock_map_apply(second, anchor_ns + first->offset_ns) - anchor_ns,
        .rate = first->rate + second->rate + first->rate * second->rate,
    };
}

/* The two directions differ by a few per cent of the delay, and any delay beyond the least seen may be
 * one-sided. */
static double noise_variance(const struct cb_drift *drift, int64_t delay_ns)
{
    double sigma = 5 + 0.02 * (double)drift->min_delay_ns + 0.5 * (double)(delay_ns - drift->min_delay_ns);
    return sigma * sigma;
}

static void predict(struct cb_drift *drift, int64_t at_ns)
{
    double dt = (double)(at_ns - drift->map.anchor_ns), wander = RATE_WANDER * RATE_WANDER * dt / CB_SECOND;
    drift->map.offset_ns = cb_clock_map_apply(&drift->map, at_ns) - at_ns;
    drift->map.anchor_ns = at_ns;
    drift->offset_variance += 2 * dt * drift->covariance + dt * dt * (drift->rate_variance + wander / 3);
    drift->covariance += dt * (drift->rate_variance + wander / 2);
    drift->rate_variance += wander;
}

/* Trusts this offset alone, and the rate no more than at first. */
static void restart(struct cb_drift *drift, int64_t at_ns, int64_t offset_ns, double noise)
{
    drift->map.anchor_ns = at_ns;
    drift->map.offset_ns = offset_ns;
    drift->offset_variance = noise;
    drift->covariance = 0;
    drift->rate_variance = RATE_PRIOR * RATE_PRIOR;
    drift->started = true;
}

struct cb_drift_surprise cb_drift_update(struct cb_drift *drift, int64_t at_ns, int64_t offset_ns,
                                         int64_t delay_ns)
{
    delay_ns = cb_max(delay_ns, 0);
    drift->min_delay_ns = drift->started ? cb_min(drift->min_delay_ns, delay_ns) : delay_ns;
    double noise = noise_variance(drift, delay_ns);
    if (!drift->started) {
        restart(drift, at_ns, offset_ns, noise);
        return (struct cb_drift_surprise){0};
    }

    double dt = (double)(at_ns - drift->map.anchor_ns);
    predict(drift, at_ns);
    struct cb_drift_surprise surprise = {.error_ns = offset_ns - drift->map.offset_ns};
    double error = (double)surprise.error_ns, spread = drift->offset_variance + noise;
    surprise.surprising = error * error > SURPRISE_SIGMAS * SURPRISE_SIGMAS * spread;
    if (surprise.surprising) {
        restart(drift, at_ns, offset_ns, noise);
        /* The cause may be a rate far beyond the prior: let the next offset tell. */
        drift->rate_variance += dt > 0 ? error * error / (dt * dt) : 0;
        return surprise;
    }

    double offset_gain = drift->offset_variance / spread, rate_gain = drift->covariance / spread;
    drift->map.offset_ns += llround(offset_gain * error);
    drift->map.rate += rate_gain * error;
    drift->rate_variance -= rate_gain * drift->covariance;
    drift->covariance *= 1 - offset_gain;
    drift->offset_variance *= 1 - offset_gain;
    return surprise;
}

/* Estimates the offset and the rate of one clock against another. It makes no MPI call. See clock.h. */
#ifndef CB_CLOCK_DRIFT_H
#define CB_CLOCK_DRIFT_H

#include <stdbool.h>
#include <stdint.h>

/* A linear map from one clock to another. */
struct cb_clock_map {
    int64_t anchor_ns; /* a time on the first clock */
    int64_t offset_ns; /* how far the second clock is ahead at that time */
    double rate;       /* how fast the offset grows: 1e-6 is 1 us a second, or 1 ppm */
};

static inline int64_t cb_clock_map_apply(const struct cb_clock_map *map, int64_t ns)
{
    return ns + map->offset_ns + (int64_t)(map->rate * (double)(ns - map->anchor_ns));
}

static inline int64_t cb_clock_map_invert(const struct cb_clock_map *map, int64_t mapped_ns)
{
    int64_t ns = mapped_ns - map->offset_ns;
    return ns - (int64_t)(map->rate / (1 + map->rate) * (double)(ns - map->anchor_ns));
}

/* The map that applies `first`, then `second`. */
struct cb_clock_map cb_clock_map_chain(const struct cb_clock_map *first, const struct cb_clock_map *second);

/* A Kalman filter whose state is the offset and the rate. Starts zeroed. */
struct cb_drift {
    struct cb_clock_map map; /* the estimate, anchored at the last measurement */
    double offset_variance;  /* of the estimated offset, in ns^2 */
    double rate_variance;    /* of the estimated rate */
    double covariance;       /* between the two, in ns */
    int64_t min_delay_ns;    /* the shortest one-way delay of any measurement */
    bool started;            /* there has been a measurement */
};

/* How a measurement compares with the filter's prediction. Both are zero for the first measurement. */
struct cb_drift_residual {
    int64_t error_ns; /* the measured offset minus the predicted offset */
    bool restarted;   /* the error was too large to be noise: a clock has jumped or changed its rate */
};

/* Adds an offset that was measured at `at_ns`, by messages that took `delay_ns` each way. */
struct cb_drift_residual cb_drift_update(struct cb_drift *drift, int64_t at_ns, int64_t offset_ns,
                                         int64_t delay_ns);

#endif

/* The arithmetic of following another clock. Makes no MPI call. */
#ifndef CB_CLOCK_DRIFT_H
#define CB_CLOCK_DRIFT_H

#include <stdbool.h>
#include <stdint.h>

/* A straight line from one clock to another: at `anchor_ns` the other is `offset_ns` ahead, and it gains
 * `rate`. */
struct cb_clock_map {
    int64_t anchor_ns, offset_ns;
    double rate;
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

/* A Kalman filter over offset and rate. Its prior is that real clocks part by some tens of ppm, so two noisy
 * offsets close in time cannot produce a wild rate. Starts zeroed. */
struct cb_drift {
    struct cb_clock_map map;
    double offset_variance, covariance, rate_variance;
    int64_t min_delay_ns;
    bool started;
};

struct cb_drift_surprise {
    int64_t error_ns; /* the measured offset less the predicted one; 0 the first time */
    bool surprising;  /* more than noise explains: the clock stepped or changed its rate */
};

/* Takes in an offset measured at `at_ns`, by messages that took `delay_ns` each way. */
struct cb_drift_surprise cb_drift_update(struct cb_drift *drift, int64_t at_ns, int64_t offset_ns,
                                         int64_t delay_ns);

#endif

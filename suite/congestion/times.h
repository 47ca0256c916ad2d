/* The times of a test's iterations, and the factor by which load makes them longer. It makes no MPI call.
 *
 * The factor is the ratio of two statistics, each over all iterations of all victim ranks: the mean or the
 * 99th percentile under load, over the same without load.
 *
 * Every period has the same weight, however many iterations fitted into it. Suppose that one ring in twenty
 * crosses a hot spot, and is 100 times slower. It has only 0.05% of the iterations, so by their number it
 * would be missing from the 99th percentile. By its weight it has 5%, as it would if all rings ran equally
 * many iterations.
 *
 * The factor's confidence interval comes from the jackknife. The run is divided into blocks, each with as
 * many quiet periods as loaded ones. We compute the factor again with each block left out in turn, and see
 * how much its logarithm scatters. A slow spell of the machine is in both halves of a block, so it widens the
 * interval little. Unlike a mean of the blocks' own percentiles, this also works if a block has few
 * iterations. */
#ifndef CB_CONGESTION_TIMES_H
#define CB_CONGESTION_TIMES_H

#include "common/stats/histogram.h"

/* A run that is out of time ends early, but not with fewer blocks than the minimum. */
enum { CB_BLOCKS = 20, CB_MIN_BLOCKS = 6 };

/* In an octave. A percentile is then within 0.2% of the true one. */
enum { CB_TIME_BINS = 256 };

enum cb_condition_of_period { CB_QUIET, CB_LOADED };
enum cb_statistic { CB_MEAN, CB_P99, CB_STATISTICS };

/* Starts as CB_NO_TIMES. */
struct cb_times {
    int64_t samples;               /* of a block: one for each iteration of each rank */
    struct cb_histogram histogram; /* of nanoseconds. It counts samples in a period, and weights in a block */
    double sum_ns;                 /* of all that the histogram counts */
};
#define CB_NO_TIMES ((struct cb_times){.histogram.bins = CB_TIME_BINS})

void cb_times_add(struct cb_times *period, int64_t ns);
void cb_times_add_period(struct cb_times *block, const struct cb_times *period);

struct cb_test_times {
    struct cb_times of[CB_BLOCKS][2]; /* by block, quiet and loaded */
};

void cb_test_times_init(struct cb_test_times *times);
void cb_test_times_free(struct cb_test_times *times);

/* The times of all blocks together. The caller frees the histogram. */
struct cb_times cb_test_times_pooled(const struct cb_test_times *times, int condition);

/* NaN stands for what too few iterations cannot tell. A 99th percentile needs 100 samples. */
struct cb_impact {
    double ns[2];             /* of an iteration, quiet and loaded */
    double factor, low, high; /* with its 95% confidence interval */
};

/* From the first `blocks` blocks, which must be all that have times. */
struct cb_impact cb_impact_of(const struct cb_test_times *times, int blocks, enum cb_statistic statistic);

#endif

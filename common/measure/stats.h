/* Statistics in constant memory. Makes no MPI call. All structures start zeroed. */
#ifndef CB_MEASURE_STATS_H
#define CB_MEASURE_STATS_H

#include <stdbool.h>
#include <stdint.h>

/* The mean of correlated values, with an interval from the means of batches. A batch is one or more whole
 * cycles: when the array fills, neighbours merge. */
enum { CB_FEWEST_BATCHES = 5, CB_MAX_BATCHES = 40 };
struct cb_batches {
    struct cb_batch {
        double sum;
        int64_t count;
    } all, open, closed[CB_MAX_BATCHES];
    int count, merges;
    int64_t open_cycles, count_at_close;
};

void cb_batches_add(struct cb_batches *batches, double value);

/* Ends a cycle; does nothing if no value was added since the last. */
void cb_batches_end_cycle(struct cb_batches *batches);

/* NaN without values. */
double cb_batches_mean(const struct cb_batches *batches);

/* Half the width of the 95% interval, as a fraction of the mean. NaN with fewer than five batches. */
double cb_batches_precision(const struct cb_batches *batches);

/* How single values scatter. */
struct cb_spread {
    int64_t count;
    double mean, squares, least, most;
};

void cb_spread_add(struct cb_spread *spread, double value);

/* The sample variance. NaN with fewer than two values. */
double cb_spread_variance(const struct cb_spread *spread);

/* Order statistics of times: exact below 2048 ns and within 0.05% above, in 0.3 MiB at most. */
enum { CB_HISTOGRAM_STEPS = 1024, CB_HISTOGRAM_OCTAVES = 38 };
struct cb_histogram {
    int64_t total;
    int64_t *octaves[CB_HISTOGRAM_OCTAVES]; /* allocated when first used */
};

void cb_histogram_add(struct cb_histogram *histogram, int64_t ns);
void cb_histogram_free(struct cb_histogram *histogram);

/* The k-th smallest value, counted from 1. NaN if there is none. */
double cb_histogram_kth(const struct cb_histogram *histogram, int64_t k);

/* The middle value, or the mean of the two in the middle. */
double cb_histogram_median(const struct cb_histogram *histogram);

/* OSU's definition: of `total` values, percentile p is number floor(total * p / 100), or the first. */
int64_t cb_percentile_index(int64_t total, int percentile);

/* Whether a value can lie beyond it: P99 takes 100 values, and P90 ten. Any number has a middle. */
bool cb_percentile_is_supported(int64_t total, int percentile);

#endif

/* Percentiles of any number of values, in memory that does not grow with their number.
 *
 * Values are counted in whole units. Each doubling of the value, an octave, is divided into bins of equal
 * width, as in HdrHistogram. By default an octave has 1,024 bins, so values below 2,048 units are exact and
 * larger ones are within 0.05%. */
#ifndef CB_STATS_HISTOGRAM_H
#define CB_STATS_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

/* Enough for 39 hours in nanoseconds. Larger values count as the largest bin's. */
enum { CB_HISTOGRAM_OCTAVES = 38 };

/* Starts zeroed, except for the first two fields if their defaults do not suit. */
struct cb_histogram {
    double unit;   /* the smallest difference between values that matters; 0 means 1 */
    int bins;      /* in an octave, a power of two; 0 means 1,024 */
    int64_t total; /* how many values were added */
    int64_t *octaves[CB_HISTOGRAM_OCTAVES]; /* each is allocated when it is first used */
};

void cb_histogram_add(struct cb_histogram *histogram, double value);

/* Frees the bins, which leaves an empty histogram. */
void cb_histogram_free(struct cb_histogram *histogram);

/* Adds one octave of another histogram that has the same unit and bins. */
void cb_histogram_add_octave(struct cb_histogram *histogram, int octave, const int64_t *counts);

/* The value in the middle of a bin. */
double cb_histogram_value(const struct cb_histogram *histogram, int octave, int bin);

/* The k-th smallest value, counted from 1. NaN if there is none. */
double cb_histogram_kth(const struct cb_histogram *histogram, int64_t k);

/* The middle value, or the mean of the two in the middle. */
double cb_histogram_median(const struct cb_histogram *histogram);

/* OSU's definition: of `total` values, percentile p is number floor(total * p / 100), or the first. */
int64_t cb_percentile_index(int64_t total, int percentile);

/* Whether there are enough values for one to lie beyond the percentile: 100 for P99, and 10 for P90. */
bool cb_percentile_is_supported(int64_t total, int percentile);

#endif

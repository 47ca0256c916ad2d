#include "suite/congestion/times.h"

#include "common/stats/mean.h"

#include <math.h>

enum { NO_BLOCK = -1 };

/* Large enough that rounding a bin's weight changes nothing, and small enough that no sum overflows. */
#define PERIOD_WEIGHT 0x1p30

void cb_times_add(struct cb_times *period, int64_t ns)
{
    period->sum_ns += (double)ns;
    cb_histogram_add(&period->histogram, (double)ns);
}

void cb_times_add_period(struct cb_times *block, const struct cb_times *period)
{
    const struct cb_histogram *counts = &period->histogram;
    int64_t weight_before = block->histogram.total;
    for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES; octave++) {
        if (!counts->octaves[octave])
            continue;
        int64_t weights[CB_TIME_BINS];
        for (int bin = 0; bin < CB_TIME_BINS; bin++)
            weights[bin] =
                llround(ceil((double)counts->octaves[octave][bin] * PERIOD_WEIGHT / (double)counts->total));
        cb_histogram_add_octave(&block->histogram, octave, weights);
    }
    block->samples += counts->total;
    block->sum_ns +=
        period->sum_ns / (double)counts->total * (double)(block->histogram.total - weight_before);
}

void cb_test_times_init(struct cb_test_times *times)
{
    for (int block = 0; block < CB_BLOCKS; block++)
        times->of[block][CB_QUIET] = times->of[block][CB_LOADED] = CB_NO_TIMES;
}

void cb_test_times_free(struct cb_test_times *times)
{
    for (int block = 0; block < CB_BLOCKS; block++) {
        cb_histogram_free(&times->of[block][CB_QUIET].histogram);
        cb_histogram_free(&times->of[block][CB_LOADED].histogram);
    }
}

static struct cb_times pooled_without(const struct cb_test_times *times, int condition, int left_out)
{
    struct cb_times pooled = CB_NO_TIMES;
    for (int block = 0; block < CB_BLOCKS; block++) {
        const struct cb_times *part = &times->of[block][condition];
        if (block == left_out)
            continue;
        pooled.samples += part->samples;
        pooled.sum_ns += part->sum_ns;
        for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES; octave++)
            if (part->histogram.octaves[octave])
                cb_histogram_add_octave(&pooled.histogram, octave, part->histogram.octaves[octave]);
    }
    return pooled;
}

struct cb_times cb_test_times_pooled(const struct cb_test_times *times, int condition)
{
    return pooled_without(times, condition, NO_BLOCK);
}

static double statistic_without(const struct cb_test_times *times, int condition, enum cb_statistic statistic,
                                int left_out)
{
    struct cb_times pooled = pooled_without(times, condition, left_out);
    int64_t weight = pooled.histogram.total;
    double ns = NAN;
    if (statistic == CB_MEAN && weight > 0)
        ns = pooled.sum_ns / (double)weight;
    else if (statistic == CB_P99 && (left_out != NO_BLOCK || cb_percentile_is_supported(pooled.samples, 99)))
        ns = cb_histogram_kth(&pooled.histogram, cb_percentile_index(weight, 99));
    cb_histogram_free(&pooled.histogram);
    return ns;
}

struct cb_impact cb_impact_of(const struct cb_test_times *times, int blocks, enum cb_statistic statistic)
{
    struct cb_impact impact = {.ns = {statistic_without(times, CB_QUIET, statistic, NO_BLOCK),
                                      statistic_without(times, CB_LOADED, statistic, NO_BLOCK)}};
    impact.factor = impact.ns[CB_LOADED] / impact.ns[CB_QUIET];

    struct cb_spread logs = {0};
    for (int block = 0; block < blocks; block++)
        cb_spread_add(&logs, log(statistic_without(times, CB_LOADED, statistic, block) /
                                 statistic_without(times, CB_QUIET, statistic, block)));
    double margin = cb_student_t(blocks - 1) * sqrt(logs.squares * (blocks - 1) / blocks);
    /* The jackknife cannot see how the two percentiles were rounded to their bins. */
    if (statistic == CB_P99)
        margin += 1.0 / CB_TIME_BINS;
    impact.low = impact.factor / exp(margin);
    impact.high = impact.factor * exp(margin);
    return impact;
}

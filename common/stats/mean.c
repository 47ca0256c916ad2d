#include "common/stats/mean.h"

#include <math.h>

void cb_batches_add(struct cb_batches *batches, double value)
{
    batches->all.sum += value;
    batches->all.count++;
    batches->open.sum += value;
    batches->open.count++;
}

void cb_batches_end_cycle(struct cb_batches *batches)
{
    if (batches->all.count == batches->count_at_close)
        return;
    batches->count_at_close = batches->all.count;
    if (++batches->open_cycles < INT64_C(1) << batches->merges)
        return;
    batches->closed[batches->count++] = batches->open;
    batches->open = (struct cb_batch){0};
    batches->open_cycles = 0;
    if (batches->count < CB_MAX_BATCHES)
        return;
    batches->count /= 2;
    batches->merges++;
    const struct cb_batch *pair = batches->closed;
    for (int i = 0; i < batches->count; i++, pair += 2)
        batches->closed[i] = (struct cb_batch){pair[0].sum + pair[1].sum, pair[0].count + pair[1].count};
}

double cb_batches_mean(const struct cb_batches *batches)
{
    return batches->all.count ? batches->all.sum / (double)batches->all.count : NAN;
}

double cb_student_t(double freedom)
{
    return 1.959964 + (2.372271 + (2.822499 + (2.555850 + 1.589534 / freedom) / freedom) / freedom) / freedom;
}

double cb_batches_precision(const struct cb_batches *batches)
{
    int count = batches->count;
    double mean = cb_batches_mean(batches);
    if (count < CB_MIN_BATCHES || !(mean > 0))
        return NAN;
    double squares = 0, cubes = 0, lag_products = 0, previous = 0;
    for (int i = 0; i < count; i++) {
        double deviation = batches->closed[i].sum / (double)batches->closed[i].count - mean;
        squares += deviation * deviation;
        cubes += deviation * deviation * deviation;
        lag_products += deviation * previous;
        previous = deviation;
    }
    if (squares == 0)
        return 0;

    /* Slow noise correlates neighbouring batches, so they count as fewer independent ones. The estimate from
     * a short series is too low by (1 + 3r) / n (Kendall, 1954). The cap of 0.8 widens the confidence
     * interval threefold; beyond it, the estimate's own noise would dominate. */
    double autocorrelation = lag_products / squares;
    autocorrelation = fmin(fmax(autocorrelation + (1 + 3 * autocorrelation) / count, 0), 0.8);
    double variance = squares / (count - 1) / count * (1 + autocorrelation) / (1 - autocorrelation);

    /* Rare slow iterations skew the batch means, and Student's confidence interval then falls short on the
     * slow side. The first Cornish-Fisher term corrects for that. */
    double t = cb_student_t(count - 1), skewness = cubes / count / pow(squares / count, 1.5);
    return (t + fabs(skewness) * (2 * t * t + 1) / (6 * sqrt(count))) * sqrt(variance) / mean;
}

void cb_spread_add(struct cb_spread *spread, double value)
{
    spread->min = spread->count ? fmin(spread->min, value) : value;
    spread->max = spread->count ? fmax(spread->max, value) : value;
    /* Welford's algorithm: a sum of squares would lose a small scatter around a large mean. */
    double deviation = value - spread->mean;
    spread->mean += deviation / (double)++spread->count;
    spread->squares += deviation * (value - spread->mean);
}

double cb_spread_variance(const struct cb_spread *spread)
{
    return spread->count > 1 ? spread->squares / (double)(spread->count - 1) : NAN;
}

#include "common/measure/stats.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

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

/* The 97.5% point of Student's t, by its series in 1 / freedom: within 0.2% from 4 degrees of freedom on. */
static double student_t(double freedom)
{
    return 1.959964 + (2.372271 + (2.822499 + (2.555850 + 1.589534 / freedom) / freedom) / freedom) / freedom;
}

double cb_batches_precision(const struct cb_batches *batches)
{
    int count = batches->count;
    double mean = cb_batches_mean(batches);
    if (count < CB_FEWEST_BATCHES || !(mean > 0))
        return NAN;
    double squares = 0, cubes = 0, neighbours = 0, last = 0;
    for (int i = 0; i < count; i++) {
        double deviation = batches->closed[i].sum / (double)batches->closed[i].count - mean;
        squares += deviation * deviation;
        cubes += deviation * deviation * deviation;
        neighbours += deviation * last;
        last = deviation;
    }
    if (squares == 0)
        return 0;

    /* Slow noise makes neighbouring batches alike, so they count as fewer. A short series understates that.
     */
    double likeness = neighbours / squares;
    likeness = fmin(fmax(likeness + (1 + 3 * likeness) / count, 0), 0.8);
    double variance = squares / (count - 1) / count * (1 + likeness) / (1 - likeness);

    /* Interruptions skew times, and then Student's interval falls short on one side: add the Cornish-Fisher
     * term. */
    double t = student_t(count - 1), skewness = cubes / count / pow(squares / count, 1.5);
    return (t + fabs(skewness) * (2 * t * t + 1) / (6 * sqrt(count))) * sqrt(variance) / mean;
}

void cb_spread_add(struct cb_spread *spread, double value)
{
    spread->least = spread->count ? fmin(spread->least, value) : value;
    spread->most = spread->count ? fmax(spread->most, value) : value;
    /* Welford's way: a sum of squares would lose a small scatter around a large mean. */
    double step = value - spread->mean;
    spread->mean += step / (double)++spread->count;
    spread->squares += step * (value - spread->mean);
}

double cb_spread_variance(const struct cb_spread *spread)
{
    return spread->count > 1 ? spread->squares / (double)(spread->count - 1) : NAN;
}

void cb_histogram_add(struct cb_histogram *histogram, int64_t ns)
{
    ns = cb_clamp(ns, 0, ((int64_t)CB_HISTOGRAM_STEPS << (CB_HISTOGRAM_OCTAVES - 1)) - 1);
    int octave = 0;
    while (ns >> octave >= CB_HISTOGRAM_STEPS)
        octave++;
    if (!histogram->octaves[octave])
        histogram->octaves[octave] = cb_alloc(CB_HISTOGRAM_STEPS, sizeof(int64_t));
    histogram->octaves[octave][octave ? (ns >> (octave - 1)) - CB_HISTOGRAM_STEPS : ns]++;
    histogram->total++;
}

void cb_histogram_free(struct cb_histogram *histogram)
{
    for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES; octave++)
        free(histogram->octaves[octave]);
    *histogram = (struct cb_histogram){0};
}

double cb_histogram_kth(const struct cb_histogram *histogram, int64_t k)
{
    for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES && k > 0; octave++) {
        for (int step = 0; histogram->octaves[octave] && step < CB_HISTOGRAM_STEPS; step++) {
            k -= histogram->octaves[octave][step];
            if (k > 0)
                continue;
            double width = ldexp(1, octave - 1);
            return octave ? (CB_HISTOGRAM_STEPS + step) * width + (width - 1) / 2 : step;
        }
    }
    return NAN;
}

double cb_histogram_median(const struct cb_histogram *histogram)
{
    int64_t total = histogram->total;
    return (cb_histogram_kth(histogram, (total + 1) / 2) + cb_histogram_kth(histogram, total / 2 + 1)) / 2;
}

int64_t cb_percentile_index(int64_t total, int percentile)
{
    return cb_max(1, total * percentile / 100);
}

bool cb_percentile_is_supported(int64_t total, int percentile)
{
    return percentile == 50 || total * cb_min(percentile, 100 - percentile) >= 100;
}

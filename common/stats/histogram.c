#include "common/stats/histogram.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

#include <math.h>

static int bins_of(const struct cb_histogram *histogram)
{
    return histogram->bins ? histogram->bins : 1024;
}

static double unit_of(const struct cb_histogram *histogram)
{
    return histogram->unit > 0 ? histogram->unit : 1;
}

void cb_histogram_add(struct cb_histogram *histogram, double value)
{
    int bins = bins_of(histogram), octave = 0;
    double largest = (double)(((int64_t)bins << (CB_HISTOGRAM_OCTAVES - 1)) - 1);
    int64_t units = llround(fmin(fmax(value / unit_of(histogram), 0), largest));
    /* Octave 0 has the values below `bins`, and octave n those below bins * 2^n. */
    while (units >> octave >= bins)
        octave++;
    if (!histogram->octaves[octave])
        histogram->octaves[octave] = cb_alloc(bins, sizeof(int64_t));
    histogram->octaves[octave][octave ? (units >> (octave - 1)) - bins : units]++;
    histogram->total++;
}

void cb_histogram_free(struct cb_histogram *histogram)
{
    for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES; octave++)
        free(histogram->octaves[octave]);
    *histogram = (struct cb_histogram){.unit = histogram->unit, .bins = histogram->bins};
}

void cb_histogram_add_octave(struct cb_histogram *histogram, int octave, const int64_t *counts)
{
    int bins = bins_of(histogram);
    if (!histogram->octaves[octave])
        histogram->octaves[octave] = cb_alloc(bins, sizeof(int64_t));
    for (int bin = 0; bin < bins; bin++) {
        histogram->octaves[octave][bin] += counts[bin];
        histogram->total += counts[bin];
    }
}

double cb_histogram_value(const struct cb_histogram *histogram, int octave, int bin)
{
    double width = ldexp(1, octave - 1);
    return unit_of(histogram) * (octave ? (bins_of(histogram) + bin) * width + (width - 1) / 2 : bin);
}

double cb_histogram_kth(const struct cb_histogram *histogram, int64_t k)
{
    int bins = bins_of(histogram);
    for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES && k > 0; octave++) {
        for (int bin = 0; histogram->octaves[octave] && bin < bins; bin++) {
            k -= histogram->octaves[octave][bin];
            if (k <= 0)
                return cb_histogram_value(histogram, octave, bin);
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

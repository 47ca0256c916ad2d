#include "suite/check/quantiles.h"

#include <math.h>
#include <stdlib.h>

float cb_quantile(const struct cb_quantiles *quantiles, double share)
{
    if (quantiles->count == 0)
        return 0;
    uint32_t bin = 0;
    for (int64_t below = llround(share * (double)(quantiles->count - 1));
         (below -= quantiles->bins[bin]) >= 0;)
        bin++;
    uint32_t bits = bin << 16 | 0x8000;
    float value;
    memcpy(&value, &bits, sizeof value);
    return fminf(fmaxf(value, quantiles->least), quantiles->most);
}

static int compare(const void *one, const void *other)
{
    float a = *(const float *)one, b = *(const float *)other;
    return (a > b) - (a < b);
}

float cb_median_of(float *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

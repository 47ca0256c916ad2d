/* Quantiles of any number of positive values, to within 0.4%, in 128 KiB. */
#ifndef CB_CHECK_QUANTILES_H
#define CB_CHECK_QUANTILES_H

#include <stdint.h>
#include <string.h>

/* Starts zeroed. A bin is a float's exponent and the first 7 bits of its mantissa. */
struct cb_quantiles {
    int64_t count;
    float least, most;
    uint32_t bins[1 << 15];
};

static inline void cb_quantiles_add(struct cb_quantiles *quantiles, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    quantiles->bins[bits >> 16 & 0x7fff]++;
    if (quantiles->count++ == 0 || value < quantiles->least)
        quantiles->least = value;
    if (value > quantiles->most)
        quantiles->most = value;
}

/* The value that a share of the others lie below; 0 if there are none. */
float cb_quantile(const struct cb_quantiles *quantiles, double share);

/* Of a few values, which it sorts. */
float cb_median_of(float *values, int count);

#endif

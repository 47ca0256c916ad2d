/* The median of values that are all at hand. For a stream of values, see histogram.h. */
#ifndef CB_STATS_MEDIAN_H
#define CB_STATS_MEDIAN_H

#include <stdint.h>

/* The k-th smallest value, counted from 0. Reorders the values, and takes linear time on average. */
double cb_select(double *values, int64_t count, int64_t k);

/* The middle value, or the mean of the two in the middle; NaN without values. Reorders the values. */
double cb_median(double *values, int64_t count);

#endif

#include "common/stats/median.h"

#include <math.h>

/* Hoare's quickselect. */
double cb_select(double *values, int64_t count, int64_t k)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        double pivot = values[k];
        int64_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        low = right < k ? left : low;
        high = k < left ? right : high;
    }
    return values[k];
}

double cb_median(double *values, int64_t count)
{
    if (count == 0)
        return NAN;
    double upper = cb_select(values, count, count / 2);
    return count % 2 ? upper : (cb_select(values, count, count / 2 - 1) + upper) / 2;
}

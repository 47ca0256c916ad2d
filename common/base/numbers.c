#include "common/base/numbers.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

void cb_sort(int64_t *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
}

void cb_shuffle(int *order, int count, uint64_t seed)
{
    for (int i = 0; i < count; i++) {
        int j = (int)(cb_mix(cb_mix(seed) + (uint64_t)i) % (uint64_t)(i + 1));
        order[i] = j == i ? i : order[j];
        order[j] = i;
    }
}

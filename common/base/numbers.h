/* Units and integer helpers. Times are 64-bit nanoseconds throughout. */
#ifndef CB_BASE_NUMBERS_H
#define CB_BASE_NUMBERS_H

#include <stdint.h>

#define CB_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define CB_KIB INT64_C(1024)
#define CB_MIB (1024 * CB_KIB)
#define CB_GIB (1024 * CB_MIB)

#define CB_US INT64_C(1000)
#define CB_MS (1000 * CB_US)
#define CB_SECOND (1000 * CB_MS)

static inline int64_t cb_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t cb_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t cb_clamp(int64_t value, int64_t minimum, int64_t maximum)
{
    return cb_max(minimum, cb_min(value, maximum));
}

static inline int64_t cb_round_up(int64_t value, int64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* Scrambles the bits: consecutive inputs give unrelated outputs (the SplitMix64 finaliser). */
static inline uint64_t cb_mix(uint64_t x)
{
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Sorts in ascending order. */
void cb_sort(int64_t *values, int count);

/* Puts 0..count-1 into order[], shuffled in a way that depends on the seed alone. */
void cb_shuffle(int *order, int count, uint64_t seed);

#endif

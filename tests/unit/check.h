/* The least that a unit test needs. Each test program is one file. */
#ifndef CB_TESTS_CHECK_H
#define CB_TESTS_CHECK_H

#include "common/base/numbers.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

static int failures;
static uint64_t random_state = 1;

static inline bool check(bool holds, const char *what, const char *file, int line)
{
    if (!holds && ++failures <= 20)
        printf("# %s:%d: %s\n", file, line, what);
    return holds;
}

static inline void run(void (*test)(void), const char *name)
{
    int before = failures;
    random_state = 1;
    test();
    printf("%s - %s\n", failures == before ? "ok" : "not ok", name);
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define RUN(test) run(test, #test)

/* Seeded: every run sees the same numbers. */
static inline int64_t random_below(int64_t limit)
{
    return (int64_t)(cb_mix(random_state++) % (uint64_t)limit);
}

static inline double random_unit(void)
{
    return ((double)(cb_mix(random_state++) >> 11) + 0.5) / 0x1p53;
}

static inline double random_normal(void)
{
    double radius = sqrt(-2 * log(random_unit()));
    return radius * cos(2 * M_PI * random_unit());
}

#endif

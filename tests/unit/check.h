/* The minimum that a unit test needs. Each test program is one file. */
#ifndef CB_TESTS_CHECK_H
#define CB_TESTS_CHECK_H

#include "common/base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static int failures;
static uint64_t random_state = 1;

static inline bool check(bool holds, const char *what, const char *file, int line)
{
    if (!holds && ++failures <= 20)
        printf("# %s:%d: %s\n", file, line, what);
    return holds;
}

/* 1, unless the variable TEST_SEED chooses another. */
static inline uint64_t test_seed(void)
{
    const char *text = getenv("TEST_SEED");
    if (!text || !*text)
        return 1;
    char *end;
    uint64_t seed = strtoull(text, &end, 10);
    if (*end != '\0' || seed > UINT32_MAX) {
        fprintf(stderr, "TEST_SEED '%s' is not a whole number from 0 to 4294967295\n", text);
        exit(2);
    }
    return seed;
}

static inline void run(void (*test)(void), const char *name)
{
    int before = failures;
    /* Far apart, so that two seeds share no numbers. */
    random_state = 1 + ((test_seed() - 1) << 32);
    test();
    if (failures == before)
        printf("ok - %s\n", name);
    else
        printf("not ok - %s, with TEST_SEED=%" PRIu64 "\n", name, test_seed());
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define RUN(test) run(test, #test)

/* Seeded: every run with one seed sees the same numbers. */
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

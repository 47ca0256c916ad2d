/* The minimum that a unit test needs. Each test program is one file. */
#ifndef CB_TESTS_CHECK_H
#define CB_TESTS_CHECK_H

#include "common/base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int failures;
static uint64_t random_state = 1;

static inline bool check(bool holds, const char *what, const char *file, int line)
{
    if (!holds && ++failures <= 20) {
        printf("# %s:%d: %s\n", file, line, what);
        fflush(stdout);
    }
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

enum { EXIT_CUT_SHORT = 77 };

static inline void cut_short(int signal_number)
{
    (void)signal_number;
    _exit(failures ? EXIT_FAILURE : EXIT_CUT_SHORT);
}

/* Runs the test in a child process that ends after a second of CPU time. Returns false if the test was cut
 * short before anything had failed. */
static inline bool run_briefly(void (*test)(void))
{
    int status = -1;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        failures = 0;
        signal(SIGPROF, cut_short);
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
        test();
        fflush(stdout);
        _exit(failures ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
        WEXITSTATUS(status) == EXIT_CUT_SHORT)
        return false;
    failures += status != 0;
    return true;
}

/* A test of an error rate repeats the same code for thousands of trials, which takes minutes under the
 * sanitizers. They need to see only the first trials, so a run with them sets TEST_BRIEFLY=1. */
static inline void run(void (*test)(void), const char *name)
{
    int before = failures;
    /* Far apart, so that two seeds share no numbers. */
    random_state = 1 + ((test_seed() - 1) << 32);
    bool finished = true;
    if (getenv("TEST_BRIEFLY"))
        finished = run_briefly(test);
    else
        test();
    if (failures == before)
        printf("ok - %s%s\n", name, finished ? "" : " # skip all but its first second");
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

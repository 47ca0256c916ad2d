/* A rank's own timer, in nanoseconds from an arbitrary origin. clock.h relates the timers of different
 * ranks. */
#ifndef CB_CLOCK_TIMER_H
#define CB_CLOCK_TIMER_H

#include "common/base/numbers.h"
#include "common/ranks/channel.h"
#include "common/settings.h"

#include <time.h>

struct cb_timer {
    enum cb_timer_kind kind;
    clockid_t id;        /* for CB_TIMER_MONOTONIC: the clock that clock_gettime() reads */
    uint64_t first_tick; /* for CB_TIMER_TSC: the time-stamp counter at the origin */
    double ns_per_tick;  /* for CB_TIMER_TSC */
    double first_wtime;  /* for MPI_Wtime: its value at the origin, in seconds */
};

/* Called by all ranks. The ranks of a node get one calibration, so that their timers agree. */
bool cb_timer_open(struct cb_timer *timer, enum cb_timer_kind kind, const struct cb_channel *world,
                   struct cb_error *error);

void cb_sleep(int64_t ns);

/* Waits on the CPU until the timer reads `deadline_ns`, and returns what it then reads. If `meanwhile` is not
 * NULL, it is called over and over with the time that is left, and at least once. In the simulator, where a
 * sleep is exact and no time passes in a loop, this only sleeps. */
int64_t cb_timer_spin_until(const struct cb_timer *timer, int64_t deadline_ns,
                            void (*meanwhile)(void *context, int64_t left_ns), void *context);

/* Reads the processor's time-stamp counter. The fence keeps the read from moving ahead of the code before
 * it. */
static inline uint64_t cb_timer_ticks(void)
{
    uint64_t ticks = 0;
#if defined(__x86_64__)
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
    ticks = (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
#endif
    return ticks;
}

static inline int64_t cb_timer_ns(const struct cb_timer *timer)
{
    if (timer->kind == CB_TIMER_MONOTONIC) {
        struct timespec now;
        clock_gettime(timer->id, &now);
        return now.tv_sec * CB_SECOND + now.tv_nsec;
    }
    if (timer->kind == CB_TIMER_TSC)
        return (int64_t)((double)(int64_t)(cb_timer_ticks() - timer->first_tick) * timer->ns_per_tick);
    return (int64_t)((MPI_Wtime() - timer->first_wtime) * 1e9);
}

#endif

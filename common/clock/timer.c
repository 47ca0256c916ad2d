#include "common/clock/timer.h"

#include "common/base/simulator.h"

#include <errno.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

void cb_sleep(int64_t ns)
{
    struct timespec left = {.tv_sec = ns / CB_SECOND, .tv_nsec = ns % CB_SECOND};
    while (ns > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

int64_t cb_timer_spin_until(const struct cb_timer *timer, int64_t deadline_ns,
                            void (*meanwhile)(void *context, int64_t left_ns), void *context)
{
    int64_t now = cb_timer_ns(timer);
    if (CB_SIMULATED) {
        cb_sleep(deadline_ns - now);
        return cb_timer_ns(timer);
    }
    do {
        if (meanwhile)
            meanwhile(context, deadline_ns - now);
        now = cb_timer_ns(timer);
    } while (now < deadline_ns);
    return now;
}

/* The time over which the time-stamp counter is compared with the monotonic clock. An error of 50 ns in a
 * reading then makes the counter's rate wrong by 5 ppm, which is within the drift of real clocks. */
#define CALIBRATION_NS (10 * CB_MS)

/* Returns the time that 16 reads of a clock take. Any attempt can be interrupted, so the fastest counts. */
static int64_t cost_of_reads(clockid_t id)
{
    const struct cb_timer timer = {.kind = CB_TIMER_MONOTONIC, .id = id};
    int64_t fastest_ns = INT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        int64_t first = cb_timer_ns(&timer), last = first;
        for (int i = 0; i < 16; i++)
            last = cb_timer_ns(&timer);
        fastest_ns = cb_min(fastest_ns, last - first);
    }
    return fastest_ns;
}

/* The raw clock is better, because NTP keeps changing the rate of CLOCK_MONOTONIC. But on older kernels
 * reading it is a system call, which costs several times as much. A margin of 50% tells that from noise. */
static clockid_t choose_monotonic(void)
{
#ifdef CLOCK_MONOTONIC_RAW
    if (!CB_SIMULATED && cost_of_reads(CLOCK_MONOTONIC_RAW) <= cost_of_reads(CLOCK_MONOTONIC) * 3 / 2)
        return CLOCK_MONOTONIC_RAW;
#endif
    return CLOCK_MONOTONIC;
}

/* Whether the time-stamp counter ticks at one rate, whatever the processor's frequency and sleep state. */
static bool counter_is_invariant(void)
{
#if defined(__x86_64__)
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1U << 8);
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

/* Reads the counter into *ticks, and returns the reference timer's time at that moment. The counter is read
 * between two reads of the reference. Any attempt can be interrupted, so the one with the closest reads
 * counts. */
static int64_t read_counter_and_time(const struct cb_timer *reference, uint64_t *ticks)
{
    int64_t min_width = INT64_MAX, ns = 0;
    for (int attempt = 0; attempt < 16; attempt++) {
        int64_t before = cb_timer_ns(reference);
        uint64_t read = cb_timer_ticks();
        int64_t width = cb_timer_ns(reference) - before;
        if (width < min_width) {
            min_width = width;
            ns = before + width / 2;
            *ticks = read;
        }
    }
    return ns;
}

static void calibrate(struct cb_timer *timer, enum cb_timer_kind kind)
{
    *timer =
        (struct cb_timer){.kind = CB_TIMER_MONOTONIC, .id = choose_monotonic(), .first_wtime = MPI_Wtime()};
    if (kind == CB_TIMER_TSC) {
        uint64_t last_tick = 0;
        int64_t first_ns = read_counter_and_time(timer, &timer->first_tick);
        cb_sleep(CALIBRATION_NS);
        int64_t last_ns = read_counter_and_time(timer, &last_tick);
        timer->ns_per_tick = (double)(last_ns - first_ns) / (double)(last_tick - timer->first_tick);
    }
    timer->kind = kind;
}

bool cb_timer_open(struct cb_timer *timer, enum cb_timer_kind kind, const struct cb_channel *world,
                   struct cb_error *error)
{
    if (kind == CB_TIMER_TSC && (CB_SIMULATED || !counter_is_invariant()))
        cb_fail(error, "--timer=tsc: rank %d has no invariant time-stamp counter; use --timer=monotonic",
                world->rank);
    if (!cb_channel_agree(world, error))
        return false;

    /* Each node's leader calibrates, and the result is passed down the node's part of the tree. */
    if (world->parent_is_local)
        cb_channel_recv(world, world->parent, timer, sizeof *timer);
    else
        calibrate(timer, kind);
    for (int i = world->remote_child_count; i < world->child_count; i++)
        cb_channel_send(world, world->children[i], timer, sizeof *timer);
    return true;
}

/* Makes the simulator's world less perfect, and watches it. Linked beside a program, whose source stays as it
 * is.
 *
 *   SIM_CLOCKS=1          each node's clock gets an offset of its own, and a drift of up to 100 ppm
 *   SIM_LATE_WAKEUPS=PCT  this share of all sleeps ends 5 us late
 *   SIM_HEAP=FILE         writes each rank's largest use of the heap, in bytes, a line a rank */
#include "common/base/numbers.h"

#include <dlfcn.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Built without smpicc, whose macros would turn these functions on themselves. */
#define NEXT(result, name, ...)                                                                              \
    static result (*next_##name)(__VA_ARGS__);                                                               \
    if (!next_##name)                                                                                        \
    *(void **)&next_##name = dlsym(RTLD_NEXT, #name)

enum { MAX_RANKS = 1 << 14, LATE_NS = 5000 };

static int clocks_differ;
static double late_share;
static int64_t heap_now[MAX_RANKS], heap_peak[MAX_RANKS];

__attribute__((constructor)) static void read_settings(void)
{
    const char *late = getenv("SIM_LATE_WAKEUPS");
    const char *clocks = getenv("SIM_CLOCKS");
    clocks_differ = clocks && *clocks;
    late_share = late ? strtod(late, NULL) / 100 : 0;
}

static double unit_random(uint64_t seed)
{
    return (double)(cb_mix(seed) >> 11) / 0x1p53;
}

/* Nodes are named n0, n1, ... */
static uint64_t node(void)
{
    NEXT(const char *, sg_host_self_get_name, void);
    return strtoull(next_sg_host_self_get_name() + 1, NULL, 10);
}

static double rate(void)
{
    return clocks_differ ? 1 + (2 * unit_random(node()) - 1) * 100e-6 : 1;
}

static struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / CB_SECOND, .tv_nsec = ns % CB_SECOND};
}

int smpi_clock_gettime(clockid_t id, struct timespec *now)
{
    NEXT(int, smpi_clock_gettime, clockid_t, struct timespec *);
    int result = next_smpi_clock_gettime(id, now);
    if (clocks_differ)
        *now = timespec_of(llround((double)(now->tv_sec * CB_SECOND + now->tv_nsec) * rate()) +
                           (int64_t)(unit_random(~node()) * 1e15));
    return result;
}

int smpi_nanosleep(const struct timespec *duration, struct timespec *left)
{
    static uint64_t sleeps;
    NEXT(int, smpi_nanosleep, const struct timespec *, struct timespec *);
    int64_t ns = llround((double)(duration->tv_sec * CB_SECOND + duration->tv_nsec) / rate());
    struct timespec longer = timespec_of(ns + (unit_random(sleeps++ << 20) < late_share ? LATE_NS : 0));
    return next_smpi_nanosleep(&longer, left);
}

static void *count(void *memory, int sign)
{
    NEXT(long, sg_actor_self_get_pid, void);
    long rank = next_sg_actor_self_get_pid() - 1;
    if (rank >= 0 && rank < MAX_RANKS) {
        heap_now[rank] += sign * (int64_t)malloc_usable_size(memory);
        heap_peak[rank] = cb_max(heap_peak[rank], heap_now[rank]);
    }
    return memory;
}

/* smpicc turns the program's own allocations into these. */
void *smpi_shared_malloc_intercept(size_t bytes, const char *file, int line)
{
    (void)file, (void)line;
    return count(malloc(bytes), 1);
}

void *smpi_shared_calloc_intercept(size_t items, size_t bytes, const char *file, int line)
{
    (void)file, (void)line;
    return count(calloc(items, bytes), 1);
}

void *smpi_shared_realloc_intercept(void *memory, size_t bytes, const char *file, int line)
{
    (void)file, (void)line;
    return count(realloc(count(memory, -1), bytes), 1);
}

void smpi_shared_free(void *memory)
{
    free(count(memory, -1));
}

__attribute__((destructor)) static void write_heap(void)
{
    FILE *file = heap_peak[0] && getenv("SIM_HEAP") ? fopen(getenv("SIM_HEAP"), "w") : NULL;
    if (!file)
        return;
    for (int rank = 0; rank < MAX_RANKS && heap_peak[rank]; rank++)
        fprintf(file, "%lld\n", (long long)heap_peak[rank]);
    fclose(file);
}

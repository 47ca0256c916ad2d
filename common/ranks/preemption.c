#include "common/ranks/preemption.h"

#include "common/base/host.h"
#include "common/base/numbers.h"

#include <time.h>

/* The CPU time is read only after a context switch, to save a system call. But interrupts and a hypervisor
 * also widen the gap between wall time and CPU time, and the next preemption would be blamed for all of it.
 * So a watch begins with a new reading if the last is older than this. */
#define MAX_READING_AGE_NS (10 * CB_MS)

void cb_preemption_prepare(void)
{
    /* A blocked SIGCONT still resumes the process, and then stays pending until was_resumed() collects it. A
     * handler would not do: it might run on another thread, and too late. */
    cb_host_block_signal(SIGCONT);
}

static bool was_resumed(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCONT);
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGCONT;
}

static int64_t read_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * CB_SECOND + now.tv_nsec;
}

/* Takes a new reading, and returns the wall time minus the CPU time since the last reading. */
static int64_t read_idle_ns(struct cb_preemption *watch)
{
    /* The wall time is read first. Reading the CPU time can end the time slice, and the wait that follows
     * belongs to the next reading. */
    int64_t wall_ns = read_ns(CLOCK_MONOTONIC), cpu_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t idle_ns = (wall_ns - watch->wall_ns) - (cpu_ns - watch->cpu_ns);
    watch->wall_ns = wall_ns;
    watch->cpu_ns = cpu_ns;
    return cb_max(idle_ns, 0);
}

static int64_t lost_ns(struct cb_preemption *watch, const struct rusage *usage)
{
    bool preempted = usage->ru_nivcsw != watch->preemptions, slept = usage->ru_nvcsw != watch->sleeps;
    if (!preempted && !slept)
        return 0;
    watch->preemptions = usage->ru_nivcsw;
    watch->sleeps = usage->ru_nvcsw;
    int64_t idle_ns = read_idle_ns(watch);
    /* The kernel counts a suspension as a voluntary switch too. Only SIGCONT tells it from a sleep. */
    return !slept || was_resumed() ? idle_ns : 0;
}

bool cb_preemption_begin(struct cb_preemption *watch)
{
    struct rusage usage;
    if (!cb_host_thread_usage(&usage))
        return false;
    if (lost_ns(watch, &usage) == 0 && read_ns(CLOCK_MONOTONIC) - watch->wall_ns > MAX_READING_AGE_NS)
        read_idle_ns(watch);
    return true;
}

int64_t cb_preemption_lost_ns(struct cb_preemption *watch)
{
    struct rusage usage;
    return cb_host_thread_usage(&usage) ? lost_ns(watch, &usage) : 0;
}

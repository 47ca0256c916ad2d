#include "common/ranks/preemption.h"

#include "common/base/numbers.h"
#include "common/base/simulator.h"

#include <signal.h>
#include <sys/resource.h>
#include <time.h>

/* Interrupts and a hypervisor also part CPU time from wall time. Not much of that may pile up. */
#define OLDEST_READING_NS (10 * CB_MS)

static sigset_t resume_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCONT);
    return set;
}

void cb_preemption_prepare(void)
{
    /* Blocked, it still resumes the process. A handler might run on another thread, and too late. */
    sigset_t set = resume_signal();
    if (CB_OWN_PROCESS)
        pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static bool was_resumed(void)
{
    sigset_t set = resume_signal();
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGCONT;
}

static int64_t read_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * CB_SECOND + now.tv_nsec;
}

struct switches {
    bool preempted, slept;
};

static struct switches count_switches(struct cb_preemption *watch)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    struct switches found = {usage.ru_nivcsw != watch->preemptions, usage.ru_nvcsw != watch->sleeps};
    watch->preemptions = usage.ru_nivcsw;
    watch->sleeps = usage.ru_nvcsw;
    return found;
}

/* The wall time less the CPU time since the last reading. */
static int64_t idle_ns(struct cb_preemption *watch)
{
    /* In this order: reading the CPU time can end the time slice, and that wait belongs to the next reading.
     */
    int64_t wall_ns = read_ns(CLOCK_MONOTONIC), cpu_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t idle = (wall_ns - watch->wall_ns) - (cpu_ns - watch->cpu_ns);
    watch->wall_ns = wall_ns;
    watch->cpu_ns = cpu_ns;
    return cb_max(idle, 0);
}

void cb_preemption_begin(struct cb_preemption *watch)
{
    if (CB_OWN_PROCESS && cb_preemption_lost_ns(watch) == 0 &&
        read_ns(CLOCK_MONOTONIC) - watch->wall_ns > OLDEST_READING_NS)
        idle_ns(watch);
}

int64_t cb_preemption_lost_ns(struct cb_preemption *watch)
{
    struct switches switches = CB_OWN_PROCESS ? count_switches(watch) : (struct switches){0};
    if (!switches.preempted && !switches.slept)
        return 0;
    int64_t idle = idle_ns(watch);
    return !switches.slept || was_resumed() ? idle : 0;
}

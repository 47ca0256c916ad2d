/* Measures the time that this rank loses to preemption or suspension.
 *
 * The loss is the wall time less the CPU time of the process. Such a gap alone proves nothing, since an MPI
 * library may sleep on purpose. So it counts according to the context switches that the kernel reports for
 * this thread since the last check:
 *
 *   none                            nothing is lost
 *   only involuntary ones           the gap is lost: another process or a CPU quota took the core
 *   a voluntary one, and SIGCONT    the gap is lost: the process was stopped and continued
 *   a voluntary one, no SIGCONT     nothing is lost, even if there were involuntary ones too, because we
 *                                   cannot tell how much of the gap the library slept
 *
 * So some delays are never found, and stay in the results: interrupts, time that a hypervisor takes, and time
 * that goes to the rank's own threads, such as the library's progress thread. Nothing at all is found in the
 * simulator, or on a host that does not count context switches. */
#ifndef CB_RANKS_PREEMPTION_H
#define CB_RANKS_PREEMPTION_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. */
struct cb_preemption {
    long preemptions; /* the thread's involuntary context switches, as last read */
    long sleeps;      /* its voluntary context switches, as last read */
    int64_t wall_ns;  /* the wall time when the CPU time was last read */
    int64_t cpu_ns;   /* the CPU time of the whole process, as last read */
};

/* Makes it possible to detect that the process was suspended. Call it before MPI starts its threads, which
 * must inherit the signal mask that it sets. */
void cb_preemption_prepare(void);

/* Starts to watch, and forgets any time that was lost before. Returns false if the host does not count
 * context switches, in which case no loss will ever be found. */
bool cb_preemption_begin(struct cb_preemption *watch);

/* Returns the time lost since the last call of this function or of cb_preemption_begin(). Time that the rank
 * slept, or gave to its own threads, is the library's doing and is not lost. If nothing has happened, this
 * costs one system call. */
int64_t cb_preemption_lost_ns(struct cb_preemption *watch);

#endif

/* The kernel's evidence that this rank was taken off its core, or suspended, and for how long. */
#ifndef CB_RANKS_PREEMPTION_H
#define CB_RANKS_PREEMPTION_H

#include <stdint.h>

struct cb_preemption {
    long preemptions, sleeps;
    int64_t wall_ns, cpu_ns; /* at the last reading of the process's CPU time */
};

/* Before MPI starts its threads, which must inherit it: makes a suspension leave a trace. */
void cb_preemption_prepare(void);

/* Forgets the past. The structure starts zeroed. */
void cb_preemption_begin(struct cb_preemption *watch);

/* The time lost since the last call of either function; 0 without evidence. Time that the rank slept, or gave
 * to its own threads, is the library's doing and not lost. Usually costs one system call. */
int64_t cb_preemption_lost_ns(struct cb_preemption *watch);

#endif

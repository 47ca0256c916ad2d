/* Decides what to do with an iteration during which a rank was preempted. Makes no MPI call.
 *
 * When the kernel gives a rank's core to another process, an iteration of 1 us can take 4 ms and swamp the
 * mean. Dropping every such iteration would hide real stalls, because the longer the library stalls, the
 * likelier it is that some daemon runs meanwhile. So we take out only the CPU time that was lost, and only if
 * it is the main reason why the iteration was slow. For example, where the fastest iteration took 400 us:
 *
 *   took 4,420 us, lost 4,000 us   excluded: nothing is left to explain
 *   took 5,500 us, lost 4,000 us   corrected: it counts as 1,500 us
 *   took 1,750 us, lost   250 us   kept as it is: the library stalled, and the other process may have cost
 * nothing */
#ifndef CB_MEASURE_INTERRUPTIONS_H
#define CB_MEASURE_INTERRUPTIONS_H

#include <stdint.h>

/* What becomes of an iteration. Where ranks differ, the later value holds. */
enum cb_iteration_status {
    CB_CLEAN,
    CB_CORRECTED, /* counts without the CPU time that the worst rank lost */
    CB_EXCLUDED,  /* counts only in the results whose names begin with all_ */
    CB_LATE,      /* a rank missed the start time, so it does not count and is repeated */
};

/* What the ranks found in and around one iteration. */
struct cb_iteration_evidence {
    int64_t slowest_ns;           /* the longest that a rank spent in the call */
    int64_t max_lost_ns, lost_ns; /* CPU time lost: by the worst rank, and by all ranks together */
};

/* `fastest_ns` is the smallest slowest_ns of any iteration of this message size so far. */
enum cb_iteration_status cb_interruption_status(struct cb_iteration_evidence evidence, int64_t fastest_ns);

#endif

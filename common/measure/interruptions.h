/* Decides what to do with an iteration during which a rank was preempted. Makes no MPI call.
 *
 * When the kernel gives a rank's core to another process, an iteration of 1 us can take 4 ms and swamp the
 * mean. Dropping every such iteration would hide real stalls, because the longer the library stalls, the
 * likelier it is that some daemon runs meanwhile. So we take out only the CPU time that was lost, and only if
 * it is the main reason why the iteration was slow.
 *
 * An iteration's excess is how much longer it took than the fastest iteration. If the fastest took 400 us:
 *
 *   took       lost       the loss explains         so the iteration is
 *   4,420 us   4,000 us   all of the excess         excluded
 *   5,500 us   4,000 us   at least half of it       corrected: it counts as 1,500 us
 *   1,750 us     250 us   less than half of it      kept as it is, since the library really stalled
 *
 * A loss of less than a tenth of the iteration is ignored, and an iteration is never excluded only for being
 * slow. An excluded iteration counts towards -i N, and is not repeated. Under --keep-all-rounds, or if every
 * iteration was excluded, the results come from the times as they were measured (cb_totals_tally). */
#ifndef CB_MEASURE_INTERRUPTIONS_H
#define CB_MEASURE_INTERRUPTIONS_H

#include <stdint.h>

enum cb_iteration_status {
    CB_CLEAN,     /* counts as it was measured */
    CB_CORRECTED, /* counts without the CPU time that the worst rank lost */
    CB_EXCLUDED,  /* counts only in the results whose names begin with all_ */
    CB_LATE,      /* a rank learned the start time too late (start.h); it never counts, and is repeated */
};

/* What the ranks found in and around one iteration. */
struct cb_iteration_evidence {
    int64_t slowest_ns;    /* the longest that a rank spent in the call */
    int64_t max_lost_ns;   /* the CPU time that the worst rank lost */
    int64_t total_lost_ns; /* the CPU time that all ranks lost together */
};

/* `fastest_ns` is the smallest slowest_ns of any iteration of this message size so far. */
enum cb_iteration_status cb_interruption_status(struct cb_iteration_evidence evidence, int64_t fastest_ns);

#endif

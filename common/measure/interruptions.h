/* Decides what to do with an iteration during which a rank was preempted. Makes no MPI call.
 *
 * When the kernel gives a rank's core to another process, an iteration of 1 us can take 4 ms and swamp the
 * mean. Dropping every such iteration would hide real stalls, because the longer the library stalls, the
 * likelier it is that some daemon runs meanwhile. So we take out only the CPU time that was lost, and only if
 * it is the main reason why the iteration was slow.
 *
 * WHICH ITERATIONS HAVE A LOSS
 *
 * A rank asks the kernel for its lost time (common/ranks/preemption.h) about every 50 us, and at the end of a
 * burst. So an iteration of 50 us or more has a check of its own, while fifty iterations of 1 us share one.
 * The kernel does not say when the time was lost, so all iterations since the last check are given the whole
 * loss. If the ranks do not start together, the next iteration is given it too. --classic makes no checks.
 *
 * THE RULE
 *
 *   time      the longest that a rank spent in the call
 *   excess    that time, less the fastest iteration of this message size, up to the end of the burst
 *   loss      the largest loss of any rank
 *   total     the sum of all ranks' losses, but at most twice the largest; with one such rank, just the loss
 *
 * The first line that applies decides:
 *
 *   loss < time / 10         kept as it is
 *   excess <= 1.1 * total    excluded: the preemption explains all of the excess
 *   excess <= 2 * loss       corrected: it explains at least half, so the time counts as time - loss
 *   otherwise                kept as it is, since the library really stalled
 *
 * For example, if the fastest iteration took 400 us and one rank was preempted:
 *
 *   time       loss       excess
 *   4,420 us   4,000 us   4,020 us   excluded, since 4,020 <= 4,400
 *   5,500 us   4,000 us   5,100 us   corrected to 1,500 us, since 4,400 < 5,100 <= 8,000
 *   1,750 us     250 us   1,350 us   kept, since 1,350 > 500
 *
 * Iterations that only share a check with a preempted one have a loss and hardly any excess, so they are
 * excluded with it: 4 ms lost in one of fifty iterations of 1 us excludes all fifty.
 *
 * An iteration without a loss is never excluded, however slow. An excluded iteration counts towards -i N,
 * and is not repeated. Under --keep-all-rounds, or if every iteration was excluded, the results come from the
 * times as they were measured (cb_totals_tally). */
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

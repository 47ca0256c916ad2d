/* How the ranks begin an iteration together. loop.h says why a barrier is not good enough.
 *
 * HOW THE START TIME IS CHOSEN
 *
 * By default (CB_START_CLOCK), the ranks have synchronised their clocks, and every iteration goes like this:
 *
 *   1. Each rank prepares its buffers and reports ready to rank 0.
 *   2. When all are ready, rank 0 reads the clock, adds the slack, and broadcasts the sum: the start time.
 *   3. Each rank spins until the start time, and enters the call. With --arrival, it first waits out its own
 *      planned delay (arrival.h).
 *   4. A rank that leaves the call early waits until the other ranks should have left too: until the start
 *      time plus 1.25 times the median duration of the last seven iterations.
 *
 * The slack must cover the delivery time, which is how long the broadcast takes to reach the last rank. More
 * slack than that only makes the run longer. Each rank measures its delivery time and sends it along with its
 * next report. The slack is twice the median of the last seven delivery times, plus 0.5 us. For example, if
 * the start time usually reaches the last rank in 10 us, the slack is 20.5 us. The very first start has no
 * delivery time to go by and gets just the 0.5 us, so it is usually late, but it does not double the slack.
 *
 * OTHER KINDS OF START
 *
 * common/plan/choose.c chooses among these. An iteration can be late only with the start that is described
 * above, or with the periodic one.
 *
 *   periodic    --start=window:US. The ranks agree on the first start time of a burst, as above, and each
 *               later one is US microseconds after the one before. There are no messages in between.
 *   a barrier   MPI_Barrier, once or twice, or cb's own dissemination barrier. --classic uses MPI_Barrier
 *               wherever OSU or IMB does.
 *   none        Each iteration follows the one before at once, and only a burst begins with a barrier. This
 *               is the default for a single pair in which one rank sends first, as in cb_latency and cb_bw.
 *
 * LATE ITERATIONS
 *
 * An iteration is late if some rank learns the start time after it has passed. That rank makes the call
 * anyway, since the others are waiting in it, but the iteration is discarded and repeated. Each late
 * iteration doubles the slack, to 41 us and then 82 us, up to 17 times its usual value. Each punctual
 * iteration takes 1/32 off the added part, which halves it in 22 iterations.
 *
 * A rank that learned the start time early enough, but was interrupted while it waited, does not make the
 * iteration late. Among a thousand ranks that happens in nearly every iteration, so none would be left. It
 * shows in the results as skew: the time from the first entry to the last.
 *
 * THE FALL-BACK
 *
 * Ranks that share a core cannot start together, whatever the slack. cb notices that in two ways. Before it
 * measures, cb_start_test() tries 12 starts, and fails if some rank enters more than 10 us late in more than
 * 3 of them. A failed test is repeated for up to 0.3 s, in case the kernel moves the ranks apart. While cb
 * measures, controller.c gives up after eight bursts in a row that were mostly late, if they had 32 late
 * iterations among them. In both cases team.c falls back on cb's own dissemination barrier. A row that was
 * under way is measured again from its warm-up, so that no row mixes two kinds of start, and the output says
 * which start was used. The next row then tries the synchronised start again, unless the very first test of
 * the launch failed (common/run/driver.c).
 *
 * If the user insisted on a synchronised start, with --start=clock, --start=window or --arrival, the test
 * is repeated for up to 2 s, and the run fails instead of falling back. */
#ifndef CB_MEASURE_START_H
#define CB_MEASURE_START_H

#include "common/clock/clock.h"

/* The median of seven values ignores three outliers, and follows a lasting change after four iterations. */
enum { CB_RECENT_VALUES = 7 };

/* A ring buffer of the last few values of a time. */
struct cb_recent {
    int64_t values[CB_RECENT_VALUES];
    int64_t count; /* how many were ever added */
};

/* Fill in the first four fields; the rest start at zero. Points in time are on the job's clock. */
struct cb_start {
    enum cb_start_kind kind;
    struct cb_clock *clock;
    MPI_Comm comm;     /* for MPI_Barrier */
    int64_t period_ns; /* with CB_START_PERIODIC: from one start time to the next */

    /* Of the present iteration */
    int64_t start_ns;         /* the start time */
    int64_t quiet_until_ns;   /* by when all ranks should have left the call */
    int64_t delivery_ns;      /* from rank 0's choice of the start time until this rank learned it */
    int64_t duration_ns;      /* from the start time to this rank's exit */
    int64_t progress_cost_ns; /* how long one call into MPI's progress engine may take */

    /* On rank 0 */
    struct cb_recent deliveries, durations; /* for each iteration, the maximum over the ranks */
    int64_t slack_ns;
    double backoff; /* raised by late iterations; the slack is 1 + backoff times its usual value */
};

/* All of these are called by all members of the clock's channel. */

/* Tests whether the ranks can start together, which also gives the slack its first value. A failed test is
 * repeated until `patience_ns` has passed. */
bool cb_start_test(struct cb_start *start, int64_t patience_ns);

/* Call this before a new message size, whose iterations will take a different time. */
void cb_start_forget_durations(struct cb_start *start);

/* Call this before the first iteration of a burst. */
void cb_start_burst(struct cb_start *start);

/* Returns when this rank is to enter the call. With an arrival pattern, that is `delay_ns` after the start
 * time. The result is false if this rank learned the start time too late. */
bool cb_start_enter(struct cb_start *start, int64_t delay_ns);

/* Call this after the iteration, with this rank's timer at its exit. It holds back a rank that has left
 * early, whose next report would otherwise disturb the ranks that are still in the call. */
void cb_start_leave(struct cb_start *start, int64_t exit_ns);

#endif

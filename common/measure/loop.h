/* The measuring loop: the only place where a benchmark's MPI call is made and timed. This comment is also the
 * overview of how cb measures, and the place to begin reading.
 *
 * THE PROBLEM
 *
 * We want to know how long an MPI operation takes, such as a broadcast of 8 bytes among 512 ranks. One call
 * takes microseconds and varies from call to call, so it must be repeated. And it runs on many ranks, each of
 * which has its own clock.
 *
 * THE SIMPLE METHOD
 *
 * OSU and IMB repeat this a fixed number of times, and print the mean over the repetitions and the ranks:
 *
 *     MPI_Barrier(comm);
 *     entry = MPI_Wtime();
 *     MPI_Bcast(buffer, count, type, 0, comm);
 *     total += MPI_Wtime() - entry;
 *
 * ITS WEAKNESS
 *
 * A barrier promises that no rank leaves before all have entered, but not that they leave together. A rank
 * that leaves early times its wait for the others. A rank that leaves late may find its data already there,
 * and times almost nothing. So the result describes the barrier as much as the broadcast. On 512 simulated
 * ranks, where the true mean is 3.44 us, this loop reports 1.62 us with one barrier algorithm and 9.09 us
 * with another.
 *
 * OUR CURE
 *
 * The ranks synchronise their clocks (common/clock/clock.h). For every call, rank 0 names a start time a
 * little in the future, and all ranks wait for that time and then enter the call together (start.h). The
 * common clock also gives the completion time: from the first rank's entry to the last rank's exit.
 *
 * The simple method has four smaller weaknesses, and each has a cure of its own:
 *
 *   Rank 0 is always the root, and need not be typical.       We rotate the root (roots.h).
 *   A buffer that never changes is served from a cache.       We write it before each call (buffers.h).
 *   A fixed count is too many or too few.                     We stop on precision (stats/stopping_rule.h).
 *   One preempted rank can swamp the mean.                    We take out lost CPU time (interruptions.h).
 *
 * --classic turns all five cures off, and measures as OSU and IMB do.
 *
 * TERMS
 *
 *   iteration   One timed call on all ranks. In a bandwidth test it is one window of messages, and in a
 *               latency test one round trip. Some released names, such as late_rounds, call it a round.
 *               Otherwise a round is only cb_check's word, for a set of pairs that are measured at once.
 *   burst       Up to 1,024 iterations, or about 50 ms, with one root. During a burst each rank only notes
 *               its own times. Between bursts the ranks combine them, and rank 0 decides what comes next.
 *   cycle       Bursts that give every root the same number of iterations. A measurement can stop only
 *               between cycles, and the confidence interval comes from the means of cycles.
 *   pass        A warm-up, and then cycles until the stopping rule is met.
 *   row         The results for one message size: one printed line. It takes one pass, or more with -c or
 *               with overlap. A point is what a row is measured at: the size, and the window if there is one.
 *   table       The rows of one benchmark with one datatype and one set of ranks.
 *   team        The ranks that measure a table. The job's other ranks sleep meanwhile. A team is one group,
 *               or under IMB's -multi several groups that run side by side. A rank's position is its index in
 *               the team or group. Rank 0 of the job is in every table's team, at position 0.
 *   channel     Carries cb's own messages, such as start times and totals, among a set of ranks
 *               (common/ranks/channel.h). A team has one for all its ranks, and one for each group.
 *   member      A rank of a team, a group or a channel.
 *   root        The root of the collective that is measured, which rotates. Only in common/ranks/ and
 *               common/clock/ is it the root of a channel's tree: the first member, which never changes.
 *   window      The messages that are in flight at once. The memory of a one-sided operation is called the
 *               MPI window, and the option --start=window is called the periodic start.
 *   block       Consecutive elements of a buffer that come from one rank, or from one reduction.
 *   phase       Of an overlapped iteration: starting the call, computing, MPI_Test or MPI_Wait (forms.h).
 *
 * ONE RUN OF cb_bcast
 *
 * All ranks take these steps together. The files are under common/.
 *
 *    1. main.c                main() passes cb_run() the description from collective/bcast.c.
 *    2. run/run.c             cb_run() parses the options into settings (cli/), starts MPI (run/join.c), and
 *                             finds out which rank is on which node (ranks/placement.c).
 *    3. plan/plan.c           cb_plan_make() makes the one table, with its method (plan/choose.c) and its
 *                             sizes (plan/points.c). Options that cannot be met are refused here.
 *    4. run/driver.c          cb_driver_open() probes the transport (run/inspect.c), forms the team
 *                             (measure/team.c), tests the synchronised start, and opens the result files.
 *    5. run/driver.c          cb_driver_tables() goes through the sizes. For each it gets a stopping rule
 *                             (plan/policy.c) and calls cb_row_measure().
 *    6. measure/row.c         cb_row_measure() sets up the buffers (measure/buffers.c) and runs a pass.
 *    7. measure/pass.c        cb_pass_run() repeats steps 8 to 11 until rank 0 says stop.
 *    8. measure/controller.c  Rank 0 chooses the next burst, or stops, and tells the other ranks.
 *    9. measure/loop.c        cb_loop_run() runs the burst. time_iteration() is the timed region.
 *   10. measure/burst.c       The ranks agree which iterations were late or interrupted.
 *   11. measure/totals.c      The times are reduced to rank 0 and added to running totals.
 *   12. measure/records.c     Rank 0 fills in a struct cb_row, with results from measure/results.c.
 *   13. report/report.c       cb_report_point() stores the row, and report/view_osu.c prints the line. */
#ifndef CB_MEASURE_LOOP_H
#define CB_MEASURE_LOOP_H

#include "common/measure/buffers.h"
#include "common/measure/burst.h"
#include "common/measure/team.h"
#include "common/ranks/preemption.h"

/* What validation has found on this rank. */
struct cb_validation {
    int64_t wrong_bytes;         /* in all iterations together */
    int64_t defects;             /* the largest number of wrong bytes in one iteration */
    struct cb_error first_error; /* describes the first iteration that had wrong bytes */
    int64_t first_error_at;      /* when that was, in half iterations; only for comparing ranks */
};

/* One rank's state while it runs iterations at one point of a table. */
struct cb_loop {
    const struct cb_table *table;
    struct cb_team *team;
    struct cb_buffers *buffers;
    struct cb_call call;
    struct cb_overlap overlap;
    struct cb_preemption preemption;
    struct cb_validation validation;
    bool validates;    /* starts as buffers->validated, and may be turned off between bursts */
    bool call_is_open; /* cb_form_open() has been called for the present root and buffers */
    int64_t calls;     /* counted only under CB_ROOT_PER_CALL, to choose the root */
    int64_t attach_ns; /* how long the operation's attach() took */
};

/* Called by all members of the team. Sets up the buffers and the operation for iterations at `point`, on
 * `comm`. The struct must not move afterwards. If this fails, do not call cb_loop_end(). */
bool cb_loop_begin(struct cb_loop *loop, const struct cb_table *table, struct cb_team *team,
                   struct cb_buffers *buffers, struct cb_point point, MPI_Comm comm, struct cb_error *error);
void cb_loop_end(struct cb_loop *loop);

/* Called by all members. Runs one burst, and notes this rank's times in `burst`. */
void cb_loop_run(struct cb_loop *loop, struct cb_burst_spec spec, struct cb_burst *burst);

/* Makes one call with the first root, with no synchronised start, timing or validation. */
void cb_loop_untimed(struct cb_loop *loop);

/* Called by all members. Makes the table's call once, with one element, so that the MPI library chooses the
 * component that will serve it. Returns how long the operation's attach() took. */
int64_t cb_loop_dry_run(const struct cb_table *table, struct cb_team *team, MPI_Comm comm);

/* Called by all members, for IMB's aggregate mode. Times a lone one-sided access, and then lowers the number
 * of accesses in an iteration to as many as would fit into `max_ns`. */
void cb_loop_fit_aggregate(struct cb_loop *loop, int64_t max_ns);

#endif

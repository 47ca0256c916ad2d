/* The running totals of a pass. Each burst is reduced over the ranks and added as soon as it has run, so no
 * rank's memory grows with the iterations or with the ranks. results.h turns the totals into a row's results.
 *
 * Suppose that four ranks enter a broadcast together, and leave after 1, 3, 3 and 5 us. That iteration has a
 * mean of 3 us, a fastest rank of 1 us, a slowest rank of 5 us, and a completion time of 5 us. The method's
 * basis says which of these is the iteration's result: the time that the table's main column is made from. */
#ifndef CB_MEASURE_TOTALS_H
#define CB_MEASURE_TOTALS_H

#include "common/measure/loop.h"
#include "common/record.h"
#include "common/stats/histogram.h"
#include "common/stats/mean.h"

/* Sums and statistics over a set of iterations. */
struct cb_tally {
    /* On every rank */
    int64_t iterations;
    int64_t own_ns;                   /* this rank's time in the call */
    int64_t own_phases_ns[CB_PHASES]; /* the same, by the phases of an overlapped iteration */
    int64_t own_delay_ns;             /* with an arrival pattern: from the start time to this rank's entry */

    /* On the first rank of the channel */
    double mean_ns, fastest_ns, slowest_ns; /* each iteration's, summed */
    double arrival_error_ns;                /* each iteration's largest miss of a planned entry, summed */
    struct cb_batches result, completion, after_last_entry; /* for means and confidence intervals */
    struct cb_histogram results, completions, skews;        /* for percentiles */
    struct cb_spread spread;                                /* of the results */
    struct cb_trace trace;                                  /* of the results */
};

/* Fill in the first two fields; the rest start at zero. */
struct cb_totals {
    const struct cb_loop *loop;
    const struct cb_channel *channel; /* the ranks to reduce over: the team, or one group */

    /* Neither has the late iterations. */
    struct cb_tally raw;      /* every iteration, as it was measured */
    struct cb_tally adjusted; /* without the excluded iterations, and with the corrected ones shortened */
};

/* Called by all members of the channel, after cb_burst_agree(). */
void cb_totals_add(struct cb_totals *totals, const struct cb_burst *burst);

void cb_totals_end_cycle(struct cb_totals *totals);
void cb_totals_free(struct cb_totals *totals);

/* The tally that the row's results come from: normally the adjusted one. */
const struct cb_tally *cb_totals_tally(const struct cb_totals *totals);

/* Whether this rank's time enters the results. In a pair it is usually only the leader's, because the
 * follower's includes waiting for the leader to begin. */
bool cb_totals_own_time_counts(const struct cb_totals *totals);

/* Divide the nanoseconds of an iteration by this to get the microseconds that are reported. It is 1,000 for a
 * collective, and 2,000 for a round trip, which is reported as the time one way. */
double cb_totals_divisor(const struct cb_totals *totals);

/* This rank's mean time, as it is reported. */
double cb_totals_own_us(const struct cb_totals *totals);

/* With an arrival pattern: how long after the start time this rank really entered, on average. */
double cb_totals_own_delay_us(const struct cb_totals *totals);

/* On the first rank: the precision that the stopping rule goes by, or NaN if there are too few cycles. */
double cb_totals_precision(const struct cb_totals *totals);

/* What IMB's #repetitions counts for each iteration: the accesses of an aggregate, and otherwise 1. */
static inline int cb_repetitions_per_iteration(const struct cb_loop *loop)
{
    return loop->table->benchmark->mode == CB_AGGREGATE ? loop->call.window : 1;
}

#endif

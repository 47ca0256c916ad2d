/* From the ranks' times to a row's figures. Bursts are reduced over ranks as they come, so memory is flat in
 * both. */
#ifndef CB_MEASURE_TOTALS_H
#define CB_MEASURE_TOTALS_H

#include "common/measure/loop.h"
#include "common/record.h"
#include "common/stats/histogram.h"
#include "common/stats/mean.h"

struct cb_tally {
    int64_t iterations, own_ns; /* on every rank: the iterations, and its time in them */
    int64_t own_parts_ns[CB_PARTS];
    int64_t own_delay_ns; /* from the synchronised start to its entry */
    struct cb_trace trace;
    double mean_ns, fastest_ns, slowest_ns, arrival_error_ns;
    struct cb_batches result, completion, after_last_entry;
    struct cb_spread spread;
    struct cb_histogram results, completions, skews;
};

/* Fill in the first five fields; the rest start at zero. */
struct cb_totals {
    const struct cb_table *table;
    const struct cb_team *team;
    const struct cb_channel *channel; /* over whole groups; its root holds the result */
    int ranks;
    const struct cb_call *call;

    struct cb_tally every,
        clean; /* of all iterations but the late ones, and of those that were not interrupted */
};

/* The one that the row's figures come from. */
const struct cb_tally *cb_totals_tally(const struct cb_totals *totals);

/* Whether the time of the rank at this position of its group counts: a follower's includes waiting for its
 * leader. */
bool cb_totals_counts(const struct cb_table *table, int position);

/* Called by all members of the channel, with a burst whose fate[] they agree on. */
void cb_totals_add(struct cb_totals *totals, const struct cb_burst *burst);

void cb_totals_end_cycle(struct cb_totals *totals);

/* Called by all members of the channel. The result is the root's. */
struct cb_measured cb_totals_results(const struct cb_totals *totals, struct cb_point point);

/* Called likewise, after a pass with work beside the call: completes its figures with those of the pure pass.
 */
void cb_totals_overlap(const struct cb_totals *totals, const struct cb_measured *pure,
                       struct cb_measured *measured);

/* This rank's mean time. */
double cb_totals_own_us(const struct cb_totals *totals);

/* With an arrival pattern: how long after the synchronised start this rank really entered, on average. */
double cb_totals_own_delay_us(const struct cb_totals *totals);

/* At the root: the relative half-width of the confidence interval that the stopping rule goes by, or NaN. */
double cb_totals_precision(const struct cb_totals *totals);

void cb_totals_free(struct cb_totals *totals);

#endif

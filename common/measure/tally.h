/* From the ranks' times to a row's figures. Blocks are reduced over ranks as they come, so memory is flat in
 * both. */
#ifndef CB_MEASURE_TALLY_H
#define CB_MEASURE_TALLY_H

#include "common/measure/rounds.h"
#include "common/measure/stats.h"
#include "common/record.h"

/* Fill in the first five fields; the rest start at zero. */
struct cb_tally {
    const struct cb_table *table;
    const struct cb_team *team;
    const struct cb_link *link; /* over whole groups; its root holds the result */
    int ranks;
    const struct cb_call *call;

    int64_t rounds, own_ns; /* on every rank: the valid rounds, and its time in them */
    int64_t own_parts_ns[CB_PARTS];
    struct cb_trace trace;
    double mean_ns, fastest_ns, slowest_ns;
    struct cb_batches figure, completion;
    struct cb_spread spread;
    struct cb_histogram figures, completions, skews;
};

/* Whether the time of the rank at this position of its group counts: a follower's includes waiting for its
 * leader. */
bool cb_tally_counts(const struct cb_table *table, int position);

/* Called by all members of the link, with a block whose late[] they agree on. */
void cb_tally_add(struct cb_tally *tally, const struct cb_block *block);

void cb_tally_end_cycle(struct cb_tally *tally);

/* Called by all members of the link. The result is the root's. */
struct cb_figures cb_tally_figures(const struct cb_tally *tally, struct cb_point point);

/* Called likewise, after a pass with work beside the call: completes its figures with those of the pure pass.
 */
void cb_tally_overlap(const struct cb_tally *tally, const struct cb_figures *pure,
                      struct cb_figures *figures);

/* This rank's mean time. */
double cb_tally_own_us(const struct cb_tally *tally);

void cb_tally_free(struct cb_tally *tally);

#endif

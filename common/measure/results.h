/* Computes a row's results from the totals of a pass. common/record.h defines each result. */
#ifndef CB_MEASURE_RESULTS_H
#define CB_MEASURE_RESULTS_H

#include "common/measure/totals.h"

/* Both are called by all members of the totals' channel. Only the first rank's results are valid. */

struct cb_row_results cb_results_of(const struct cb_totals *totals, struct cb_point point);

/* Completes the results of a pass with computation. `pure` has those of the pass without. */
void cb_results_add_overlap(struct cb_row_results *results, const struct cb_totals *totals,
                            const struct cb_row_results *pure);

#endif

/* --reference: nodes that are known to be good, beside which the others are judged.
 *
 * The verdict takes them as its controls. A control is a pair, so a single reference makes none. Its speeds
 * in --baseline are then the baseline of all the other nodes. */
#ifndef CB_CHECK_REFERENCE_H
#define CB_CHECK_REFERENCE_H

#include "suite/check/results.h"

/* Finds the references among the job's nodes. The baseline must have been read. Fails if they could not
 * show that another node is slow. */
bool cb_reference_find(struct cb_check_results *results, struct cb_error *error);

/* If there is a single reference with stored speeds on the current rail, gives those to all nodes. */
void cb_reference_share_speeds(struct cb_check_results *results);

#endif

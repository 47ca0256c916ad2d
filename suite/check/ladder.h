/* Measures one healthy pair of nodes with more and more in flight, and holds the best result to the link's
 * rate. */
#ifndef CB_CHECK_LADDER_H
#define CB_CHECK_LADDER_H

#include "suite/check/state.h"

void cb_check_ladder(struct cb_check *check);

#endif

/* Directs the load: pairs the nodes anew several times a second, and has load_tally.c judge the results. */
#ifndef CB_CHECK_PAIRINGS_H
#define CB_CHECK_PAIRINGS_H

#include "suite/check/state.h"

void cb_check_load(struct cb_check *check);

#endif

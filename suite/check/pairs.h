/* The sweep of each rail, and the verdict on it. */
#ifndef CB_CHECK_PAIRS_H
#define CB_CHECK_PAIRS_H

#include "suite/check/state.h"

/* Finds the rails, and tests and judges each of them, and then each GPU. */
void cb_check_rails(struct cb_check *check);

#endif

/* Compares the nodes' set-up, such as their MTU and firmware, with each other and with the baseline's. A
 * difference is a note, or a finding if --require-same lists it. */
#ifndef CB_CHECK_SETUP_H
#define CB_CHECK_SETUP_H

#include "suite/check/state.h"

void cb_check_setup(struct cb_check *check);

#endif

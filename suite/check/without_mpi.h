/* Answers whether a slow part is just as slow without MPI, by testing its pair on a raw layer. */
#ifndef CB_CHECK_WITHOUT_MPI_H
#define CB_CHECK_WITHOUT_MPI_H

#include "suite/check/state.h"

/* As cb_state_finding(). A finding on the speed of one pair gets that answer first. */
void cb_state_after_raw_test(void *context, const struct cb_finding *found);

#endif

/* Measures a pair on a raw layer, as pair_test.h does on MPI. */
#ifndef CB_CHECK_RAW_TEST_H
#define CB_CHECK_RAW_TEST_H

#include "suite/check/pair_test.h"

/* Called by both ranks. `mpi` is the pair's traffic on MPI, and `watch` has the ports that MPI uses. In the
 * result, `found.ports` names the layer, and `found.why` is empty unless the test could not be done. */
void cb_raw_test(const struct cb_traffic *mpi, bool leads, const struct cb_watch *watch, struct cb_end *end);

#endif

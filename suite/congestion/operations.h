/* The operations of GPCNeT that no other benchmark of cb has. */
#ifndef CB_CONGESTION_OPERATIONS_H
#define CB_CONGESTION_OPERATIONS_H

#include "common/benchmark.h"

enum { CB_RING_WINDOW = 8 };

/* In a ring, a rank exchanges a window of at most CB_RING_WINDOW messages with each of two neighbours. These
 * are call->neighbours->sources[0] on the left and [1] on the right, so the ring can change without a new
 * communicator. */
extern const struct cb_operation cb_ring, cb_ring_put, cb_ring_get;

/* cb_ring, and then MPI_Barrier. The barrier makes all ranks' times alike, so the operation also adds the
 * seconds before the barrier to the double that call->state points to. */
extern const struct cb_operation cb_ring_and_barrier;

/* Every other rank puts a message to rank 0, or gets one from it, and flushes. */
extern const struct cb_operation cb_put_incast, cb_get_bcast;

#endif

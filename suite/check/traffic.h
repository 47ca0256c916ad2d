/* A link's latency, bandwidth and wrong bytes, from the ordinary ping-pong and stream. Both ranks call each
 * function, and one of them `leads`. */
#ifndef CB_CHECK_TRAFFIC_H
#define CB_CHECK_TRAFFIC_H

#include "common/base/simulator.h"
#include "common/measure/transfer.h"
#include "common/messages.h"

/* The simulator has no noise to outlast, and one process copies the bytes of all ranks. */
enum {
    CB_CHECK_MESSAGE_BYTES = CB_SIMULATED ? 512 << 10 : 1 << 20,
    CB_CHECK_WINDOW = CB_SIMULATED ? 2 : 16,
};

struct cb_traffic {
    struct cb_transfer *transfer;
    int peer;
    int64_t wrong_bytes; /* received from this peer */
};

/* Validates messages of every protocol's size, both ways. */
void cb_traffic_verify(struct cb_traffic *traffic, bool leads);

/* These give their figure to the leader. The second validates a window in each trial. */
double cb_traffic_latency_us(struct cb_traffic *traffic, bool leads);
double cb_traffic_mb_per_s(struct cb_traffic *traffic, bool leads);

/* Called by all members of the channel, which are pairs. Gives its root the bandwidth of one pair, while all
 * run the operation at once. */
double cb_traffic_shared_mb_per_s(struct cb_traffic *traffic, const struct cb_channel *pairs,
                                  const struct cb_operation *operation, bool leads, int window);

#endif

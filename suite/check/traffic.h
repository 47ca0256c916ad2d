/* Measures a link's latency, bandwidth and wrong bytes. Both ranks call each function, and one of them
 * `leads`. */
#ifndef CB_CHECK_TRAFFIC_H
#define CB_CHECK_TRAFFIC_H

#include "common/measure/transfer.h"

/* Messages this large, with this many in flight, fill a link of 400 Gb/s. */
enum { CB_CHECK_MESSAGE_BYTES = 1 << 20, CB_CHECK_WINDOW = 16 };

/* The ping-pong and the streams of cb_latency, cb_bw and cb_bibw. They differ only in waiting through
 * cb_channel_wait(), so that a rank can give up when its partner's link is dead. */
extern const struct cb_operation cb_check_ping_pong, cb_check_stream, cb_check_streams;

/* The size of the last message that this rank waited for, which is the one that hangs if the rank gives up.
 */
int64_t cb_traffic_awaited_bytes(void);

struct cb_traffic {
    struct cb_transfer *transfer;
    int peer;
    int64_t trial_ns;    /* how long one trial should take */
    int64_t bytes;       /* streamed so far, in either direction */
    int64_t wrong_bytes; /* received from this peer */
};

/* Validates messages of growing size, both ways, so that a link that hangs on large ones shows at which size.
 */
void cb_traffic_validate(struct cb_traffic *traffic, bool leads);

/* These give their result to the leader. The second validates one window in each trial. */
double cb_traffic_latency_us(struct cb_traffic *traffic, bool leads);
double cb_traffic_mb_per_s(struct cb_traffic *traffic, bool leads);

/* Called by all members of the channel, which are pairs. They start together, and are timed over one common
 * period. The root gets the bandwidth of one pair. */
double cb_traffic_shared_mb_per_s(struct cb_traffic *traffic, const struct cb_channel *pairs,
                                  const struct cb_operation *operation, bool leads, int window);

#endif

/* Sends a known payload between two ranks and watches where it shows up. */
#ifndef CB_PROBE_PROBE_H
#define CB_PROBE_PROBE_H

#include "common/fabric/path.h"
#include "common/measure/transfer.h"

/* Called by both ranks, and by all members of `node`: the ranks of the caller's node that probe at this time.
 * Each gets what it saw itself, and frees it. Moves 2 MiB each way; if there are RDMA counters to read, each
 * node receives 64 MiB more. */
struct cb_evidence *cb_probe(struct cb_transfer *transfer, int peer, const struct cb_channel *node);

#endif

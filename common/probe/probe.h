/* Sends a known payload between two ranks and watches where it shows up. */
#ifndef CB_PROBE_PROBE_H
#define CB_PROBE_PROBE_H

#include "common/fabric/path.h"
#include "common/measure/transfer.h"

/* Called by both ranks; each gets what it saw itself. Both must pass the same arguments. Moves 2 MiB each
 * way, and 64 MiB more if there are RDMA counters to read, divided by `at_once`: the number of probes that a
 * node runs at the same time. */
void cb_probe(struct cb_transfer *transfer, int peer, bool same_node, int at_once,
              struct cb_evidence *evidence);

#endif

/* The evidence that a probe gathers, as probe/probe.h describes. It holds no pointers, so it can be sent to
 * rank 0. */
#ifndef CB_FABRIC_EVIDENCE_H
#define CB_FABRIC_EVIDENCE_H

#include "common/fabric/cards.h"
#include "common/fabric/stack.h"
#include "common/gpu/copies.h"

/* What happened to the payload's GPU data. The counts are sums over the ranks that took part. */
struct cb_gpu_evidence {
    int64_t bytes;               /* of the payload; 0 if none of it was in GPU memory */
    struct cb_gpu_copies copies; /* that the library made meanwhile */
    bool copies_visible;         /* the hooks are known to see this library's copies */
    char cause[120];             /* the likely cause of staging, or why an operation's copies are hidden */
};

/* An RDMA port of the rank's node. All fields but `open` and `far` are the same for the node's probing
 * ranks. */
struct cb_port {
    struct cb_device device;
    struct cb_card card;
    bool open;         /* this process has the device open */
    bool open_on_node; /* one of the node's probing ranks has */
    bool far;          /* none of this process's CPUs is on the card's NUMA node */
    int64_t bytes;     /* what the port received during the port payload, for any process; -1 if not read */
};

/* What one rank saw while it received the payloads from its peer. A counter that cannot be read gives -1. */
struct cb_evidence {
    int rank, peer;
    bool same_node;    /* the peer is on this rank's node */
    int node_ranks;    /* the job's ranks on this node */
    int probing_ranks; /* those of them that probed at the same time */

    int64_t small_bytes;     /* the size of the small payload */
    int64_t small_tcp_bytes; /* what this process's TCP sockets received meanwhile */
    int64_t large_bytes;     /* the size of the large payload */
    int64_t large_tcp_bytes; /* what this process's TCP sockets received meanwhile */
    int64_t interface_bytes; /* what the host's interfaces received meanwhile, with loopback if same_node */

    /* The size of the port payload, or 0 if none was sent. Between nodes, it is the sum over the probing
     * ranks. */
    int64_t port_payload_bytes;

    struct cb_gpu_evidence gpu;
    struct cb_stack stack; /* what the library says that it uses */
    char hint[200];        /* a likely fault in this rank's set-up, with its remedy; or empty */
    int port_count;
    struct cb_port ports[];
};

/* The size of a struct cb_evidence with its ports. */
static inline size_t cb_evidence_bytes(int port_count)
{
    return sizeof(struct cb_evidence) + (size_t)port_count * sizeof(struct cb_port);
}

static inline const struct cb_port *cb_ports_end(const struct cb_evidence *evidence)
{
    return evidence->ports + evidence->port_count;
}

#endif

/* What a probe finds: plain data, which travels between ranks. */
#ifndef CB_FABRIC_EVIDENCE_H
#define CB_FABRIC_EVIDENCE_H

#include "common/fabric/cards.h"
#include "common/fabric/stack.h"
#include "common/gpu/copies.h"

/* Summed over the ranks that took part. */
struct cb_gpu_evidence {
    int64_t bytes; /* that left or reached a device's memory; 0 if there were none */
    struct cb_gpu_copies copies;
    bool copies_show;
    char cause[120]; /* the likely one, if the data was staged */
};

/* Counters are the whole node's, so all but `open` and `far` are the same for its ranks. */
struct cb_port {
    struct cb_device device;
    struct cb_card card;
    bool open, open_on_node; /* by this process; by any that probed with it */
    bool far;                /* none of this process's CPUs is on the card's NUMA node */
    int64_t bytes;           /* received during the device payload */
};

/* What one rank saw while it received a known payload from a peer. A count is -1 where it cannot be read. */
struct cb_evidence {
    int rank, peer;
    bool same_node;
    int node_ranks, probing_ranks;        /* on this rank's node: all, and those that probed at once */
    int64_t small_bytes, small_tcp_bytes; /* the payload, and what arrived on this process's TCP sockets */
    int64_t large_bytes, large_tcp_bytes;
    int64_t interface_bytes; /* on the whole host, during the large payload; with loopback within a node */
    int64_t device_payload_bytes; /* from other nodes: what all the probing ranks received */
    struct cb_gpu_evidence gpu;
    struct cb_stack stack;
    char hint[200]; /* a likely fault in this rank's set-up, with its remedy */
    int port_count;
    struct cb_port ports[];
};

static inline size_t cb_evidence_bytes(int port_count)
{
    return sizeof(struct cb_evidence) + (size_t)port_count * sizeof(struct cb_port);
}

static inline const struct cb_port *cb_ports_end(const struct cb_evidence *evidence)
{
    return evidence->ports + evidence->port_count;
}

#endif

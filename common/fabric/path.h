/* What the bytes between two ranks crossed: a verdict that is a pure function of the evidence. */
#ifndef CB_FABRIC_PATH_H
#define CB_FABRIC_PATH_H

#include "common/fabric/fabrics.h"
#include "common/fabric/stack.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cb_path_kind {
    CB_PATH_UNKNOWN,
    CB_PATH_INTRA_NODE, /* on one node, by means unknown */
    CB_PATH_SHM,
    CB_PATH_TCP,
    CB_PATH_MIXED, /* partly TCP */
    CB_PATH_IP,    /* through the kernel's network stack, but not TCP */
    CB_PATH_RDMA,  /* the first of cb_fabrics[]; the others follow */
    CB_PATH_KINDS = CB_PATH_RDMA + CB_MAX_FABRICS,
};

/* How a fact is known. */
enum cb_known { CB_NOT_KNOWN, CB_BY_LIBRARY, CB_BY_MEASUREMENT };

extern const char *const cb_known_names[];
const char *cb_path_kind_name(enum cb_path_kind kind);

struct cb_path {
    enum cb_path_kind kind;
    enum cb_known known;
};

/* What one rank saw while it received a known payload from a peer. A count is -1 where it cannot be read. */
struct cb_evidence {
    int rank, peer;
    bool same_node;
    int64_t small_bytes, small_tcp_bytes; /* the payload, and what arrived on this process's TCP sockets */
    int64_t large_bytes, large_tcp_bytes;
    int64_t
        interface_bytes; /* during the large payload, on the whole host; loopback counts only within a node */
    int64_t device_payload_bytes;
    struct cb_device_evidence {
        bool present, active, open; /* open: by this process */
        int64_t bytes;              /* during the device payload, on the whole host */
    } devices[CB_PATH_KINDS];
    struct cb_stack stack;
    char hint[200]; /* a likely fault in this rank's set-up, with its remedy */
};

struct cb_path cb_path_judge(const struct cb_evidence *evidence);

/* Such as "tcp(measured)". */
enum { CB_MAX_PATH_NAME = 32 };
void cb_path_name(struct cb_path path, char name[CB_MAX_PATH_NAME]);

/* What was seen, in words, such as "TCP carried the data (100% of the bytes; pml ob1)". */
void cb_path_explain(const struct cb_evidence *evidence, char *text, size_t capacity);

static inline bool cb_path_crosses_kernel(enum cb_path_kind kind)
{
    return kind == CB_PATH_TCP || kind == CB_PATH_MIXED || kind == CB_PATH_IP;
}

static inline bool cb_path_is_rdma(enum cb_path_kind kind)
{
    return kind >= CB_PATH_RDMA;
}

static inline const struct cb_fabric *cb_fabric_of(enum cb_path_kind kind)
{
    return &cb_fabrics[kind - CB_PATH_RDMA];
}

static inline enum cb_path_kind cb_path_kind_of(const struct cb_fabric *fabric)
{
    return (enum cb_path_kind)(CB_PATH_RDMA + (fabric - cb_fabrics));
}

#endif

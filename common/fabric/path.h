/* Decides from a probe's evidence which path the messages took. probe/probe.h lists the rules.
 *
 * The path is that of point-to-point messages, which a collective or one-sided operation need not take.
 * Shared memory has no counter, so it counts as measured when every other counter stayed idle. */
#ifndef CB_FABRIC_PATH_H
#define CB_FABRIC_PATH_H

#include "common/fabric/evidence.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The basis of a finding. */
enum cb_known {
    CB_NOT_KNOWN,
    CB_BY_LIBRARY,     /* the library says so, and no counter confirms it */
    CB_BY_MEASUREMENT, /* counters showed where the payload went, or ruled out all but shared memory */
};

extern const char *const cb_known_names[];

struct cb_path {
    enum cb_path_kind kind;
    enum cb_known known;
};

/* A summary of a node's ports of one kind. */
struct cb_kind_evidence {
    bool present; /* the node has such a port */
    bool active;  /* one of them is active */
    bool open;    /* this process has an active one open */
    int64_t
        bytes; /* received on the active ones that the node's ranks have open, or on all if none is; or -1 */
};

struct cb_kind_evidence cb_evidence_of_kind(const struct cb_evidence *evidence, enum cb_path_kind kind);

struct cb_path cb_path_of(const struct cb_evidence *evidence);

/* Whether TCP sockets received enough of the large payload to count as its path. */
bool cb_tcp_carried_large_payload(const struct cb_evidence *evidence);

/* Writes a name such as "tcp(measured)". */
enum { CB_MAX_PATH_NAME = 32 };
void cb_path_name(struct cb_path path, char name[CB_MAX_PATH_NAME]);

/* Describes the path and its evidence, as in "TCP carried the data (share of the bytes seen on TCP sockets:
 * 100%; pml ob1)". `route` is inserted before the parenthesis. */
void cb_path_explain(const struct cb_evidence *evidence, const char *route, char *text, size_t capacity);

static inline bool cb_path_crosses_kernel(enum cb_path_kind kind)
{
    return kind == CB_PATH_TCP || kind == CB_PATH_MIXED || kind == CB_PATH_IP;
}

static inline bool cb_path_is_rdma(enum cb_path_kind kind)
{
    return kind >= CB_PATH_RDMA;
}

#endif

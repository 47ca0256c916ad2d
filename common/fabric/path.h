/* What the bytes between two ranks crossed: a verdict that is a pure function of the evidence. */
#ifndef CB_FABRIC_PATH_H
#define CB_FABRIC_PATH_H

#include "common/fabric/evidence.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a fact is known. */
enum cb_known { CB_NOT_KNOWN, CB_BY_LIBRARY, CB_BY_MEASUREMENT };

extern const char *const cb_known_names[];

struct cb_path {
    enum cb_path_kind kind;
    enum cb_known known;
};

/* The ports of one kind, together. */
struct cb_kind_evidence {
    bool present, active, open; /* open: an active one, by this process */
    int64_t bytes;              /* on those that the node's ranks have open, if it has any */
};

struct cb_kind_evidence cb_evidence_of_kind(const struct cb_evidence *evidence, enum cb_path_kind kind);

struct cb_path cb_path_judge(const struct cb_evidence *evidence);

/* Such as "tcp(measured)". */
enum { CB_MAX_PATH_NAME = 32 };
void cb_path_name(struct cb_path path, char name[CB_MAX_PATH_NAME]);

/* What was seen, in words, such as "TCP carried the data (100% of the bytes; pml ob1)". `route` follows "the
 * data". */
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

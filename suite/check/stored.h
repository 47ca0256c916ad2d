/* Reads cb_check's --json files, and keeps for each node what the newest check that it passed found.
 *
 * A check's verdict lists the nodes that passed it. cb_report takes a node's state from the same list. */
#ifndef CB_CHECK_STORED_H
#define CB_CHECK_STORED_H

#include "common/base/error.h"
#include "suite/check/inventory.h"

enum { CB_MAX_DATE = 40 };

/* Starts zeroed. */
struct cb_stored_nodes {
    struct cb_hosts names;
    struct cb_stored_node {
        char date[CB_MAX_DATE];
        char *facts[CB_ASPECTS]; /* NULL where unknown */
        char *damage;            /* the place of the check's first damaged record, or NULL */
        int rails;
        struct cb_stored_speeds {
            float send_mb_per_s, receive_mb_per_s, inverse_latency; /* the best of any test; 0 is unknown */
        } * speeds;                                                 /* by rail */
    } * node;                                                       /* by the number of its name */
    int checks, failed, unconfirmed;                                /* how many were seen */
};

/* Adds the checks of a file, which may also hold other records or none. If `wanted` is not NULL, only the
 * nodes that it names are kept. */
bool cb_stored_read(struct cb_stored_nodes *stored, const char *path, const struct cb_hosts *wanted,
                    bool with_speeds, struct cb_error *error);

/* Returns NULL if there is no such node. The pointer lasts until the next file is read. */
const struct cb_stored_node *cb_stored_find(const struct cb_stored_nodes *stored, const char *name);

void cb_stored_free(struct cb_stored_nodes *stored);

#endif

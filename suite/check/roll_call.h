/* Finds the nodes that cannot be reached, before any collective call would hang on them.
 *
 * Neighbours in a tree echo messages of growing size to each other. In a healthy job that is all. If the tree
 * has not finished after half the check's patience, rank 0 echoes the same messages with every rank itself. A
 * node fails if one of its ranks never answers, or answers small messages only, as behind a switch port with
 * too small an MTU. */
#ifndef CB_CHECK_ROLL_CALL_H
#define CB_CHECK_ROLL_CALL_H

#include "common/ranks/placement.h"
#include "common/run/identity.h"

struct cb_absent_node {
    char name[CB_MAX_HOST]; /* such as "rank 5" if the name cannot be learnt */
    int64_t hung_bytes;     /* the smallest message that did not come back; 0 if none did */
};

struct cb_roll_call {
    bool by_tree;   /* the tree finished, so all ranks are present */
    bool *excluded; /* by rank; NULL if the tree finished */

    /* On rank 0, if the tree did not finish */
    char (*names)[CB_MAX_HOST]; /* by rank */
    int absent_count;
    struct cb_absent_node *absent;
};

/* Called by all ranks. It does not return on a rank that is excluded. Such a rank tells its node's name
 * through a file that begins with `note_path`, unless that is empty. */
struct cb_roll_call cb_roll_call(struct cb_identities *identities, double timeout_s, const char *note_path);

#endif

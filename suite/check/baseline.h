/* --baseline: each node's best speeds and its inventory, from the newest check that the node passed.
 *
 * The checks are in one --json file or in a folder of them, and each may have had other nodes. A check that a
 * node did not pass is skipped for that node. Otherwise a node that became slow would fail once, and then be
 * its own standard. */
#ifndef CB_CHECK_BASELINE_H
#define CB_CHECK_BASELINE_H

#include "suite/check/stored.h"
#include "suite/check/verdict/verdict.h"

/* Starts zeroed. */
struct cb_baseline {
    struct cb_stored_nodes stored; /* of a folder, only the nodes of the job */
    bool is_folder;
    char date[CB_MAX_DATE]; /* of the newest check that it was taken from; empty if there is none */
};

/* Reads the baseline of the placement's nodes. Without `with_speeds`, only their inventory is read, which is
 * much quicker. A file must hold a passed node. A folder need not, so that it can start empty. */
bool cb_baseline_read(struct cb_baseline *baseline, const char *path, const struct cb_placement *placement,
                      bool with_speeds, struct cb_error *error);
void cb_baseline_free(struct cb_baseline *baseline);

/* Returns NULL if the node has passed no check. */
const struct cb_stored_node *cb_baseline_node(const struct cb_baseline *baseline,
                                              const struct cb_placement *placement, int node);

/* Gives the baseline's speeds on one rail for the nodes of this job, and returns how many of those nodes the
 * baseline has. The caller frees earlier->nodes. */
int cb_baseline_for(const struct cb_baseline *baseline, const struct cb_placement *placement, int rail,
                    struct cb_earlier *earlier);

#endif

/* --baseline: the nodes' best speeds in the last check of a --json file that passed.
 *
 * A check that failed, was unconfirmed or did not finish is skipped. Otherwise, with the same file for
 * --baseline and --json, a node that became slow would fail once and then be its own standard. */
#ifndef CB_CHECK_BASELINE_H
#define CB_CHECK_BASELINE_H

#include "common/base/error.h"
#include "common/ranks/placement.h"
#include "suite/check/verdict/verdict.h"

/* Starts zeroed. */
struct cb_baseline {
    char run_id[40], date[40];
    struct cb_hosts ends; /* numbers each node on each rail, by the text "RAIL NODE" */
    struct cb_baseline_end {
        float send_mb_per_s, receive_mb_per_s, inverse_latency; /* each the best of any test; 0 is unknown */
    } * speeds;                                                 /* by that number */
};

bool cb_baseline_read(struct cb_baseline *baseline, const char *path, struct cb_error *error);
void cb_baseline_free(struct cb_baseline *baseline);

/* Gives the baseline's speeds on one rail for the nodes of this job, and returns how many of those nodes the
 * baseline has. The caller frees earlier->nodes. */
int cb_baseline_for(struct cb_baseline *baseline, const struct cb_placement *placement, int rail,
                    struct cb_earlier *earlier);

#endif

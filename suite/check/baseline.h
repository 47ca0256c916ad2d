/* --baseline: the nodes' best speeds in the last finished check of a --json file. */
#ifndef CB_CHECK_BASELINE_H
#define CB_CHECK_BASELINE_H

#include "common/ranks/placement.h"
#include "suite/check/rules.h"

/* Starts zeroed. */
struct cb_baseline {
    char run_id[40], date[40];
    struct cb_hosts ends; /* "RAIL HOST" */
    float (*speeds)[CB_MEASURES][2];
};

bool cb_baseline_read(struct cb_baseline *baseline, const char *path, struct cb_error *error);
void cb_baseline_free(struct cb_baseline *baseline);

/* Returns how many of today's nodes it knows on that rail. The caller frees earlier->nodes. */
int cb_baseline_for(struct cb_baseline *baseline, const struct cb_placement *placement, int rail,
                    struct cb_earlier *earlier);

#endif

/* The bandwidth of one pair of nodes as more and more is put in flight. */
#ifndef CB_CHECK_LADDER_H
#define CB_CHECK_LADDER_H

#include "suite/check/schedule.h"
#include "suite/check/traffic.h"

enum cb_rung { CB_ONE_MESSAGE, CB_ONE_WINDOW, CB_EVERY_RANK, CB_RUNGS };

struct cb_ladder {
    struct cb_pair pair;
    int ranks;                 /* on each node, for the last rung */
    double mb_per_s[CB_RUNGS]; /* NAN if not measured */
    double link_mb_per_s;      /* NAN if unknown */
};

/* Called by the first `ranks` ranks of both nodes. The first of node a gets the figure, in MB/s. */
double cb_ladder_measure(struct cb_transfer *transfer, struct cb_pair pair, enum cb_rung rung, int ranks);

#endif

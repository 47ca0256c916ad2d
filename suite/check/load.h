/* --load: all ranks send at once, in pairings that change eight times a second. */
#ifndef CB_CHECK_LOAD_H
#define CB_CHECK_LOAD_H

#include "suite/check/by_node.h"
#include "suite/check/load_tally.h"
#include "suite/check/traffic.h"
#include "suite/check/watch.h"

struct cb_node_growths {
    int node;
    struct cb_growths growths;
};

/* Called by all ranks. Rank 0 fills its tally, and visits a cb_node_growths for each node. */
void cb_load_run(struct cb_transfer *transfer, const struct cb_by_node *by_node, double seconds,
                 struct cb_load_tally *tally, cb_item_visitor *visit, void *context);

#endif

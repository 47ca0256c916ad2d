/* Which rank tests which rail. The library decides which ports a rank uses, so the ranks are probed in turn
 * until every active port of every node has carried data. */
#ifndef CB_CHECK_RAILS_H
#define CB_CHECK_RAILS_H

#include "suite/check/state.h"

struct cb_rail_ranks {
    int count;  /* of rails */
    int *ranks; /* [rail][node]. A node with fewer rails than others uses its own again */
};

struct cb_rail_ranks cb_rails_find(struct cb_check *check);

#endif

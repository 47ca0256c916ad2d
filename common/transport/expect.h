/* --expect: holds what the user expects against what was found. */
#ifndef CB_TRANSPORT_EXPECT_H
#define CB_TRANSPORT_EXPECT_H

#include "common/transport/lineup.h"

/* On rank 0. `paired` says whether `reach` counts pairs. */
bool cb_expect_placement(unsigned expect, const struct cb_reach *reach, bool paired,
                         const struct cb_placement *placement, struct cb_error *error);

#endif

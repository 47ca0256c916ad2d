#ifndef CB_SYNC_EMPTY_H
#define CB_SYNC_EMPTY_H

#include "common/benchmark.h"

/* Operations that do nothing, so their time is the overhead of measuring. The first takes a message size, and
 * the second does not. */
extern const struct cb_operation cb_empty, cb_sizeless_empty;

#endif

#ifndef CB_SYNC_EMPTY_H
#define CB_SYNC_EMPTY_H

#include "common/benchmark.h"

/* Does nothing, so its time is what measuring costs. */
extern const struct cb_operation cb_empty, cb_sizeless_empty;

#endif

/* The collective operations, for programs that measure several. */
#ifndef CB_COLLECTIVE_H
#define CB_COLLECTIVE_H

#include "common/benchmark.h"

extern const struct cb_operation cb_allreduce, cb_bcast;

#endif

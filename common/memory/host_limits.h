/* What this host has to offer the buffers. */
#ifndef CB_MEMORY_HOST_LIMITS_H
#define CB_MEMORY_HOST_LIMITS_H

#include "common/ranks/placement.h"

/* The size of the last-level cache. */
int64_t cb_host_cache_bytes(void);

/* Called by all ranks, each with the bytes that it will allocate. Fails on the ranks whose process, job or
 * node does not have that much. */
bool cb_host_memory_check(const struct cb_placement *placement, int64_t need_bytes, struct cb_error *error);

#endif

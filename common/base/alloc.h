/* Memory for the harness's own bookkeeping. Message buffers have a checked path of their own. */
#ifndef CB_BASE_ALLOC_H
#define CB_BASE_ALLOC_H

#include <stdint.h>
#include <stdlib.h>

/* Zeroed memory for count items. Ends the process with status 1 if there is none. */
void *cb_alloc(int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

/* Resizes an array from cb_alloc, or NULL, in the same way. New items are not zeroed. */
void *cb_resize(void *array, int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

#endif

/* Memory for the harness's own bookkeeping. Message buffers have a checked path of their own. */
#ifndef CB_BASE_ALLOC_H
#define CB_BASE_ALLOC_H

#include <stdint.h>
#include <stdlib.h>

/* Zeroed memory for count items. Ends the process with status 1 if there is none. */
void *cb_alloc(int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

/* Resizes an array from cb_alloc, or NULL, in the same way. New items are not zeroed. */
void *cb_resize(void *array, int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

char *cb_copy_of_text(const char *text);

/* For an array that grows by one at a time from NULL: doubles it whenever its count is a power of two. */
static inline void *cb_room_for_one_more(void *array, int64_t count, size_t item_bytes)
{
    return count & (count - 1) ? array : cb_resize(array, count ? 2 * count : 1, item_bytes);
}

#endif

/* Memory for cb's own bookkeeping. Message buffers come from common/memory instead. */
#ifndef CB_BASE_ALLOC_H
#define CB_BASE_ALLOC_H

#include <stdint.h>
#include <stdlib.h>

/* Returns zeroed memory for `count` items. Ends the process with status 1 if there is not enough. */
void *cb_alloc(int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

/* Resizes an array, which may be NULL, and fails as cb_alloc() does. New items are not zeroed. */
void *cb_resize(void *array, int64_t count, size_t item_bytes) __attribute__((returns_nonnull));

char *cb_copy_of_text(const char *text);

/* Makes room for item number `count` in an array that grows by one item at a time from NULL. The array
 * doubles whenever its count is a power of two, so the caller need not keep a capacity. */
static inline void *cb_room_for_one_more(void *array, int64_t count, size_t item_bytes)
{
    return count & (count - 1) ? array : cb_resize(array, count ? 2 * count : 1, item_bytes);
}

#endif

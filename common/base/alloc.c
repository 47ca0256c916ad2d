#include "common/base/alloc.h"

#include "common/base/error.h"
#include "common/base/numbers.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *memory, int64_t count, size_t item_bytes)
{
    if (!memory) {
        fprintf(stderr, "cb: out of memory: could not allocate %.0f bytes\n",
                (double)count * (double)item_bytes);
        exit(CB_FAILED);
    }
    return memory;
}

void *cb_alloc(int64_t count, size_t item_bytes)
{
    return checked(calloc((size_t)cb_max(count, 1), item_bytes), count, item_bytes);
}

void *cb_resize(void *array, int64_t count, size_t item_bytes)
{
    return checked(realloc(array, (size_t)cb_max(count, 1) * item_bytes), count, item_bytes);
}

char *cb_copy_of_text(const char *text)
{
    return checked(strdup(text), (int64_t)strlen(text) + 1, 1);
}

#include "common/memory/memory.h"

/* Alone in its file, so that a test can link a choice of its own in its place. */
const struct cb_memory *cb_memory_of(const struct cb_settings *settings)
{
    (void)settings;
    return &cb_host_memory;
}

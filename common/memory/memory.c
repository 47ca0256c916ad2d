#include "common/memory/memory.h"

/* Alone in its file, so that a test can link a choice of its own in its place. */
const struct cb_memory *cb_memory_of(const struct cb_gpu_settings *gpu)
{
    return gpu->own_place == CB_ON_HOST ? &cb_host_memory : cb_gpu_memory(gpu->own_place);
}

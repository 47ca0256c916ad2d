#include "common/memory/memory.h"

/* This function is alone in its file, so that tests/memory can link its own version instead. */
const struct cb_memory *cb_memory_of(const struct cb_gpu_settings *gpu)
{
    return gpu->own_place == CB_ON_HOST ? &cb_host_memory : cb_gpu_memory(gpu->own_place);
}

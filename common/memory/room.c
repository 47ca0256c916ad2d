#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/gpu/driver.h"
#include "common/memory/host_limits.h"
#include "common/memory/memory.h"

#include <inttypes.h>
#include <string.h>

/* For the library's own buffers. */
#define SPARE_BYTES (64 * CB_MIB)

static bool check_device(const struct cb_placement *placement, int64_t need_bytes, struct cb_error *error)
{
    const struct cb_gpu *gpu = cb_gpu();
    struct need {
        int64_t bytes;
        char device[sizeof gpu->pci_address];
    } own = {need_bytes, ""};
    memcpy(own.device, gpu->pci_address, sizeof own.device);
    int locals;
    MPI_Comm_size(placement->node_comm, &locals);
    struct need *all = cb_alloc(locals, sizeof *all);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, placement->node_comm);
    double bytes = 0;
    for (int i = 0; i < locals; i++)
        bytes += strcmp(all[i].device, own.device) == 0 ? (double)all[i].bytes : 0;
    free(all);
    size_t free_bytes = 0, all_bytes;
    if (need_bytes == 0)
        return true;
    cb_gpu_must(gpu->calls.free_bytes(&free_bytes, &all_bytes), "tell its free memory");
    return bytes + SPARE_BYTES <= (double)free_bytes ||
           cb_fail(
               error,
               "not enough memory on the GPU of rank %d: the buffers of its ranks need %.0f MiB, and %" PRId64
               " MiB are free. Choose smaller sizes",
               placement->rank, bytes / CB_MIB, (int64_t)free_bytes / CB_MIB);
}

bool cb_memory_check_room(const struct cb_settings *settings, const struct cb_placement *placement,
                          int64_t need_bytes, struct cb_error *error)
{
    /* Managed memory may come to lie on either side. */
    enum cb_place place = settings->gpu.own_place;
    bool ok = cb_host_memory_check(placement, place == CB_ON_DEVICE ? 0 : need_bytes, error);
    bool on_device = place != CB_ON_HOST && place != CB_PINNED;
    return (!settings->gpu.in_use || check_device(placement, on_device ? need_bytes : 0, error)) && ok;
}

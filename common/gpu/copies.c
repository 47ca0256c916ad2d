#include "common/gpu/copies.h"

#include "common/base/interpose.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* A library may copy from a thread of its own. */
static atomic_bool counting;
static _Atomic int64_t through_host, within_devices;

void cb_gpu_copies_begin(void)
{
    through_host = within_devices = 0;
    counting = true;
}

struct cb_gpu_copies cb_gpu_copies_end(void)
{
    counting = false;
    return (struct cb_gpu_copies){through_host, within_devices};
}

#ifdef CB_FABRIC_HOOKS

/* Values from CUDA's header, which cb is built without. */
enum { NOT_INITIALIZED = 3, MEMORY_TYPE_ATTRIBUTE = 2, DEVICE_MEMORY = 2 };

static bool is_on_device(const void *address)
{
    static void *_Atomic cache;
    int (*attribute)(void *, int, const void *);
    unsigned type = 0;
    return cb_find_original(&attribute, &cache, "libcuda.so", "cuPointerGetAttribute") &&
           attribute(&type, MEMORY_TYPE_ATTRIBUTE, address) == 0 && type == DEVICE_MEMORY;
}

static void count(const void *to, const void *from, size_t bytes)
{
    int ends_on_device = is_on_device(to) + is_on_device(from);
    if (ends_on_device > 0)
        *(ends_on_device == 2 ? &within_devices : &through_host) += (int64_t)bytes;
}

/* Defines a function that runs `counter` while copies are counted, and then calls the original. */
#define HOOK(library, name, parameters, arguments, counter)                                                  \
    int name parameters;                                                                                     \
    int name parameters                                                                                      \
    {                                                                                                        \
        static void *_Atomic cache;                                                                          \
        __typeof__(name) *original;                                                                          \
        if (!cb_find_original(&original, &cache, library, #name))                                            \
            return NOT_INITIALIZED;                                                                          \
        if (counting)                                                                                        \
            (counter);                                                                                       \
        return original arguments;                                                                           \
    }

/* CUDA's driver API, which Open MPI 5 and UCX from 1.17 use. */
#define DRIVER_HOOKS(blocking, asynchronous)                                                                 \
    HOOK("libcuda.so", blocking, (void *to, const void *from, size_t bytes), (to, from, bytes),              \
         count(to, from, bytes))                                                                             \
    HOOK("libcuda.so", asynchronous, (void *to, const void *from, size_t bytes, void *stream),               \
         (to, from, bytes, stream), count(to, from, bytes))
DRIVER_HOOKS(cuMemcpy, cuMemcpyAsync)
DRIVER_HOOKS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2)
DRIVER_HOOKS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2)
DRIVER_HOOKS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2)

/* CUDA's runtime API, which older UCX uses. The runtime reaches the driver past the hooks above, so no copy
 * is counted twice. */
HOOK("libcudart.so", cudaMemcpy, (void *to, const void *from, size_t bytes, int kind),
     (to, from, bytes, kind), count(to, from, bytes))
HOOK("libcudart.so", cudaMemcpyAsync, (void *to, const void *from, size_t bytes, int kind, void *stream),
     (to, from, bytes, kind, stream), count(to, from, bytes))

/* GDRCopy, with which the processor itself copies between host memory and a mapping of device memory. */
#define GDRCOPY_HOOK(name)                                                                                   \
    HOOK("libgdrapi.so", name, (unsigned long mapping, void *to, const void *from, size_t bytes),            \
         (mapping, to, from, bytes), through_host += (int64_t)bytes)
GDRCOPY_HOOK(gdr_copy_to_mapping)
GDRCOPY_HOOK(gdr_copy_from_mapping)

#endif

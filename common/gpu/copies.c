#include "common/gpu/copies.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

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

/* Stores the driver's own function in *function, and caches it in *cache. */
static bool find_in_driver(void *function, void *_Atomic *cache, const char *name)
{
    void *found = *cache, *driver = found ? NULL : dlopen("libcuda.so.1", RTLD_LAZY);
    if (driver)
        *cache = found = dlsym(driver, name);
    memcpy(function, &found, sizeof found);
    return found;
}

static bool is_on_device(const void *address)
{
    static void *_Atomic cache;
    int (*attribute)(void *, int, const void *);
    unsigned type = 0;
    return find_in_driver(&attribute, &cache, "cuPointerGetAttribute") &&
           attribute(&type, MEMORY_TYPE_ATTRIBUTE, address) == 0 && type == DEVICE_MEMORY;
}

static void count(const void *to, const void *from, size_t bytes)
{
    int ends_on_device = is_on_device(to) + is_on_device(from);
    if (ends_on_device > 0)
        *(ends_on_device == 2 ? &within_devices : &through_host) += (int64_t)bytes;
}

/* Defines a copy function that counts and then calls the driver. An asynchronous copy has one more parameter,
 * the stream, which is passed in parentheses because it begins with a comma. */
#define WITHOUT_PARENTHESES(...) __VA_ARGS__
#define HOOK(name, more_parameters, more_arguments)                                                          \
    int name(void *to, const void *from, size_t bytes WITHOUT_PARENTHESES more_parameters);                  \
    int name(void *to, const void *from, size_t bytes WITHOUT_PARENTHESES more_parameters)                   \
    {                                                                                                        \
        static void *_Atomic cache;                                                                          \
        int (*real)(void *, const void *, size_t WITHOUT_PARENTHESES more_parameters);                       \
        if (!find_in_driver(&real, &cache, #name))                                                           \
            return NOT_INITIALIZED;                                                                          \
        if (counting)                                                                                        \
            count(to, from, bytes);                                                                          \
        return real(to, from, bytes WITHOUT_PARENTHESES more_arguments);                                     \
    }
#define HOOKS(blocking, asynchronous) HOOK(blocking, (), ()) HOOK(asynchronous, (, void *stream), (, stream))

HOOKS(cuMemcpy, cuMemcpyAsync)
HOOKS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2)
HOOKS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2)
HOOKS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2)

#endif

/* A GPU vendor's driver, loaded at run time so that cb needs no toolkit. A process uses one driver and one
 * device. */
#ifndef CB_GPU_DRIVER_H
#define CB_GPU_DRIVER_H

#include "common/settings.h"

/* The calls of CUDA's driver API that cb needs. HIP has the same calls under other names, which driver.c
 * lists. Each returns 0 or an error code. A device address is passed as a pointer, which has the same
 * size. */
struct cb_gpu_calls {
    int (*init)(unsigned flags);
    int (*device_count)(int *count);
    int (*device)(int *device, int ordinal);
    int (*device_name)(char *name, int capacity, int device);
    int (*pci_address)(char *address, int capacity, int device);
    int (*retain_context)(void **context, int device);
    int (*set_context)(void *context);
    int (*free_bytes)(size_t *free, size_t *all);
    int (*allocate)(void **payload, size_t bytes);
    int (*allocate_managed)(void **payload, size_t bytes, unsigned flags);
    int (*allocate_pinned)(void **payload, size_t bytes, unsigned flags);
    int (*release)(void *payload);
    int (*release_pinned)(void *payload);
    int (*set_bytes)(void *payload, unsigned char value, size_t count);
    int (*set_words)(void *payload, unsigned value, size_t count);
    int (*copy)(void *to, const void *from, size_t bytes);
    int (*copy_in)(void *payload, const void *host, size_t bytes);
    int (*copy_out)(void *host, const void *payload, size_t bytes);
    int (*wait)(void *stream);
};

/* The error code for this, in both CUDA and HIP. */
enum { CB_GPU_OUT_OF_MEMORY = 2 };

struct cb_gpu {
    enum cb_vendor vendor; /* CB_NO_VENDOR if no driver was found */
    char fault[200];       /* why the GPU cannot be used; empty if it can */
    int count;             /* of the devices that this process sees */
    int ordinal;           /* which of them it uses */
    char name[64], pci_address[20];
    struct cb_gpu_calls calls;
};

/* The first call loads the vendor's driver, or any driver for CB_NO_VENDOR, and picks a device by the rank's
 * number on its node. Call it before MPI starts, since MPI libraries look for a GPU context at that time. */
const struct cb_gpu *cb_gpu_open(enum cb_vendor vendor);

/* Returns what cb_gpu_open() found. It is zeroed if that was never called. */
const struct cb_gpu *cb_gpu(void);

/* Ends the rank if `status` is an error, since its buffers are then in an unknown state. `what` completes
 * "the driver cannot ...". */
void cb_gpu_must(int status, const char *what);

/* Whether the MPI library says that it takes this vendor's device memory. Ask after MPI has started. */
bool cb_gpu_is_supported(enum cb_vendor vendor);

#endif

/* A GPU vendor's driver, loaded at run time so that cb needs no toolkit. One per process. */
#ifndef CB_GPU_DRIVER_H
#define CB_GPU_DRIVER_H

#include "common/settings.h"

/* CUDA's driver API, which HIP mirrors. Each returns 0 or an error. A device address is a pointer's size. */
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

enum { CB_GPU_OUT_OF_MEMORY = 2 };

struct cb_gpu {
    enum cb_vendor vendor; /* CB_NO_VENDOR if no driver was found */
    char fault[200];       /* why it cannot be used; empty if it can */
    int count, ordinal;    /* the devices that this process sees, and its own */
    char name[64], pci_address[20];
    struct cb_gpu_calls calls;
};

/* At its first call it loads that vendor's driver, or any, and takes a device by the local rank. That is best
 * before MPI starts, since libraries look for a context then. */
const struct cb_gpu *cb_gpu_open(enum cb_vendor vendor);

/* What that found. */
const struct cb_gpu *cb_gpu(void);

/* Ends the rank if a call has failed: its buffers are then in no known state. */
void cb_gpu_must(int status, const char *what);

/* Whether the MPI library says that it takes this vendor's device memory. Ask after MPI has started. */
bool cb_gpu_is_supported(enum cb_vendor vendor);

#endif

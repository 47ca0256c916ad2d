/* A kind of memory for payloads: the data that benchmarks send and receive.
 *
 * Only these functions and MPI may read or write a payload. Other code may add to its address, but never
 * dereferences it, since a device's memory is not the host's. */
#ifndef CB_MEMORY_MEMORY_H
#define CB_MEMORY_MEMORY_H

#include "common/ranks/placement.h"
#include "common/settings.h"

enum { CB_STAMP_SPACING = 64 };

struct cb_memory {
    /* Aligned, on the host to a page, and not yet touched; NULL if there is not that much. */
    void *(*allocate)(int64_t bytes);
    void (*release)(void *payload);

    /* These four may return before they are done. */
    void (*fill)(void *payload, int byte, int64_t bytes);
    void (*stamp)(void *payload, uint64_t word, int64_t bytes); /* at each CB_STAMP_SPACING at least */
    void (*copy)(void *to, const void *from, int64_t bytes);
    void (*copy_in)(void *payload, const void *host, int64_t bytes); /* `host` may be reused at once */
    void (*wait)(void);

    void (*copy_out)(void *host, const void *payload, int64_t bytes);

    /* The processor reads each cache line, and perhaps writes it back unchanged. NULL if it cannot. */
    void (*visit)(void *payload, int64_t bytes, bool write);

    /* The largest cache in front of it. */
    int64_t (*cache_bytes)(void);
};

extern const struct cb_memory cb_host_memory;

/* Of the GPU that is open. Not for CB_ON_HOST. */
const struct cb_memory *cb_gpu_memory(enum cb_place place);

/* The kind that this rank has settled on. */
const struct cb_memory *cb_memory_of(const struct cb_gpu_settings *gpu);

/* Called by all ranks, each with the bytes that it will allocate. Fails on those that will not get them. */
bool cb_memory_check_room(const struct cb_settings *settings, const struct cb_placement *placement,
                          int64_t need_bytes, struct cb_error *error);

#endif

/* A kind of memory for payloads: the data that benchmarks send and receive.
 *
 * Only these functions and MPI may read or write a payload. Other code may add to its address, but never
 * dereferences it, since a device's memory is not the host's. */
#ifndef CB_MEMORY_MEMORY_H
#define CB_MEMORY_MEMORY_H

#include "common/ranks/placement.h"
#include "common/settings.h"

/* A cache line on most processors. Writing one word this often dirties a whole buffer at little cost. */
enum { CB_STAMP_SPACING = 64 };

struct cb_memory {
    /* Returns memory that nothing has touched yet, or NULL. Host memory is aligned to a page. */
    void *(*allocate)(int64_t bytes);
    void (*release)(void *payload);

    /* The next four may return before they are done, and wait() waits for them. stamp() makes the data new,
     * by writing `word` at least once in every CB_STAMP_SPACING bytes. copy_in() copies from host memory,
     * which the caller may reuse at once. */
    void (*fill)(void *payload, int byte, int64_t bytes);
    void (*stamp)(void *payload, uint64_t word, int64_t bytes);
    void (*copy)(void *to, const void *from, int64_t bytes);
    void (*copy_in)(void *payload, const void *host, int64_t bytes);
    void (*wait)(void);

    /* Copies to host memory, and returns when that is done. */
    void (*copy_out)(void *host, const void *payload, int64_t bytes);

    /* Has the processor read each cache line, and with `write` store it back unchanged. NULL if the processor
     * cannot reach this kind of memory. */
    void (*visit)(void *payload, int64_t bytes, bool write);

    /* The size of the largest cache in front of this memory. */
    int64_t (*cache_bytes)(void);
};

extern const struct cb_memory cb_host_memory;

/* Device, managed or pinned memory from the GPU that is open. `place` must not be CB_ON_HOST. */
const struct cb_memory *cb_gpu_memory(enum cb_place place);

/* The kind of memory that this rank's buffers are in. */
const struct cb_memory *cb_memory_of(const struct cb_gpu_settings *gpu);

/* Called by all ranks, each with the bytes that it will allocate. Fails on a rank whose process, job, node or
 * GPU does not have that much free. */
bool cb_memory_check_room(const struct cb_settings *settings, const struct cb_placement *placement,
                          int64_t need_bytes, struct cb_error *error);

#endif

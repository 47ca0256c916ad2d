/* Payloads in memory that a GPU's driver gives. */
#include "common/base/numbers.h"
#include "common/gpu/driver.h"
#include "common/memory/memory.h"

#define CALLS (cb_gpu()->calls)

/* CUDA's flag for managed memory that any stream may use. */
enum { ATTACH_GLOBALLY = 1 };

static void *allocate(int64_t bytes)
{
    void *payload;
    return CALLS.allocate(&payload, (size_t)bytes) == 0 ? payload : NULL;
}

static void *allocate_managed(int64_t bytes)
{
    void *payload;
    return CALLS.allocate_managed(&payload, (size_t)bytes, ATTACH_GLOBALLY) == 0 ? payload : NULL;
}

static void *allocate_pinned(int64_t bytes)
{
    void *payload;
    return CALLS.allocate_pinned(&payload, (size_t)bytes, 0) == 0 ? payload : NULL;
}

static void release(void *payload)
{
    cb_gpu_must(CALLS.release(payload), "free a buffer");
}

static void release_pinned(void *payload)
{
    cb_gpu_must(CALLS.release_pinned(payload), "free a buffer");
}

static void fill(void *payload, int byte, int64_t bytes)
{
    if (bytes > 0)
        cb_gpu_must(CALLS.set_bytes(payload, (unsigned char)byte, (size_t)bytes), "write a buffer");
}

/* The device writes the whole buffer, as a kernel would. The driver can repeat only 32 bits, so this takes
 * the half of the word that is not zero. That half is a valid value of any type, even when two of them make a
 * double. */
static void stamp(void *payload, uint64_t word, int64_t bytes)
{
    uint32_t half = (uint32_t)word ? (uint32_t)word : (uint32_t)(word >> 32);
    if (bytes < 4 || (uintptr_t)payload % 4)
        fill(payload, (unsigned char)half, bytes);
    else
        cb_gpu_must(CALLS.set_words(payload, half, (size_t)bytes / 4), "write a buffer");
}

static void copy(void *to, const void *from, int64_t bytes)
{
    if (bytes > 0)
        cb_gpu_must(CALLS.copy(to, from, (size_t)bytes), "copy a buffer");
}

static void copy_in(void *payload, const void *host, int64_t bytes)
{
    cb_gpu_must(CALLS.copy_in(payload, host, (size_t)bytes), "copy to the device");
}

static void copy_out(void *host, const void *payload, int64_t bytes)
{
    cb_gpu_must(CALLS.copy_out(host, payload, (size_t)bytes), "copy from the device");
}

/* Waits only for the default stream, which has cb's work and not the MPI library's. */
static void wait_for_device(void)
{
    cb_gpu_must(CALLS.wait(NULL), "finish its work");
}

/* The largest cache of any current device. The driver is not asked, because the number of that attribute
 * differs between versions of HIP. */
static int64_t cache_bytes(void)
{
    return 256 * CB_MIB;
}

const struct cb_memory *cb_gpu_memory(enum cb_place place)
{
    static const struct cb_memory device = {
        allocate, release, fill, stamp, copy, copy_in, wait_for_device, copy_out, .cache_bytes = cache_bytes};
    static struct cb_memory kinds[CB_PLACES];
    struct cb_memory *kind = &kinds[place];
    if (kind->allocate)
        return kind;
    /* Pinned memory, and managed memory that the host writes, differ from host memory only in their
     * allocation. */
    *kind = place == CB_ON_DEVICE || place == CB_MANAGED_ON_DEVICE ? device : cb_host_memory;
    kind->allocate = place == CB_ON_DEVICE ? allocate
                     : place == CB_PINNED  ? allocate_pinned
                                           : allocate_managed;
    kind->release = place == CB_PINNED ? release_pinned : release;
    return kind;
}

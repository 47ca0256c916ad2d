/* Payloads in the host's own memory. */
#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/memory/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *allocate(int64_t bytes)
{
    void *payload;
    return posix_memalign(&payload, (size_t)sysconf(_SC_PAGESIZE), (size_t)bytes) == 0 ? payload : NULL;
}

static void release(void *payload)
{
    free(payload);
}

static void fill(void *payload, int byte, int64_t bytes)
{
    memset(payload, byte, (size_t)bytes);
}

static void stamp(void *payload, uint64_t word, int64_t bytes)
{
    int64_t at = 0;
    for (; at + (int64_t)sizeof word <= bytes; at += CB_STAMP_SPACING)
        memcpy((char *)payload + at, &word, sizeof word);
    if (at < bytes)
        memcpy((char *)payload + at, &word, (size_t)(bytes - at));
}

static void copy(void *to, const void *from, int64_t bytes)
{
    memcpy(to, from, (size_t)bytes);
}

static void visit(void *payload, int64_t bytes, bool write)
{
    volatile char *data = payload;
    for (int64_t at = 0; at < bytes; at += CB_STAMP_SPACING) {
        char value = data[at];
        if (write)
            data[at] = value;
    }
}

static void nothing_to_wait_for(void)
{
}

static int64_t cache_bytes(void)
{
    int64_t largest = 0;
    char size[32];
    for (int i = 0; cb_host_read(size, sizeof size, "/sys/devices/system/cpu/cpu0/cache/index%d/size", i);
         i++)
        largest = cb_max(largest, strtoll(size, NULL, 10) * (strchr(size, 'M') ? CB_MIB : CB_KIB));
    /* Where the kernel does not say, guess high: a pool that is too large still keeps the cache cold. */
    return largest > 0 ? largest : 64 * CB_MIB;
}

const struct cb_memory cb_host_memory = {
    .allocate = allocate,
    .release = release,
    .fill = fill,
    .stamp = stamp,
    .copy = copy,
    .copy_in = copy,
    .wait = nothing_to_wait_for,
    .copy_out = copy,
    .visit = visit,
    .cache_bytes = cache_bytes,
};

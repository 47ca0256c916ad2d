#include "common/ranks/hosts.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

#include <stdio.h>
#include <string.h>

/* Returns the slot that holds the name, or the empty slot where it belongs. */
static int *slot_of(const struct cb_hosts *hosts, const char *name)
{
    uint64_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = cb_mix(hash + (unsigned char)*c);
    for (;; hash++) {
        int *slot = &hosts->slots[hash % (uint64_t)hosts->slot_count];
        if (!*slot || strcmp(hosts->names[*slot - 1], name) == 0)
            return slot;
    }
}

/* The table is kept at most half full, so that a search ends soon. */
static void grow(struct cb_hosts *hosts)
{
    hosts->slot_count = 4 * (hosts->count + 1);
    hosts->names = cb_resize(hosts->names, hosts->slot_count / 2, sizeof *hosts->names);
    free(hosts->slots);
    hosts->slots = cb_alloc(hosts->slot_count, sizeof *hosts->slots);
    for (int i = 0; i < hosts->count; i++)
        *slot_of(hosts, hosts->names[i]) = i + 1;
}

int cb_hosts_number(struct cb_hosts *hosts, const char *name)
{
    if (2 * hosts->count >= hosts->slot_count)
        grow(hosts);
    int *slot = slot_of(hosts, name);
    if (!*slot) {
        snprintf(hosts->names[hosts->count], CB_MAX_HOST, "%s", name);
        *slot = ++hosts->count;
    }
    return *slot - 1;
}

int cb_hosts_find(const struct cb_hosts *hosts, const char *name)
{
    return hosts->count > 0 ? *slot_of(hosts, name) - 1 : -1;
}

void cb_hosts_free(struct cb_hosts *hosts)
{
    free(hosts->names);
    free(hosts->slots);
}

#include "common/memory/host_limits.h"

#include "common/base/cgroup.h"
#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct room {
    int64_t bytes;
    const char *limit;
};

/* `text` is a number of units; anything else, such as "max", is no limit. */
static void narrow(struct room *room, const char *text, int64_t unit, const char *limit)
{
    while (text && isspace((unsigned char)*text))
        text++;
    int64_t units = text && isdigit((unsigned char)*text) ? strtoll(text, NULL, 10) : 0;
    if (units > 0 && units < room->bytes / unit)
        *room = (struct room){units * unit, limit};
}

static const char *value_of(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : NULL;
}

static void narrow_to_cgroup(const char *folder, void *room)
{
    char limit[32];
    if (cb_host_read(limit, sizeof limit, "%s/memory.max", folder) ||
        cb_host_read(limit, sizeof limit, "%s/memory.limit_in_bytes", folder))
        narrow(room, limit, 1, "the job's memory limit");
}

static struct room node_room(void)
{
    struct room room = {INT64_MAX, ""};
    char text[4096];
    if (cb_host_read(text, sizeof text, "/proc/meminfo"))
        narrow(&room, value_of(text, "MemAvailable:"), CB_KIB, "the memory available there");
    cb_cgroups_visit("memory", narrow_to_cgroup, &room);
    narrow(&room, cb_host_variable("SLURM_MEM_PER_NODE"), CB_MIB, "the job's --mem");
    return room;
}

static int64_t room_under(int resource, const char *key)
{
    rlim_t limit;
    if (!cb_host_limit(resource, &limit) || limit > INT64_MAX)
        return INT64_MAX;
    char status[4096];
    const char *used =
        cb_host_read(status, sizeof status, "/proc/self/status") ? value_of(status, key) : NULL;
    return cb_max(0, (int64_t)limit - (used ? strtoll(used, NULL, 10) * CB_KIB : 0));
}

bool cb_host_memory_check(const struct cb_placement *placement, int64_t need_bytes, struct cb_error *error)
{
    double own_need = (double)need_bytes, node_need = 0;
    MPI_Reduce(&own_need, &node_need, 1, MPI_DOUBLE, MPI_SUM, 0, placement->node_comm);
    struct room room = node_need > 0 ? node_room() : (struct room){0, ""};
    if (node_need > (double)room.bytes)
        return cb_fail(error,
                       "not enough memory: the buffers on rank %d's node need %.0f bytes, but %s is %" PRId64
                       ". Use smaller sizes, a smaller window or fewer ranks a node",
                       placement->rank, node_need, room.limit, room.bytes);

    int64_t own_room = cb_min(room_under(RLIMIT_AS, "VmSize:"), room_under(RLIMIT_DATA, "VmData:"));
    return need_bytes <= own_room ||
           cb_fail(error,
                   "not enough memory: rank %d's buffers need %" PRId64
                   " bytes, but its ulimit leaves %" PRId64 ". Use smaller sizes or raise the limit",
                   placement->rank, need_bytes, own_room);
}

int64_t cb_host_cache_bytes(void)
{
    int64_t largest = 0;
    char size[32];
    for (int i = 0; cb_host_read(size, sizeof size, "/sys/devices/system/cpu/cpu0/cache/index%d/size", i);
         i++)
        largest = cb_max(largest, strtoll(size, NULL, 10) * (strchr(size, 'M') ? CB_MIB : CB_KIB));
    /* Where the kernel does not say, err on the large side. */
    return largest > 0 ? largest : 64 * CB_MIB;
}

/* Checks that the buffers will fit before they are allocated. Linux overcommits memory, so a rank that asks
 * for too much usually gets no error: it is killed later, when it touches the pages. */
#include "common/base/alloc.h"
#include "common/base/cgroup.h"
#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/gpu/driver.h"
#include "common/memory/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* This much of a GPU's memory is left for the MPI library's own buffers. */
#define GPU_SPARE_BYTES (64 * CB_MIB)

/* The lowest limit on memory that has been found so far. */
struct room {
    int64_t bytes;
    const char *limit; /* its name, for the message */
};

/* Lowers the room to `text` times `unit` bytes. A text that is not a number, such as "max", sets no limit. */
static void apply_limit(struct room *room, const char *text, int64_t unit, const char *limit)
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

static void apply_cgroup_limit(const char *folder, void *room)
{
    char limit[32];
    if (cb_host_read(limit, sizeof limit, "%s/memory.max", folder) ||
        cb_host_read(limit, sizeof limit, "%s/memory.limit_in_bytes", folder))
        apply_limit(room, limit, 1, "the job's memory limit");
}

static struct room node_room(void)
{
    struct room room = {INT64_MAX, ""};
    char text[4096];
    if (cb_host_read(text, sizeof text, "/proc/meminfo"))
        apply_limit(&room, value_of(text, "MemAvailable:"), CB_KIB, "the memory available there");
    cb_cgroups_visit("memory", apply_cgroup_limit, &room);
    apply_limit(&room, cb_host_variable("SLURM_MEM_PER_NODE"), CB_MIB, "the job's --mem");
    return room;
}

/* Returns what a ulimit leaves free. `key` names the line of /proc/self/status that says how much is used. */
static int64_t room_under_ulimit(int resource, const char *key)
{
    rlim_t limit;
    if (!cb_host_limit(resource, &limit) || limit > INT64_MAX)
        return INT64_MAX;
    char status[4096];
    const char *used =
        cb_host_read(status, sizeof status, "/proc/self/status") ? value_of(status, key) : NULL;
    return cb_max(0, (int64_t)limit - (used ? strtoll(used, NULL, 10) * CB_KIB : 0));
}

static bool check_host(const struct cb_placement *placement, int64_t need_bytes, struct cb_error *error)
{
    /* Only the node's first rank gets the sum, and checks it against the node's limits. */
    double own_need = (double)need_bytes, node_need = 0;
    MPI_Reduce(&own_need, &node_need, 1, MPI_DOUBLE, MPI_SUM, 0, placement->node_comm);
    struct room room = node_need > 0 ? node_room() : (struct room){0, ""};
    if (node_need > (double)room.bytes)
        return cb_fail(error,
                       "not enough memory: the buffers on rank %d's node need %.0f bytes, but %s is %" PRId64
                       ". Use smaller sizes, a smaller window or fewer ranks a node",
                       placement->rank, node_need, room.limit, room.bytes);

    int64_t own_room =
        cb_min(room_under_ulimit(RLIMIT_AS, "VmSize:"), room_under_ulimit(RLIMIT_DATA, "VmData:"));
    return need_bytes <= own_room ||
           cb_fail(error,
                   "not enough memory: rank %d's buffers need %" PRId64
                   " bytes, but its ulimit leaves %" PRId64 ". Use smaller sizes or raise the limit",
                   placement->rank, need_bytes, own_room);
}

/* Adds up the needs of the ranks that share this rank's GPU. */
static bool check_device(const struct cb_placement *placement, int64_t need_bytes, struct cb_error *error)
{
    const struct cb_gpu *gpu = cb_gpu();
    struct need {
        int64_t bytes;
        char device[sizeof gpu->pci_address];
    } own = {need_bytes, ""};
    memcpy(own.device, gpu->pci_address, sizeof own.device);
    int locals;
    struct need *all = cb_node_allgather(placement, &own, sizeof own, &locals);
    double bytes = 0;
    for (int i = 0; i < locals; i++)
        bytes += strcmp(all[i].device, own.device) == 0 ? (double)all[i].bytes : 0;
    free(all);
    size_t free_bytes = 0, all_bytes;
    if (need_bytes == 0)
        return true;
    cb_gpu_must(gpu->calls.free_bytes(&free_bytes, &all_bytes), "tell its free memory");
    return bytes + GPU_SPARE_BYTES <= (double)free_bytes ||
           cb_fail(
               error,
               "not enough memory on the GPU of rank %d: the buffers of its ranks need %.0f MiB, and %" PRId64
               " MiB are free. Choose smaller sizes",
               placement->rank, bytes / CB_MIB, (int64_t)free_bytes / CB_MIB);
}

bool cb_memory_check_room(const struct cb_settings *settings, const struct cb_placement *placement,
                          int64_t need_bytes, struct cb_error *error)
{
    /* Managed memory may move to either side, so it must fit on both. */
    enum cb_place place = settings->gpu.own_place;
    bool ok = check_host(placement, place == CB_ON_DEVICE ? 0 : need_bytes, error);
    bool on_device = place != CB_ON_HOST && place != CB_PINNED;
    return (!settings->gpu.in_use || check_device(placement, on_device ? need_bytes : 0, error)) && ok;
}

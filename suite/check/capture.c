#include "suite/check/capture.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/fabric/cards.h"
#include "common/fabric/port_counters.h"
#include "common/fabric/sysfs.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A node sends its files to rank 0 as a series of strings: the node's number, then the path and the text of
 * each file, and an empty string at the end. For a symbolic link, the path begins with this mark and the text
 * is the link's target. */
#define LINK_MARK "@"

static void append_file(const char *path, const char *text, bool is_link, void *stream)
{
    fprintf(stream, "%s%s%c%s%c", is_link ? LINK_MARK : "", path, 0, text, 0);
}

static void read_device_files(struct cb_devices devices)
{
    for (int i = 0; i < devices.count; i++) {
        cb_card_read(&devices.device[i]);
        cb_received_read(&devices.device[i]);
        cb_port_errors_read(&devices.device[i]);
        cb_watchdog_feed();
    }
    free(devices.device);
}

static void read_verbs_file(const char *folder, void *context)
{
    (void)context;
    char name[64];
    cb_sysfs_text(name, sizeof name, folder, "ibdev");
}

/* Reads what a check would read about this node's devices, and records every file that this opens. Returns
 * NULL if there is not enough memory. */
static char *read_own_files(int node, size_t *bytes)
{
    char *files = NULL;
    FILE *stream = open_memstream(&files, bytes);
    if (!stream)
        return NULL;
    fprintf(stream, "%d%c", node, 0);
    cb_sysfs_listen(append_file, stream);
    read_device_files(cb_devices_rdma());
    read_device_files(cb_devices_interfaces());
    cb_sysfs_each("/sys/class/infiniband_verbs/uverbs*", read_verbs_file, NULL);
    cb_sysfs_listen(NULL, NULL);
    fputc(0, stream);
    fclose(stream);
    return files;
}

/* Makes the folders of a path up to its last slash. */
static bool make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!made)
            return false;
    }
    return true;
}

static bool write_file(char *path, const char *text, bool is_link)
{
    if (!make_parents(path))
        return false;
    if (is_link)
        return symlink(text, path) == 0 || errno == EEXIST;
    FILE *file = fopen(path, "w");
    return file && (fprintf(file, "%s\n", text), fclose(file) == 0);
}

struct destination {
    const struct cb_placement *placement;
    const char *folder;
    struct cb_error *error;
};

static const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

static void write_node(const void *files, void *context)
{
    const struct destination *destination = context;
    char host[CB_MAX_HOST], root[PATH_MAX] = "", path[PATH_MAX] = "";
    memcpy(host, destination->placement->hosts[strtol(files, NULL, 10)], sizeof host);
    for (char *slash = host; (slash = strchr(slash, '/'));)
        *slash = '_';
    cb_text_append(root, sizeof root, "%s/%s", destination->folder, host);
    /* The folder must be new, or files left by an earlier capture would be taken for this node's. */
    bool ok = destination->error->status == CB_OK && make_parents(root) && mkdir(root, 0777) == 0;
    for (const char *name = next_string(files); ok && *name; name = next_string(next_string(name))) {
        const char *link = cb_text_after(name, LINK_MARK);
        path[0] = '\0';
        cb_text_append(path, sizeof path, "%s%s", root, link ? link : name);
        ok = write_file(path, next_string(name), link);
    }
    if (!ok)
        cb_fail(destination->error, "--capture: cannot make '%.400s': %s", path[0] ? path : root,
                strerror(errno));
}

bool cb_capture(const struct cb_job *job, const char *folder, struct cb_error *error)
{
    cb_watchdog_doing("capturing the nodes' system files");
    int local_rank;
    MPI_Comm_rank(job->placement.node_comm, &local_rank);
    size_t bytes = 0;
    char *files = local_rank == 0 ? read_own_files(job->placement.node_of[job->world.rank], &bytes) : NULL;
    if (local_rank == 0 && !files)
        cb_fail(error, "--capture: not enough memory");
    cb_channel_gather_uneven(&job->world, files, bytes, write_node,
                             &(struct destination){&job->placement, folder, error});
    free(files);
    return cb_channel_agree(&job->world, error);
}

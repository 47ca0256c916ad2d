#include "suite/check/baseline.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/stats/median.h"
#include "suite/check/host_list.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* How far the clock of a file server may be behind that of a node. */
enum { MAX_CLOCK_SKEW_S = 3600 };

void cb_baseline_free(struct cb_baseline *baseline)
{
    cb_stored_free(&baseline->stored);
    *baseline = (struct cb_baseline){0};
}

/* A check that was launched without Slurm, or by an earlier release, lists host names. */
const struct cb_stored_node *cb_baseline_node(const struct cb_baseline *baseline,
                                              const struct cb_placement *placement, int node)
{
    char aliases[CB_NODE_ALIASES][CB_MAX_HOST];
    cb_node_aliases(placement, node, aliases);
    const struct cb_stored_node *newest = NULL;
    for (int i = 0; i < CB_NODE_ALIASES; i++) {
        const struct cb_stored_node *found = cb_stored_find(&baseline->stored, aliases[i]);
        if (found && (!newest || strcmp(found->date, newest->date) > 0))
            newest = found;
    }
    return newest;
}

struct files {
    int count;
    struct file {
        char *path;
        time_t changed;
    } * list;
};

/* Lists the plain files at any depth. Like cb_report, it skips hidden names and links to folders. */
static bool list_files(struct files *files, const char *folder, struct cb_error *error)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return cb_fail(error, "--baseline: cannot open '%.300s': %s", folder, strerror(errno));
    for (struct dirent *entry; error->status == CB_OK && (entry = readdir(entries)); cb_watchdog_feed()) {
        size_t capacity = strlen(folder) + strlen(entry->d_name) + sizeof "/";
        char *path = cb_alloc((int64_t)capacity, 1);
        snprintf(path, capacity, "%s/%s", folder, entry->d_name);
        struct stat about;
        bool is_visible = entry->d_name[0] != '.' && lstat(path, &about) == 0;
        if (is_visible && S_ISDIR(about.st_mode)) {
            list_files(files, path, error);
        } else if (is_visible && stat(path, &about) == 0 && S_ISREG(about.st_mode)) {
            files->list = cb_room_for_one_more(files->list, files->count, sizeof *files->list);
            files->list[files->count++] = (struct file){cb_copy_of_text(path), about.st_mtime};
        }
        free(path);
    }
    closedir(entries);
    return error->status == CB_OK;
}

static int last_changed_first(const void *one, const void *other)
{
    const struct file *a = one, *b = other;
    return a->changed != b->changed ? (a->changed < b->changed) - (a->changed > b->changed)
                                    : strcmp(a->path, b->path);
}

/* No check in a file began after the file was last changed. */
static bool is_newer_than_file(const struct cb_stored_node *node, const struct file *file)
{
    char date[CB_MAX_DATE];
    struct tm parts;
    time_t latest = file->changed + MAX_CLOCK_SKEW_S;
    return node && gmtime_r(&latest, &parts) && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts) &&
           strcmp(node->date, date) > 0;
}

/* Reads the newest files first, and stops when older ones cannot matter. So a folder with years of checks
 * usually takes no longer than one with a few days. */
static bool read_folder(struct cb_baseline *baseline, const char *folder,
                        const struct cb_placement *placement, bool with_speeds, struct cb_error *error)
{
    struct cb_hosts wanted = {0};
    for (int node = 0; node < placement->nodes; node++) {
        char aliases[CB_NODE_ALIASES][CB_MAX_HOST];
        cb_node_aliases(placement, node, aliases);
        for (int i = 0; i < CB_NODE_ALIASES; i++)
            cb_hosts_number(&wanted, aliases[i]);
    }
    struct files files = {0};
    bool ok = list_files(&files, folder, error);
    if (files.count > 1)
        qsort(files.list, (size_t)files.count, sizeof *files.list, last_changed_first);
    for (int i = 0, settled = 0; i < files.count; free(files.list[i++].path)) {
        while (settled < placement->nodes &&
               is_newer_than_file(cb_baseline_node(baseline, placement, settled), &files.list[i]))
            settled++;
        if (ok && settled < placement->nodes)
            ok = cb_stored_read(&baseline->stored, files.list[i].path, &wanted, with_speeds, error);
    }
    free(files.list);
    cb_hosts_free(&wanted);
    return ok;
}

static bool read_file(struct cb_stored_nodes *stored, const char *path, bool with_speeds,
                      struct cb_error *error)
{
    if (!cb_stored_read(stored, path, NULL, with_speeds, error))
        return false;
    if (stored->checks == 0)
        return cb_fail(error,
                       "--baseline '%.300s' holds no finished check. It takes what cb_check --json wrote: "
                       "UTF-8, a record on each line",
                       path);
    return stored->names.count > 0 ||
           cb_fail(
               error,
               "--baseline '%.300s' holds no check that passed (%d failed, %d unconfirmed, %d unfinished), "
               "and no other can be the baseline. Leave --baseline out until a check passes",
               path, stored->failed, stored->unconfirmed,
               stored->checks - stored->failed - stored->unconfirmed);
}

bool cb_baseline_read(struct cb_baseline *baseline, const char *path, const struct cb_placement *placement,
                      bool with_speeds, struct cb_error *error)
{
    cb_watchdog_doing("reading the baseline");
    struct stat about;
    bool exists = stat(path, &about) == 0;
    baseline->is_folder = exists && S_ISDIR(about.st_mode);
    if (exists && !baseline->is_folder && !S_ISREG(about.st_mode))
        return cb_fail(error, "--baseline '%.300s' is not a plain file or a folder", path);
    if (baseline->is_folder ? !read_folder(baseline, path, placement, with_speeds, error)
                            : !read_file(&baseline->stored, path, with_speeds, error))
        return false;
    const struct cb_stored_nodes *stored = &baseline->stored;
    for (const struct cb_stored_node *node = stored->node; node < stored->node + stored->names.count;
         node++) {
        if (node->damage)
            return cb_fail(error, "--baseline %s is a damaged test record", node->damage);
        if (strcmp(node->date, baseline->date) > 0)
            memcpy(baseline->date, node->date, sizeof baseline->date);
    }
    return true;
}

/* A node's bandwidth is that of its slower direction. Returns 0 if the speed is unknown. */
static float speed_of(const struct cb_stored_node *node, int rail, enum cb_measure measure)
{
    if (!node || rail >= node->rails)
        return 0;
    const struct cb_stored_speeds *speeds = &node->speeds[rail];
    return measure == CB_BY_LATENCY ? speeds->inverse_latency
                                    : fminf(speeds->send_mb_per_s, speeds->receive_mb_per_s);
}

/* Leaves out the speeds that are unknown, and returns 0 if all are. Overwrites them. */
static float median_of_known(double *speeds, int count)
{
    int known = 0;
    for (int i = 0; i < count; i++)
        if (speeds[i] > 0)
            speeds[known++] = speeds[i];
    return known > 0 ? (float)cb_median(speeds, known) : 0;
}

int cb_baseline_for(const struct cb_baseline *baseline, const struct cb_placement *placement, int rail,
                    struct cb_earlier *earlier)
{
    *earlier = (struct cb_earlier){.nodes = cb_alloc(placement->nodes, sizeof *earlier->nodes)};
    int known = 0;
    for (int node = 0; node < placement->nodes; node++) {
        const struct cb_stored_node *stored = cb_baseline_node(baseline, placement, node);
        earlier->nodes[node][CB_BY_BANDWIDTH] = speed_of(stored, rail, CB_BY_BANDWIDTH);
        earlier->nodes[node][CB_BY_LATENCY] = speed_of(stored, rail, CB_BY_LATENCY);
        known += earlier->nodes[node][CB_BY_BANDWIDTH] > 0 || earlier->nodes[node][CB_BY_LATENCY] > 0;
    }
    /* The fabric is held to the median of its own nodes, since other racks may be of another kind. Only if
     * the user names a file without any of them, as in a cloud where names change, do the file's serve. */
    bool own = known > 0 || baseline->is_folder;
    int count = own ? placement->nodes : baseline->stored.names.count;
    double *speeds = cb_alloc(count, sizeof *speeds);
    for (enum cb_measure measure = CB_BY_BANDWIDTH; measure <= CB_BY_LATENCY; measure++) {
        for (int i = 0; i < count; i++)
            speeds[i] = own ? earlier->nodes[i][measure] : speed_of(&baseline->stored.node[i], rail, measure);
        earlier->usual[measure] = median_of_known(speeds, count);
    }
    free(speeds);
    return known;
}

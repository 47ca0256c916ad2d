#include "common/probe/gpu_probe.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/messages.h"

#include <stdio.h>

/* The message that tests the hooks. It is large, since a library may move small ones without the driver's
 * help. */
enum { COPY_BYTES = 1 << 20 };

/* An operation is watched at its largest size up to this. A larger size would only take more time and
 * memory. */
enum { MAX_WATCHED_BYTES = 4 << 20 };

/* Only the last call counts, since the first calls may be staged while the ranks exchange memory handles. */
enum { WATCHED_CALLS = 3 };

bool cb_gpu_copies_are_visible(const struct cb_job *job)
{
    static int visible = -1; /* until the first test */
    const struct cb_memory *memory = cb_memory_of(&job->settings->gpu);
    void *payload =
        visible < 0 && job->settings->gpu.own_place == CB_ON_DEVICE ? memory->allocate(COPY_BYTES) : NULL;
    if (!payload)
        return visible > 0;
    void *host = cb_alloc(COPY_BYTES, 1);
    int self = job->world.rank;
    cb_gpu_copies_begin();
    MPI_Sendrecv(payload, COPY_BYTES, MPI_BYTE, self, CB_DATA_TAG, host, COPY_BYTES, MPI_BYTE, self,
                 CB_DATA_TAG, job->world.comm, MPI_STATUS_IGNORE);
    visible = cb_gpu_copies_end().through_host >= COPY_BYTES;
    free(host);
    memory->release(payload);
    return visible;
}

void cb_gpu_evidence_sum(struct cb_gpu_evidence *gpu, const struct cb_channel *channel)
{
    int64_t values[] = {!gpu->copies_visible, gpu->bytes, gpu->copies.through_host,
                        gpu->copies.within_devices};
    cb_channel_reduce(channel, values, 1, 3);
    cb_channel_broadcast(channel, values, sizeof values);
    *gpu = (struct cb_gpu_evidence){values[1], {values[2], values[3]}, !values[0], ""};
}

/* Libraries stage small messages on purpose, so this picks the table's largest size up to MAX_WATCHED_BYTES.
 * If all sizes are larger, it picks the smallest. */
static struct cb_point large_point(const struct cb_table *table)
{
    struct cb_point best = table->points[0];
    for (const struct cb_point *point = table->points; point < table->points + table->point_count; point++)
        if (best.bytes > MAX_WATCHED_BYTES ? point->bytes < best.bytes && point->bytes > 0
                                           : point->bytes > best.bytes && point->bytes <= MAX_WATCHED_BYTES)
            best = *point;
    return best;
}

/* A collective or one-sided operation may copy data itself, above the layer that sends messages, so seeing
 * that layer's copies is not enough. For example, Open MPI 4 stages every reduction with functions that it
 * has looked up with dlsym(), while UCX's copies beneath it are seen. Returns why the copies may be hidden,
 * or NULL. */
static const char *why_operation_hides_copies(const struct cb_table *table)
{
    if (!cb_is_open_mpi() || cb_open_mpi_major_version() < 5)
        return "such an operation can make copies of its own, and cb sees only those of Open MPI 5 and later";
    if (cb_is_collective(table->benchmark) &&
        !cb_text_lists("tuned basic han libnbc adapt", table->component.name))
        return "it sees the copies only of the components tuned, basic, han, libnbc and adapt";
    return NULL;
}

struct cb_gpu_evidence cb_gpu_observe(const struct cb_table *table, struct cb_team *team)
{
    struct cb_point point = large_point(table);
    struct cb_table one_size = *table;
    one_size.points = &point;
    one_size.point_count = 1;
    one_size.method.start = CB_START_NONE;
    cb_watchdog_doing("trying %s on GPU memory", table->benchmark->name);
    struct cb_gpu_evidence gpu = {.copies_visible = cb_gpu_copies_are_visible(team->job)};
    struct cb_buffers buffers;
    cb_team_buffers(team, &one_size, &buffers);
    buffers.validated = false;
    struct cb_loop loop;
    if (cb_loop_begin(&loop, &one_size, team, &buffers, point, team->comm, &(struct cb_error){0})) {
        for (int iteration = 0; iteration < WATCHED_CALLS; iteration++) {
            cb_channel_barrier(&team->all);
            cb_gpu_copies_begin();
            cb_channel_barrier(&team->all);
            cb_loop_untimed(&loop);
            cb_channel_barrier(&team->all);
            gpu.copies = cb_gpu_copies_end();
        }
        /* The sum over the ranks is to count the message once for each group. */
        gpu.bytes = team->position % table->membership.group_size == 0 ? point.bytes * point.window : 0;
        cb_loop_end(&loop);
    }
    cb_buffers_free(&buffers);
    cb_gpu_evidence_sum(&gpu, &team->all);
    const char *hidden = why_operation_hides_copies(table);
    if (hidden) {
        gpu.copies_visible = false;
        snprintf(gpu.cause, sizeof gpu.cause, "%s", hidden);
    }
    return gpu;
}

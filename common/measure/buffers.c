#include "common/measure/buffers.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/watchdog.h"
#include "common/measure/datatype.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

void cb_buffers_init(struct cb_buffers *buffers, const struct cb_table *table,
                     const struct cb_membership *membership, int position, const int *node_of)
{
    int within = position % membership->group_size;
    *buffers = (struct cb_buffers){
        .table = table,
        .memory = table->memory,
        .position = within,
        .roots = cb_roots_choose(table, membership->members + (position - within), node_of),
        .cache_bytes = table->method.cache_bytes,
        .checked = table->method.validate,
        .pattern = {.type = table->type,
                    .reduction = table->reduction,
                    .ranks = table->membership.group_size,
                    .accumulated = table->benchmark->operation->data.accumulates},
    };
    if (table->method.touch == CB_TOUCH_COLD && table->method.cache_bytes == CB_UNSET)
        buffers->cache_bytes = buffers->memory->cache_bytes();
}

void cb_buffers_inherit(struct cb_buffers *buffers, const struct cb_buffers *earlier)
{
    buffers->send = earlier->send;
    buffers->recv = earlier->recv;
    buffers->stage = earlier->stage;
    buffers->stage_bytes = earlier->stage_bytes;
}

/* In bytes, the largest message that this rank sends and receives at a point, under any root that it will
 * see. */
static struct cb_shape largest_shape(const struct cb_buffers *buffers, struct cb_point point)
{
    struct cb_call call = cb_table_call(buffers->table, point, buffers->position);
    call.exposed.validated = buffers->checked;
    struct cb_roots roots = buffers->roots;
    if (buffers->table->method.rooting == CB_ROOT_PER_CALL)
        roots = (struct cb_roots){2, {call.rank, (call.rank + 1) % call.ranks}};
    struct cb_shape largest = {0};
    for (int i = 0; i < roots.count; i++) {
        call.root = roots.positions[i];
        struct cb_shape shape = buffers->table->benchmark->operation->shape(&call);
        largest.send = cb_max(largest.send, shape.in_place ? 0 : shape.send);
        largest.recv =
            cb_max(largest.recv, cb_max(shape.recv, shape.in_place ? shape.input_at + shape.send : 0));
    }
    return (struct cb_shape){.send = largest.send * call.element_bytes,
                             .recv = largest.recv * call.element_bytes};
}

static struct cb_region lay_out(const struct cb_buffers *buffers, int64_t bytes, int window)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    struct cb_region region = {.stride = cb_round_up(cb_max(bytes, 1), page), .slots = 1};
    if (bytes > 0 && !buffers->table->method.shares_buffer &&
        (buffers->table->method.separate_buffers || buffers->checked))
        region.slots = window;
    if (region.slots > 1 && buffers->table->benchmark->mode == CB_AGGREGATE)
        region.stride = cb_round_up(bytes, CB_STAMP_SPACING);
    if (bytes > 0 && buffers->table->method.touch == CB_TOUCH_COLD) {
        /* Small messages lie closer than a page, or they would fill only a few of the cache's sets. The gap
         * is for the prefetcher. */
        int64_t line = cb_round_up(buffers->table->method.cache_line_bytes, CB_LARGEST_ELEMENT);
        if (bytes < page)
            region.stride = cb_round_up(bytes, line) + 2 * line;
        region.slots = cb_max(region.slots, 2 * buffers->cache_bytes / region.stride + 2);
    }
    /* Capped so that sums cannot overflow. The memory check refuses far less than that. */
    region.capacity = (int64_t)fmin((double)region.stride * (double)region.slots, 0x1p61);
    return region;
}

static void largest_capacities(const struct cb_buffers *buffers, int64_t *send, int64_t *recv)
{
    *send = *recv = 0;
    for (int i = 0; i < buffers->table->point_count; i++) {
        struct cb_point point = buffers->table->points[i];
        struct cb_shape shape = largest_shape(buffers, point);
        *send = cb_max(*send, lay_out(buffers, shape.send, point.window).capacity);
        *recv = cb_max(*recv, lay_out(buffers, shape.recv, point.window).capacity);
    }
}

int64_t cb_buffers_need(const struct cb_buffers *buffers)
{
    int64_t send, recv;
    largest_capacities(buffers, &send, &recv);
    int64_t staged = buffers->table->method.validate ? 2 * cb_min(cb_max(send, recv), CB_STAGE_BYTES) : 0;
    return send + recv + staged;
}

static int64_t bytes_in_use(const struct cb_region *region)
{
    return cb_min(region->capacity, region->stride * region->slots);
}

/* Writes the contents that timed iterations start with. Zeros keep a repeated reduction from overflowing. */
static void initialise(const struct cb_buffers *buffers, const struct cb_region *region, int64_t bytes)
{
    for (int64_t at = 0; region->base && at < bytes; at += 16 * CB_MIB) {
        buffers->memory->fill(region->base + at, buffers->pattern.reduction ? 0 : 'c',
                              cb_min(bytes - at, 16 * CB_MIB));
        buffers->memory->wait();
        cb_watchdog_feed();
    }
}

/* The region that is a one-sided window, or NULL. */
static struct cb_region *exposed(struct cb_buffers *buffers)
{
    const struct cb_benchmark *benchmark = buffers->table->benchmark;
    return benchmark->operation->data.exposure == CB_EXPOSES_RECV   ? &buffers->recv
           : benchmark->operation->data.exposure == CB_EXPOSES_SEND ? &buffers->send
                                                                    : NULL;
}

static void release(const struct cb_buffers *buffers, struct cb_region *region)
{
    if (region->base)
        buffers->memory->release(region->base);
    *region = (struct cb_region){0};
}

/* Keeps the region's memory if that is enough. */
static bool reserve(struct cb_buffers *buffers, struct cb_region *region, int64_t bytes,
                    const struct cb_call *call, struct cb_error *error)
{
    if (region->base && region->capacity >= bytes)
        return true;
    release(buffers, region);
    *region = (struct cb_region){.capacity = bytes,
                                 .borrowed =
                                     region == exposed(buffers) && call->options.win_kind == CB_WIN_ALLOCATE};
    if (region->borrowed)
        return true;
    region->base = buffers->memory->allocate(bytes);
    if (!region->base)
        return cb_fail(error, "not enough memory: could not allocate a buffer of %" PRId64 " bytes", bytes);
    initialise(buffers, region, region->capacity);
    return true;
}

void cb_buffers_attach(struct cb_buffers *buffers, struct cb_call *call)
{
    struct cb_region *region = exposed(buffers);
    call->exposed.base = region ? region->base : NULL;
    call->exposed.bytes = region ? bytes_in_use(region) : 0;
    if (buffers->table->benchmark->operation->attach)
        buffers->table->benchmark->operation->attach(call);
    if (region && region->borrowed && call->error->status == CB_OK) {
        region->base = call->exposed.base;
        initialise(buffers, region, region->capacity);
    }
}

void cb_buffers_detach(struct cb_buffers *buffers, struct cb_call *call)
{
    if (buffers->table->benchmark->operation->detach)
        buffers->table->benchmark->operation->detach(call);
    if (exposed(buffers) && exposed(buffers)->borrowed)
        exposed(buffers)->base = NULL;
}

/* A cold pool goes on from where the last size left it: what lies just behind is still in the cache. */
static void rearrange(struct cb_region *region, struct cb_region layout, bool cold)
{
    int64_t offset = cold ? region->next_slot * region->stride : 0;
    region->stride = layout.stride;
    region->slots = layout.slots;
    region->next_slot = cb_round_up(offset, layout.stride) / layout.stride % layout.slots;
}

bool cb_buffers_open(struct cb_buffers *buffers, struct cb_point point, struct cb_call *call,
                     struct cb_error *error)
{
    call->exposed.validated = buffers->checked;
    call->sends = cb_alloc(point.window, sizeof *call->sends);
    call->recvs = cb_alloc(point.window, sizeof *call->recvs);
    call->requests = cb_alloc(2 * (int64_t)point.window, sizeof(MPI_Request));

    struct cb_shape shape = largest_shape(buffers, point);
    struct cb_region send = lay_out(buffers, shape.send, point.window);
    struct cb_region recv = lay_out(buffers, shape.recv, point.window);
    if (buffers->table->method.new_buffers)
        cb_buffers_free(buffers);
    else if (!buffers->recv.base)
        largest_capacities(buffers, &send.capacity, &recv.capacity);
    if (!reserve(buffers, &buffers->send, send.capacity, call, error) ||
        !reserve(buffers, &buffers->recv, recv.capacity, call, error))
        return false;

    bool cold = buffers->table->method.touch == CB_TOUCH_COLD;
    rearrange(&buffers->send, send, cold);
    rearrange(&buffers->recv, recv, cold);
    if (buffers->hold_pattern && !buffers->checked) {
        initialise(buffers, &buffers->send, bytes_in_use(&buffers->send));
        initialise(buffers, &buffers->recv, bytes_in_use(&buffers->recv));
    }
    buffers->hold_pattern = buffers->checked;
    return true;
}

void cb_buffers_close(struct cb_call *call)
{
    free(call->sends);
    free(call->recvs);
    free(call->requests);
}

void cb_buffers_free(struct cb_buffers *buffers)
{
    free(buffers->stage);
    buffers->stage = NULL;
    buffers->stage_bytes = 0;
    release(buffers, &buffers->send);
    release(buffers, &buffers->recv);
}

static void *next_slot(struct cb_region *region)
{
    char *slot = region->base + region->next_slot * region->stride;
    if (++region->next_slot == region->slots)
        region->next_slot = 0;
    return slot;
}

void cb_buffers_step(struct cb_buffers *buffers, struct cb_call *call)
{
    buffers->pattern.iteration++;
    buffers->shape = buffers->table->benchmark->operation->shape(call);
    for (int i = 0; i < call->window; i++) {
        call->sends[i] = next_slot(&buffers->send);
        call->recvs[i] = next_slot(&buffers->recv);
    }
    /* Each side sends the buffer that it last received into. The leader alternates between two, so that a
     * reply that never arrives does not look like one that did; bound to its requests, it cannot. */
    if (call->echoes && (!call->leads || buffers->table->benchmark->operation->data.bound)) {
        call->sends[0] = call->recvs[0];
    } else if (call->echoes && buffers->pattern.iteration % 2) {
        call->sends[0] = buffers->recv.base;
        call->recvs[0] = buffers->send.base;
    }
    call->send = buffers->shape.in_place ? MPI_IN_PLACE : call->sends[0];
    call->recv = call->recvs[0];
}

char *cb_buffers_input(const struct cb_buffers *buffers, const struct cb_call *call, int message)
{
    if (!buffers->shape.in_place)
        return call->sends[message];
    return (char *)call->recvs[message] + buffers->shape.input_at * call->element_bytes;
}

void cb_buffers_touch(const struct cb_buffers *buffers, const struct cb_call *call)
{
    if (buffers->table->method.touch != CB_TOUCH_WRITE || (call->echoes && !call->leads))
        return;
    /* An echo has just been written, all of it, by the receive: a stamp on its head is enough. */
    int64_t bytes = buffers->shape.send * call->element_bytes;
    if (call->echoes)
        bytes = cb_min(bytes, CB_LARGEST_ELEMENT);
    uint64_t stamp = cb_pattern_stamp(&buffers->pattern, call->rank);
    for (int i = 0; i < cb_min(call->window, buffers->send.slots); i++)
        buffers->memory->stamp(cb_buffers_input(buffers, call, i), stamp, bytes);
    buffers->memory->wait();
}

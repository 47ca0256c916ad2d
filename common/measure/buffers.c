#include "common/measure/buffers.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/watchdog.h"
#include "common/measure/datatype.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* Large buffers are filled in pieces of this size, so that the watchdog is fed in between. */
#define FILL_PIECE_BYTES (16 * CB_MIB)

void cb_buffers_init(struct cb_buffers *buffers, const struct cb_table *table,
                     const struct cb_membership *membership, int position, const int *node_of)
{
    int in_group = position % membership->group_size;
    *buffers = (struct cb_buffers){
        .table = table,
        .memory = table->memory,
        .position = in_group,
        .roots = cb_roots_choose(table, membership->members + (position - in_group), node_of),
        .cache_bytes = table->method.cache_bytes,
        .validated = table->method.validate,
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

/* The shape in bytes, not elements, that is large enough for this rank under any of the roots. */
static struct cb_shape largest_shape(const struct cb_buffers *buffers, struct cb_point point)
{
    struct cb_call call = cb_table_call(buffers->table, point, buffers->position);
    call.exposed.validated = buffers->validated;
    struct cb_roots roots = buffers->roots;
    /* If every rank becomes the root, two cases cover all: this rank is the root, or another one is. */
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

/* Chooses the stride, slots and capacity for a window of messages of `bytes` each. */
static struct cb_region lay_out(const struct cb_buffers *buffers, int64_t bytes, int window)
{
    const struct cb_method *method = &buffers->table->method;
    int64_t page = sysconf(_SC_PAGESIZE);
    struct cb_region region = {.stride = cb_round_up(cb_max(bytes, 1), page), .slots = 1};
    if (bytes > 0 && !method->shares_buffer && (method->separate_buffers || buffers->validated))
        region.slots = window;
    /* An aggregate can have a million small accesses, too many for a page each. */
    if (region.slots > 1 && buffers->table->benchmark->mode == CB_AGGREGATE)
        region.stride = cb_round_up(bytes, CB_STAMP_SPACING);
    if (bytes > 0 && method->touch == CB_TOUCH_COLD) {
        /* Small messages lie closer than a page, or they would fill only a few of the cache's sets. A gap of
         * two lines keeps the prefetcher from loading the next message. */
        int64_t line = cb_round_up(method->cache_line_bytes, CB_LARGEST_ELEMENT);
        if (bytes < page)
            region.stride = cb_round_up(bytes, line) + 2 * line;
        /* A pool of twice the cache has evicted a slot before that slot is used again. */
        region.slots = cb_max(region.slots, 2 * buffers->cache_bytes / region.stride + 2);
    }
    /* Capped so that sums cannot overflow. The plan's check of the memory refuses far less than 2^61
     * bytes. */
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
    int byte = buffers->pattern.reduction ? 0 : 'c';
    for (int64_t at = 0; region->base && at < bytes; at += FILL_PIECE_BYTES) {
        buffers->memory->fill(region->base + at, byte, cb_min(bytes - at, FILL_PIECE_BYTES));
        buffers->memory->wait();
        cb_watchdog_feed();
    }
}

/* The region that is a one-sided operation's MPI window, or NULL. */
static struct cb_region *exposed_region(struct cb_buffers *buffers)
{
    enum cb_exposure exposure = buffers->table->benchmark->operation->data.exposure;
    return exposure == CB_TWO_SIDED ? NULL : exposure == CB_EXPOSES_RECV ? &buffers->recv : &buffers->send;
}

static void release(const struct cb_buffers *buffers, struct cb_region *region)
{
    if (region->base)
        buffers->memory->release(region->base);
    *region = (struct cb_region){0};
}

/* Makes sure that the region has `bytes`. Memory from MPI_Win_allocate comes later, in
 * cb_buffers_attach(). */
static bool reserve(struct cb_buffers *buffers, struct cb_region *region, int64_t bytes,
                    const struct cb_call *call, struct cb_error *error)
{
    if (region->base && region->capacity >= bytes)
        return true;
    release(buffers, region);
    region->capacity = bytes;
    region->borrowed = region == exposed_region(buffers) && call->options.win_kind == CB_WIN_ALLOCATE;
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
    const struct cb_operation *operation = buffers->table->benchmark->operation;
    struct cb_region *region = exposed_region(buffers);
    call->exposed.base = region ? region->base : NULL;
    call->exposed.bytes = region ? bytes_in_use(region) : 0;
    if (operation->attach)
        operation->attach(call);
    if (region && region->borrowed && call->error->status == CB_OK) {
        region->base = call->exposed.base;
        initialise(buffers, region, region->capacity);
    }
}

void cb_buffers_detach(struct cb_buffers *buffers, struct cb_call *call)
{
    const struct cb_operation *operation = buffers->table->benchmark->operation;
    struct cb_region *region = exposed_region(buffers);
    if (operation->detach)
        operation->detach(call);
    if (region && region->borrowed)
        region->base = NULL;
}

/* Gives the region the slots of a new size. A cold pool continues from where the previous size stopped,
 * because the memory just before that place is still in the cache. */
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
    call->exposed.validated = buffers->validated;
    call->sends = cb_alloc(point.window, sizeof *call->sends);
    call->recvs = cb_alloc(point.window, sizeof *call->recvs);
    call->requests = cb_alloc(2 * (int64_t)point.window, sizeof(MPI_Request));

    struct cb_shape shape = largest_shape(buffers, point);
    struct cb_region send = lay_out(buffers, shape.send, point.window);
    struct cb_region recv = lay_out(buffers, shape.recv, point.window);
    /* Normally the first point allocates enough for all of the table's points. */
    if (buffers->table->method.separate_buffers)
        cb_buffers_free(buffers);
    else if (!buffers->recv.base)
        largest_capacities(buffers, &send.capacity, &recv.capacity);
    if (!reserve(buffers, &buffers->send, send.capacity, call, error) ||
        !reserve(buffers, &buffers->recv, recv.capacity, call, error))
        return false;

    bool cold = buffers->table->method.touch == CB_TOUCH_COLD;
    rearrange(&buffers->send, send, cold);
    rearrange(&buffers->recv, recv, cold);
    if (buffers->were_validated && !buffers->validated) {
        initialise(buffers, &buffers->send, bytes_in_use(&buffers->send));
        initialise(buffers, &buffers->recv, bytes_in_use(&buffers->recv));
    }
    buffers->were_validated = buffers->validated;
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

void cb_buffers_advance(struct cb_buffers *buffers, struct cb_call *call)
{
    buffers->pattern.iteration++;
    buffers->shape = buffers->table->benchmark->operation->shape(call);
    for (int i = 0; i < call->window; i++) {
        call->sends[i] = next_slot(&buffers->send);
        call->recvs[i] = next_slot(&buffers->recv);
    }
    /* In a round trip with an echo, each rank sends the buffer that it last received into. The leader
     * alternates between two buffers, so that a reply that never arrives does not look like one that did.
     * With persistent requests the buffers cannot change, and the leader has only one. */
    if (call->echoes && (!call->leads || buffers->table->benchmark->operation->data.binds_buffers)) {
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
    /* In a round trip, the previous receive has just written the whole buffer, so one word is enough. */
    int64_t bytes = buffers->shape.send * call->element_bytes;
    if (call->echoes)
        bytes = cb_min(bytes, CB_LARGEST_ELEMENT);
    uint64_t stamp = cb_pattern_stamp(&buffers->pattern, call->rank);
    for (int i = 0; i < cb_min(call->window, buffers->send.slots); i++)
        buffers->memory->stamp(cb_buffers_input(buffers, call, i), stamp, bytes);
    buffers->memory->wait();
}

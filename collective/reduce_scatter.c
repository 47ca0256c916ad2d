#include "collective/collective.h"

/* The elements of a rank's share of the result. OSU's size is the whole input, which is split as evenly as it
 * goes. IMB's size is the share. */
static int64_t share_of(const struct cb_call *call)
{
    return call->options.size_is_share ? call->count : call->count / call->ranks;
}

/* This many ranks, from rank 0 on, get one element more. */
static int64_t remainder_of(const struct cb_call *call)
{
    return call->options.size_is_share ? 0 : call->count % call->ranks;
}

static struct cb_shape uneven_shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = share_of(call) * call->ranks + remainder_of(call),
                             .recv = share_of(call) + (call->rank < remainder_of(call)),
                             .in_place = call->options.in_place};
}

static struct cb_origin uneven_origin(const struct cb_call *call, int block)
{
    (void)block;
    int64_t extra_before = call->rank < remainder_of(call) ? call->rank : remainder_of(call);
    return (struct cb_origin){.count = uneven_shape(call).recv,
                              .offset = share_of(call) * call->rank + extra_before,
                              .last = call->ranks - 1};
}

static void attach_counts(struct cb_call *call)
{
    cb_blocks_attach(call);
    for (int rank = 0; rank < call->ranks; rank++)
        cb_blocks_set_count(call, rank, share_of(call) + (rank < remainder_of(call)));
}

static struct cb_shape even_shape(const struct cb_call *call)
{
    return (struct cb_shape){
        .send = share_of(call) * call->ranks, .recv = share_of(call), .in_place = call->options.in_place};
}

static struct cb_origin even_origin(const struct cb_call *call, int block)
{
    (void)block;
    return (struct cb_origin){
        .count = share_of(call), .offset = share_of(call) * call->rank, .last = call->ranks - 1};
}

static struct cb_bus_factors bus(const struct cb_call *call)
{
    return call->options.size_is_share ? cb_bus_of_blocks(call)
                                       : (struct cb_bus_factors){1, cb_remote_share(call)};
}

CB_DEFINE_FORMS(reduce_scatter, Reduce_scatter, call->send, call->recv, cb_blocks(call)->counts, call->type,
                call->op, call->comm)
CB_DEFINE_FORMS(reduce_scatter_block, Reduce_scatter_block, call->send, call->recv, share_of(call),
                call->type, call->op, call->comm)

/* These calls take no displacements. But libraries add up the counts in an int, so the sum decides whether
 * the large-count form is needed, just as a displacement does. */
#define REDUCE_SCATTER                                                                                       \
    .ranks.grouping = CB_COLLECTIVE, .data.reduces = true, .data.allows_in_place = true,                     \
    .data.displacements = CB_IN_ELEMENTS, .bus = bus

const struct cb_operation cb_reduce_scatter = {REDUCE_SCATTER,          CB_FORMS(reduce_scatter),
                                               .shape = uneven_shape,   .origin = uneven_origin,
                                               .attach = attach_counts, .detach = cb_blocks_detach};
const struct cb_operation cb_reduce_scatter_block = {REDUCE_SCATTER, CB_FORMS(reduce_scatter_block),
                                                     .shape = even_shape, .origin = even_origin};

CB_PROGRAMS(reduce_scatter, "Reduce_scatter");
CB_PROGRAMS(reduce_scatter_block, "Reduce_scatter_block");

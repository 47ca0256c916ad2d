#include "collective/collective.h"

/* In place, the root's own block stays where it is. */
static bool keeps_its_block(const struct cb_call *call)
{
    return call->options.in_place && call->rank == call->root;
}

static struct cb_shape shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->rank == call->root ? call->ranks * call->count : 0,
                             .recv = keeps_its_block(call) ? 0 : call->count};
}

static struct cb_origin origin(const struct cb_call *call, int block)
{
    (void)block;
    return cb_from(call->root, call->rank * call->count, call->count);
}

static void *destination(const struct cb_call *call)
{
    return keeps_its_block(call) ? MPI_IN_PLACE : call->recv;
}

CB_DEFINE_FORMS(scatter, Scatter, call->send, call->count, call->type, destination(call), call->count,
                call->type, call->root, call->comm)
CB_DEFINE_FORMS(scatterv, Scatterv, call->send, CB_V_BLOCKS, destination(call), call->count, call->type,
                call->root, call->comm)

#define SCATTER                                                                                              \
    .ranks.grouping = CB_COLLECTIVE, .data.allows_in_place = true, .ranks.rooted = true,                     \
    .bus = cb_bus_of_blocks, .shape = shape, .origin = origin

const struct cb_operation cb_scatter = {SCATTER, CB_FORMS(scatter)};
const struct cb_operation cb_scatterv = {SCATTER, CB_FORMS(scatterv), CB_WITH_BLOCKS(CB_IN_ELEMENTS)};

CB_PROGRAMS(scatter, "Scatter");
CB_PROGRAMS(scatterv, "Scatterv");

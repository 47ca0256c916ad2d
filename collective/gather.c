#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    if (call->rank != call->root)
        return (struct cb_shape){.send = call->count};
    return (struct cb_shape){.send = call->count,
                             .recv = call->ranks * call->count,
                             .in_place = call->options.in_place,
                             .input_at = call->rank * call->count};
}

CB_DEFINE_FORMS(gather, Gather, call->send, call->count, call->type, call->recv, call->count, call->type,
                call->root, call->comm)
CB_DEFINE_FORMS(gatherv, Gatherv, call->send, call->count, call->type, call->recv, CB_V_BLOCKS, call->root,
                call->comm)

#define GATHER                                                                                               \
    .ranks.grouping = CB_COLLECTIVE, .data.allows_in_place = true, .ranks.rooted = true,                     \
    .bus = cb_bus_of_blocks, .shape = shape, .origin = cb_from_each

const struct cb_operation cb_gather = {GATHER, CB_FORMS(gather)};
const struct cb_operation cb_gatherv = {GATHER, CB_FORMS(gatherv), CB_WITH_BLOCKS(CB_IN_ELEMENTS)};

CB_PROGRAMS(gather, "Gather");
CB_PROGRAMS(gatherv, "Gatherv");

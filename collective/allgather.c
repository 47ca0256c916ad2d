#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count,
                             .recv = call->ranks * call->count,
                             .in_place = call->options.in_place,
                             .input_at = call->rank * call->count};
}

CB_DEFINE_FORMS(allgather, Allgather, call->send, call->count, call->type, call->recv, call->count,
                call->type, call->comm)
CB_DEFINE_FORMS(allgatherv, Allgatherv, call->send, call->count, call->type, call->recv, CB_V_BLOCKS,
                call->comm)

#define ALLGATHER                                                                                            \
    .ranks.grouping = CB_COLLECTIVE, .data.allows_in_place = true, .bus = cb_bus_of_blocks, .shape = shape,  \
    .origin = cb_from_each

const struct cb_operation cb_allgather = {ALLGATHER, CB_FORMS(allgather)};
const struct cb_operation cb_allgatherv = {ALLGATHER, CB_FORMS(allgatherv), CB_WITH_BLOCKS(CB_IN_ELEMENTS)};

CB_PROGRAMS(allgather, "Allgather");
CB_PROGRAMS(allgatherv, "Allgatherv");

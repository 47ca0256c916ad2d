#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return call->rank == call->root ? cb_same_size(call) : (struct cb_shape){.send = call->count};
}

/* As in a broadcast, the message crosses each rank's link once. */
static struct cb_bus_factors bus(const struct cb_call *call)
{
    (void)call;
    return (struct cb_bus_factors){1, 1};
}

CB_DEFINE_FORMS(reduce, Reduce, call->send, call->recv, call->count, call->type, call->op, call->root,
                call->comm)

const struct cb_operation cb_reduce = {
    .ranks = {.grouping = CB_COLLECTIVE, .rooted = true},
    .data = {.reduces = true, .allows_in_place = true},
    CB_FORMS(reduce),
    .bus = bus,
    .shape = shape,
    .origin = cb_sum_of_all,
};

CB_PROGRAMS(reduce, "Reduce");

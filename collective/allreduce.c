#include "collective/collective.h"

/* At best an allreduce is a reduce-scatter and an allgather, each of which moves the remote share once. */
static struct cb_bus_factors bus(const struct cb_call *call)
{
    return (struct cb_bus_factors){1, 2 * cb_remote_share(call)};
}

CB_DEFINE_FORMS(allreduce, Allreduce, call->send, call->recv, call->count, call->type, call->op, call->comm)

const struct cb_operation cb_allreduce = {
    .ranks = {.grouping = CB_COLLECTIVE},
    .data = {.reduces = true, .allows_in_place = true},
    CB_FORMS(allreduce),
    .bus = bus,
    .shape = cb_same_size,
    .origin = cb_sum_of_all,
};

CB_PROGRAMS(allreduce, "Allreduce");

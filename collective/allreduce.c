#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->count, .in_place = call->in_place};
}

static struct cb_origin origin(const struct cb_call *call, int part)
{
    (void)part;
    return (struct cb_origin){.count = call->count, .first = 0, .last = call->ranks - 1};
}

static void blocking(const struct cb_call *call)
{
    MPI_Allreduce(call->send, call->recv, call->count, call->type, call->op, call->comm);
}

const struct cb_operation cb_allreduce = {
    .traits = CB_COLLECTIVE | CB_REDUCES | CB_IN_PLACE,
    .collective = "allreduce",
    .shape = shape,
    .origin = origin,
    .call = blocking,
};

CB_PROGRAM(allreduce, "Allreduce Latency", cb_osu_collective, cb_allreduce,
           "The time that a rank spends in MPI_Allreduce, summing.");

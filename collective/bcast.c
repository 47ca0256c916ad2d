#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return call->rank == call->root ? (struct cb_shape){.send = call->count}
                                    : (struct cb_shape){.recv = call->count};
}

static struct cb_origin origin(const struct cb_call *call, int part)
{
    (void)part;
    return (struct cb_origin){.count = call->count, .first = call->root, .last = call->root};
}

static void blocking(const struct cb_call *call)
{
    MPI_Bcast(call->rank == call->root ? call->send : call->recv, call->count, call->type, call->root,
              call->comm);
}

const struct cb_operation cb_bcast = {
    .traits = CB_COLLECTIVE | CB_ROOTED,
    .collective = "bcast",
    .shape = shape,
    .origin = origin,
    .call = blocking,
};

CB_PROGRAM(bcast, "Broadcast Latency", cb_osu_collective, cb_bcast,
           "The time that a rank spends in MPI_Bcast.");

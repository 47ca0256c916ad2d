/* MPI_Reduce_local sends nothing. IMB lists it among the collectives, to show the cost of the arithmetic. */
#include "collective/collective.h"

static struct cb_origin origin(const struct cb_call *call, int block)
{
    (void)block;
    return cb_from(call->rank, 0, call->count);
}

static void reduce_local(const struct cb_call *call)
{
    CB_MPI(call, Reduce_local, call->send, call->recv, call->count, call->type, call->op);
}

const struct cb_operation cb_reduce_local = {
    .ranks = {.grouping = CB_COLLECTIVE},
    .data = {.reduces = true, .accumulates = true},
    .shape = cb_same_size,
    .origin = origin,
    .call = reduce_local,
};

#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return call->rank == call->root ? cb_same_size(call) : (struct cb_shape){.send = call->count};
}

CB_DEFINE_FORMS(reduce, Reduce, call->send, call->recv, call->count, call->type, call->op, call->root,
                call->comm)

const struct cb_operation cb_reduce = {CB_COLLECTIVE | CB_ROOTED | CB_REDUCES | CB_IN_PLACE, CB_FORMS(reduce),
                                       .shape = shape, .origin = cb_sum_of_all};

CB_PROGRAMS(reduce, "Reduce");

#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    if (call->rank != call->root)
        return (struct cb_shape){.send = call->count};
    return (struct cb_shape){call->count, call->ranks * call->count, call->in_place,
                             call->rank * call->count};
}

CB_DEFINE_FORMS(gather, Gather, call->send, call->count, call->type, call->recv, call->count, call->type,
                call->root, call->comm)
CB_DEFINE_FORMS(gatherv, Gatherv, call->send, call->count, call->type, call->recv, CB_V_BLOCKS, call->root,
                call->comm)

const struct cb_operation cb_gather = {CB_COLLECTIVE | CB_ROOTED | CB_IN_PLACE, CB_FORMS(gather),
                                       .shape = shape, .origin = cb_from_each};
const struct cb_operation cb_gatherv = {
    CB_COLLECTIVE | CB_ROOTED | CB_IN_PLACE | CB_DISPLACED,
    CB_FORMS(gatherv),
    .shape = shape,
    .origin = cb_from_each,
    .attach = cb_blocks_attach,
    .detach = cb_blocks_detach,
};

CB_PROGRAMS(gather, "Gather");
CB_PROGRAMS(gatherv, "Gatherv");

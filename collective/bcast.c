#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return call->rank == call->root ? (struct cb_shape){.send = call->count}
                                    : (struct cb_shape){.recv = call->count};
}

static struct cb_origin origin(const struct cb_call *call, int part)
{
    (void)part;
    return cb_from(call->root, 0, call->count);
}

CB_DEFINE_FORMS(bcast, Bcast, call->rank == call->root ? call->send : call->recv, call->count, call->type,
                call->root, call->comm)

const struct cb_operation cb_bcast = {CB_COLLECTIVE | CB_ROOTED, CB_FORMS(bcast), .shape = shape,
                                      .origin = origin};

CB_PROGRAMS_TITLED(bcast, "Bcast", cb_osu_collective, "Broadcast", "Non-Blocking Broadcast");

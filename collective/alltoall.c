#include "collective/collective.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->ranks * call->count,
                             .recv = call->ranks * call->count,
                             .in_place = call->options.in_place};
}

/* Block i comes from rank i, and is the part of that rank's input that is meant for this rank. */
static struct cb_origin origin(const struct cb_call *call, int block)
{
    return cb_from(block, call->rank * call->count, call->count);
}

CB_DEFINE_FORMS(alltoall, Alltoall, call->send, call->count, call->type, call->recv, call->count, call->type,
                call->comm)
CB_DEFINE_FORMS(alltoallv, Alltoallv, call->send, CB_V_BLOCKS, call->recv, CB_V_BLOCKS, call->comm)
CB_DEFINE_FORMS(alltoallw, Alltoallw, call->send, CB_W_BLOCKS, call->recv, CB_W_BLOCKS, call->comm)

#define ALLTOALL                                                                                             \
    .ranks.grouping = CB_COLLECTIVE, .data.allows_in_place = true, .bus = cb_bus_of_blocks, .shape = shape,  \
    .origin = origin

const struct cb_operation cb_alltoall = {ALLTOALL, CB_FORMS(alltoall)};
const struct cb_operation cb_alltoallv = {ALLTOALL, CB_FORMS(alltoallv), CB_WITH_BLOCKS(CB_IN_ELEMENTS)};
const struct cb_operation cb_alltoallw = {ALLTOALL, CB_FORMS(alltoallw), CB_WITH_BLOCKS(CB_IN_BYTES)};

CB_PROGRAMS_TITLED(alltoall, "Alltoall", cb_osu_collective, "All-to-All Personalized Exchange",
                   "Non-blocking All-to-All");
CB_PROGRAMS_TITLED(alltoallv, "Alltoallv", cb_osu_collective, "All-to-Allv Personalized Exchange",
                   "Non-blocking All-to-Allv Personalized Exchange");
CB_PROGRAMS_TITLED(alltoallw, "Alltoallw", cb_osu_collective, "All-to-Allw Personalized Exchange",
                   "Non-blocking All-to-Allw Personalized Exchange");

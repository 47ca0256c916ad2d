#include "collective/collective.h"

#include "common/base/numbers.h"

static struct cb_shape gather_shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->neighbours->in_degree * call->count};
}

static struct cb_origin gather_origin(const struct cb_call *call, int part)
{
    return cb_from(call->neighbours->sources[part], 0, call->count);
}

static struct cb_shape exchange_shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->neighbours->out_degree * call->count,
                             .recv = gather_shape(call).recv};
}

static struct cb_origin exchange_origin(const struct cb_call *call, int part)
{
    return cb_from(call->neighbours->sources[part], call->neighbours->places[part] * call->count,
                   call->count);
}

static void attach(struct cb_call *call)
{
    const struct cb_neighbours *edges = call->neighbours;
    cb_blocks_make(call, (int)cb_max(edges->in_degree, edges->out_degree));
    /* Read at run time: compilers take the constant, a pointer to nothing, for an array that is too short. */
    const int *volatile unweighted = MPI_UNWEIGHTED;
    MPI_Dist_graph_create_adjacent(call->comm, edges->in_degree, edges->sources, unweighted,
                                   edges->out_degree, edges->destinations, unweighted, MPI_INFO_NULL, 0,
                                   &((struct cb_blocks *)call->state)->topology);
    /* Under the name of the communicator that it stands for, so that a rehearsal stays the harness's. */
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm_get_name(call->comm, name, &length);
    MPI_Comm_set_name(cb_blocks(call)->topology, name);
}

static void detach(struct cb_call *call)
{
    MPI_Comm_free(&((struct cb_blocks *)call->state)->topology);
    cb_blocks_detach(call);
}

#define EVEN call->count, call->type

/* Defines the operation and its two programs. */
#define NEIGHBOURLY(name, Title, title, traits, pattern, sent, received)                                     \
    CB_DEFINE_FORMS(neighbor_##name, Neighbor_##name, call->send, sent, call->recv, received,                \
                    cb_blocks(call)->topology)                                                               \
    static const struct cb_operation name = {CB_COLLECTIVE | CB_NEIGHBOURLY | (traits),                      \
                                             CB_FORMS(neighbor_##name),                                      \
                                             .shape = pattern##_shape,                                       \
                                             .origin = pattern##_origin,                                     \
                                             .attach = attach,                                               \
                                             .detach = detach};                                              \
    CB_PROGRAM(neighbor_##name, "The time that a rank spends in MPI_Neighbor_" #name ".", title " Latency",  \
               &cb_osu_collective, &(name));                                                                 \
    CB_PROGRAM(ineighbor_##name, "How well MPI_Ineighbor_" #name " overlaps with computation.",              \
               "Non-blocking Neighborhood " Title " Latency", &cb_osu_collective, &(name), CB_OVERLAPS)

NEIGHBOURLY(allgather, "Allgather", "Neighborhood Allgather", 0, gather, EVEN, EVEN);
NEIGHBOURLY(allgatherv, "Allgatherv", "Neighborhood Allgatherv", CB_DISPLACED, gather, EVEN, CB_V_BLOCKS);
NEIGHBOURLY(alltoall, "Alltoall", "Neighborhood Alltoall", 0, exchange, EVEN, EVEN);
NEIGHBOURLY(alltoallv, "Alltoallv", "Neighborhood All-to-Allv", CB_DISPLACED, exchange, CB_V_BLOCKS,
            CB_V_BLOCKS);
NEIGHBOURLY(alltoallw, "Alltoallw", "All-to-Allw Personalized Exchange", 0, exchange, CB_W_BLOCKS,
            CB_W_BLOCKS);

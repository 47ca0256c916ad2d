/* The neighbourhood collectives. common/measure/neighbours.c finds the edges. */
#include "collective/collective.h"

#include "common/base/numbers.h"

static struct cb_shape gather_shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->neighbours->in_degree * call->count};
}

static struct cb_origin gather_origin(const struct cb_call *call, int block)
{
    return cb_from(call->neighbours->sources[block], 0, call->count);
}

static struct cb_shape exchange_shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->neighbours->out_degree * call->count,
                             .recv = gather_shape(call).recv};
}

static struct cb_origin exchange_origin(const struct cb_call *call, int block)
{
    return cb_from(call->neighbours->sources[block], call->neighbours->source_blocks[block] * call->count,
                   call->count);
}

static void attach(struct cb_call *call)
{
    const struct cb_neighbours *edges = call->neighbours;
    cb_blocks_make(call, (int)cb_max(edges->in_degree, edges->out_degree));
    /* Volatile, because compilers otherwise take the constant for an array that is too short, and warn. */
    const int *volatile unweighted = MPI_UNWEIGHTED;
    MPI_Dist_graph_create_adjacent(call->comm, edges->in_degree, edges->sources, unweighted,
                                   edges->out_degree, edges->destinations, unweighted, MPI_INFO_NULL, 0,
                                   &((struct cb_blocks *)call->state)->topology);
    /* The topology takes the name of its communicator. A profiler can then tell that the calls of a dry run,
     * which are on a communicator named cb-harness, are cb's own. */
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

/* The arguments that follow a buffer whose blocks are all of one size. */
#define EVEN call->count, call->type

/* Defines an operation, with its blocking and its non-blocking program. `Title` goes into OSU's title for the
 * non-blocking program, and `title` into the other. `unit` is an enum cb_displacements, and `pattern` is
 * gather or exchange. `sent` and `received` are the arguments that follow the two buffers. */
#define NEIGHBOUR_COLLECTIVE(name, Title, title, unit, pattern, sent, received)                              \
    CB_DEFINE_FORMS(neighbor_##name, Neighbor_##name, call->send, sent, call->recv, received,                \
                    cb_blocks(call)->topology)                                                               \
    static const struct cb_operation name = {.ranks.grouping = CB_COLLECTIVE,                                \
                                             .ranks.neighbourhood = true,                                    \
                                             .data.displacements = (unit),                                   \
                                             CB_FORMS(neighbor_##name),                                      \
                                             .shape = pattern##_shape,                                       \
                                             .origin = pattern##_origin,                                     \
                                             .attach = attach,                                               \
                                             .detach = detach};                                              \
    CB_PROGRAM(neighbor_##name, "The time that a rank spends in MPI_Neighbor_" #name ".", title " Latency",  \
               &cb_osu_collective, &(name));                                                                 \
    CB_PROGRAM(ineighbor_##name, "How well MPI_Ineighbor_" #name " overlaps with computation.",              \
               "Non-blocking Neighborhood " Title " Latency", &cb_osu_collective, &(name),                   \
               .form = CB_NONBLOCKING, .overlap = CB_COMPUTE_BEFORE_WAIT)

NEIGHBOUR_COLLECTIVE(allgather, "Allgather", "Neighborhood Allgather", CB_NO_DISPLACEMENTS, gather, EVEN,
                     EVEN);
NEIGHBOUR_COLLECTIVE(allgatherv, "Allgatherv", "Neighborhood Allgatherv", CB_IN_ELEMENTS, gather, EVEN,
                     CB_V_BLOCKS);
NEIGHBOUR_COLLECTIVE(alltoall, "Alltoall", "Neighborhood Alltoall", CB_NO_DISPLACEMENTS, exchange, EVEN,
                     EVEN);
NEIGHBOUR_COLLECTIVE(alltoallv, "Alltoallv", "Neighborhood All-to-Allv", CB_IN_ELEMENTS, exchange,
                     CB_V_BLOCKS, CB_V_BLOCKS);
NEIGHBOUR_COLLECTIVE(alltoallw, "Alltoallw", "All-to-Allw Personalized Exchange", CB_NO_DISPLACEMENTS,
                     exchange, CB_W_BLOCKS, CB_W_BLOCKS);

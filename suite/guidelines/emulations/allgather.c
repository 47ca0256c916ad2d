#include "suite/guidelines/emulations/steps.h"

static void by_allgatherv(const struct cb_call *call)
{
    cb_set_counts_per_rank(call);
    MPI_Allgatherv(call->send, CB_BLOCKS(1), call->recv, CB_VARYING_COUNTS, call->comm);
}

static void by_allreduce(const struct cb_call *call)
{
    struct cb_words words = cb_spread_among_zeros(call, call->recv);
    MPI_Allreduce(MPI_IN_PLACE, call->recv, words.count, words.type, MPI_BOR, call->comm);
}

static void by_alltoall(const struct cb_call *call)
{
    for (int rank = 0; rank < call->ranks; rank++)
        cb_copy(call, cb_scratch(call, rank), call->send, call->count);
    MPI_Alltoall(cb_scratch(call, 0), CB_BLOCKS(1), call->recv, CB_BLOCKS(1), call->comm);
}

static void by_gather_and_bcast(const struct cb_call *call)
{
    MPI_Gather(call->send, CB_BLOCKS(1), call->recv, CB_BLOCKS(1), 0, call->comm);
    MPI_Bcast(call->recv, CB_BLOCKS(call->ranks), 0, call->comm);
}

/* Gathers along each lane, and then the ranks of a node exchange their lanes. */
static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    void *all = cb_unpack_source(call, &nodes->by_lane, cb_scratch(call, 0));
    void *own_lane = cb_nth(call, all, (int64_t)nodes->local * nodes->count);
    MPI_Allgather(call->send, CB_BLOCKS(1), own_lane, CB_BLOCKS(1), nodes->lane);
    MPI_Allgather(MPI_IN_PLACE, 0, call->type, all, CB_BLOCKS(nodes->count), nodes->within);
    cb_unpack(call, &nodes->by_lane, all);
}

/* A datatype of `blocks` blocks that are `stride` blocks apart, and whose extent is `extent` blocks. */
static MPI_Datatype strided(const struct cb_call *call, int blocks, int stride, int extent)
{
    MPI_Datatype vector, type;
    MPI_Type_vector(blocks, cb_count(call, 1), cb_count(call, stride), call->type, &vector);
    MPI_Type_create_resized(vector, 0, cb_count(call, extent) * call->element_bytes, &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&vector);
    return type;
}

/* As by_lanes(), but datatypes put each block straight into its final place. */
static void by_lanes_without_copies(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    int next_node = nodes->by_node.is_identity ? nodes->lanes : 1;
    int next_lane = nodes->by_node.is_identity ? 1 : nodes->count;
    MPI_Datatype block = strided(call, 1, 1, next_node),
                 lane = strided(call, nodes->count, next_node, next_lane);
    void *own_lane = cb_nth(call, call->recv, (int64_t)nodes->local * next_lane);
    MPI_Allgather(call->send, CB_BLOCKS(1), own_lane, 1, block, nodes->lane);
    MPI_Allgather(MPI_IN_PLACE, 0, call->type, call->recv, 1, lane, nodes->within);
    MPI_Type_free(&block);
    MPI_Type_free(&lane);
}

/* Gathers on each node's leader. The leaders exchange their nodes' blocks, and broadcast the result. */
static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    bool leads = nodes->local == 0;
    void *all = cb_unpack_source(call, &nodes->by_node, cb_scratch(call, 0));
    void *own_node = leads ? cb_nth(call, all, nodes->firsts[nodes->node]) : NULL;
    MPI_Gather(call->send, CB_BLOCKS(1), own_node, CB_BLOCKS(1), 0, nodes->within);
    if (leads && nodes->even) {
        MPI_Allgather(MPI_IN_PLACE, 0, call->type, all, CB_BLOCKS(nodes->size), nodes->lane);
    } else if (leads) {
        cb_set_counts_per_node(call);
        MPI_Allgatherv(MPI_IN_PLACE, 0, call->type, all, CB_VARYING_COUNTS, nodes->lane);
    }
    if (leads)
        cb_unpack(call, &nodes->by_node, all);
    MPI_Bcast(call->recv, CB_BLOCKS(call->ranks), 0, nodes->within);
}

static int64_t leaders_scratch(const struct cb_call *call)
{
    return cb_nodes(call)->local == 0 ? cb_block_per_rank(call) : 0;
}

static const struct cb_emulation emulations[] = {
    {"allgatherv", .call = by_allgatherv},
    {"allreduce", .call = by_allreduce},
    {"alltoall", by_alltoall, .scratch = cb_block_per_rank},
    {"gather+bcast", .call = by_gather_and_bcast},
    {"lane", by_lanes, cb_block_per_rank, .needs = CB_NEEDS_EVEN_NODES},
    {"zero-copy-lane", by_lanes_without_copies, .needs = CB_NEEDS_EVEN_NODES | CB_NEEDS_STRIDES},
    {"hierarchical", by_leaders, leaders_scratch, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_allgather = {&cb_allgather, emulations};

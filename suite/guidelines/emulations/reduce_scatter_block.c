/* The count is each rank's share, as in a scatter. */
#include "suite/guidelines/emulations/steps.h"

static void by_reduce_and_scatter(const struct cb_call *call)
{
    MPI_Reduce(call->send, cb_scratch(call, 0), CB_BLOCKS(call->ranks), call->op, 0, call->comm);
    MPI_Scatter(cb_scratch(call, 0), CB_BLOCKS(1), call->recv, CB_BLOCKS(1), 0, call->comm);
}

static int64_t rank_0_scratch(const struct cb_call *call)
{
    return call->rank == 0 ? cb_block_per_rank(call) : 0;
}

static void by_reduce_scatter(const struct cb_call *call)
{
    cb_set_counts_per_rank(call);
    MPI_Reduce_scatter(call->send, call->recv, cb_workspace(call)->counts, call->type, call->op, call->comm);
}

static void by_allreduce(const struct cb_call *call)
{
    MPI_Allreduce(call->send, cb_scratch(call, 0), CB_BLOCKS(call->ranks), call->op, call->comm);
    cb_copy(call, call->recv, cb_scratch(call, call->rank), call->count);
}

static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    void *own_lane = cb_scratch(call, 0);
    void *all = cb_pack(call, &nodes->by_lane, call->send, cb_scratch(call, nodes->count));
    MPI_Reduce_scatter_block(all, own_lane, CB_BLOCKS(nodes->count), call->op, nodes->within);
    MPI_Reduce_scatter_block(own_lane, call->recv, CB_BLOCKS(1), call->op, nodes->lane);
}

static int64_t lanes_scratch(const struct cb_call *call)
{
    return (cb_nodes(call)->count + call->ranks) * call->count;
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    void *own_node = cb_scratch(call, 0), *all = cb_scratch(call, nodes->size);
    MPI_Reduce(call->send, all, CB_BLOCKS(call->ranks), call->op, 0, nodes->within);
    if (nodes->local == 0) {
        all = cb_pack(call, &nodes->by_node, all, cb_nth(call, all, call->ranks));
        cb_set_counts_per_node(call);
        if (nodes->even)
            MPI_Reduce_scatter_block(all, own_node, CB_BLOCKS(nodes->size), call->op, nodes->lane);
        else
            MPI_Reduce_scatter(all, own_node, cb_workspace(call)->counts, call->type, call->op, nodes->lane);
    }
    MPI_Scatter(own_node, CB_BLOCKS(1), call->recv, CB_BLOCKS(1), 0, nodes->within);
}

static int64_t leaders_scratch(const struct cb_call *call)
{
    return cb_nodes(call)->local == 0 ? cb_nodes(call)->size * call->count + 2 * cb_block_per_rank(call) : 0;
}

static const struct cb_emulation emulations[] = {
    {"reduce+scatter", by_reduce_and_scatter, .scratch = rank_0_scratch},
    {"reduce_scatter", .call = by_reduce_scatter},
    {"allreduce", by_allreduce, .scratch = cb_block_per_rank},
    {"lane", by_lanes, lanes_scratch, .needs = CB_NEEDS_EVEN_NODES},
    {"hierarchical", by_leaders, leaders_scratch, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_reduce_scatter_block = {&cb_reduce_scatter_block, emulations};

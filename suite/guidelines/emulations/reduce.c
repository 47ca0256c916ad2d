#include "suite/guidelines/emulations/steps.h"

static void by_allreduce(const struct cb_call *call)
{
    void *result = call->rank == call->root ? call->recv : cb_scratch(call, 0);
    MPI_Allreduce(call->send, result, CB_BLOCKS(1), call->op, call->comm);
}

/* A reduce-scatter and a gather, which need padding unless the count divides by the ranks. */
static void by_equal_shares(const struct cb_call *call)
{
    int share = cb_padded_share(call);
    void *part = cb_at(call, cb_scratch(call, 0), cb_padded_block(call));
    MPI_Reduce_scatter_block(cb_pad_input(call), part, share, call->type, call->op, call->comm);
    void *all = cb_needs_padding(call) ? cb_scratch(call, 0) : call->recv;
    MPI_Gather(part, share, call->type, all, share, call->type, call->root, call->comm);
    if (call->rank == call->root && all != call->recv)
        cb_copy(call, call->recv, all, call->count);
}

static int64_t equal_shares_scratch(const struct cb_call *call)
{
    return cb_padded_block(call) + cb_padded_share(call);
}

/* The same with unequal shares, which need no padding. */
static void by_shares(const struct cb_call *call)
{
    struct cb_share share = cb_split_over_ranks(call);
    MPI_Reduce_scatter(call->send, cb_scratch(call, 0), cb_workspace(call)->counts, call->type, call->op,
                       call->comm);
    MPI_Gatherv(cb_scratch(call, 0), share.count, call->type, call->recv, CB_VARYING_COUNTS, call->root,
                call->comm);
}

/* A reduce-scatter in which the root's share is everything. */
static void by_reduce_scatter(const struct cb_call *call)
{
    cb_set_counts_root_only(call);
    MPI_Reduce_scatter(call->send, call->recv, cb_workspace(call)->counts, call->type, call->op, call->comm);
}

static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    struct cb_share share = cb_split_over_lanes(call);
    void *of_node = cb_scratch(call, 0), *of_all = cb_scratch(call, 1);
    cb_reduce_scatter_lanes(call, share, of_node);
    if (share.count > 0)
        MPI_Reduce(of_node, of_all, share.count, call->type, call->op, leader.root_node, nodes->lane);
    if (leader.at_root_node && share.equal)
        MPI_Gather(of_all, share.count, call->type, call->recv, share.count, call->type, leader.root_local,
                   nodes->within);
    else if (leader.at_root_node)
        MPI_Gatherv(of_all, share.count, call->type, call->recv, CB_VARYING_COUNTS, leader.root_local,
                    nodes->within);
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    void *of_node = cb_scratch(call, 0),
         *of_all = call->rank == call->root ? call->recv : cb_scratch(call, 1);
    MPI_Reduce(call->send, of_node, CB_BLOCKS(1), call->op, leader.local, nodes->within);
    if (leader.is_self)
        MPI_Reduce(of_node, of_all, CB_BLOCKS(1), call->op, leader.root_node, nodes->lane);
    if (leader.at_root_node)
        cb_send_within_node(call, leader.local, leader.root_local, of_all, of_all, 1);
}

static const struct cb_emulation emulations[] = {
    {"allreduce", by_allreduce, .scratch = cb_one_block},
    {"reduce_scatter_block+gather", by_equal_shares, .scratch = equal_shares_scratch},
    {"reduce_scatter+gatherv", by_shares, .scratch = cb_one_block},
    {"reduce_scatter", .call = by_reduce_scatter},
    {"lane", by_lanes, cb_two_blocks, .needs = CB_NEEDS_LANES},
    {"hierarchical", by_leaders, cb_two_blocks, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_reduce = {&cb_reduce, emulations};

#include "suite/guidelines/emulations/steps.h"

static void by_reduce_and_bcast(const struct cb_call *call)
{
    MPI_Reduce(call->send, call->recv, CB_BLOCKS(1), call->op, 0, call->comm);
    MPI_Bcast(call->recv, CB_BLOCKS(1), 0, call->comm);
}

/* A reduce-scatter and an allgather, which need padding unless the count divides by the ranks. */
static void by_equal_shares(const struct cb_call *call)
{
    int share = cb_padded_share(call);
    void *all = cb_needs_padding(call) ? cb_at(call, cb_scratch(call, 0), cb_padded_block(call)) : call->recv;
    MPI_Reduce_scatter_block(cb_pad_input(call), cb_at(call, all, (int64_t)call->rank * share), share,
                             call->type, call->op, call->comm);
    MPI_Allgather(MPI_IN_PLACE, 0, call->type, all, share, call->type, call->comm);
    if (all != call->recv)
        cb_copy(call, call->recv, all, call->count);
}

static int64_t equal_shares_scratch(const struct cb_call *call)
{
    return cb_needs_padding(call) ? 2 * cb_padded_block(call) : 0;
}

/* The same with unequal shares, which need no padding. */
static void by_shares(const struct cb_call *call)
{
    struct cb_share share = cb_split_over_ranks(call);
    MPI_Reduce_scatter(call->send, cb_at(call, call->recv, share.offset), cb_workspace(call)->counts,
                       call->type, call->op, call->comm);
    MPI_Allgatherv(MPI_IN_PLACE, 0, call->type, call->recv, CB_VARYING_COUNTS, call->comm);
}

static void by_lanes(const struct cb_call *call)
{
    struct cb_share share = cb_split_over_lanes(call);
    void *part = cb_at(call, call->recv, share.offset);
    cb_reduce_scatter_lanes(call, share, part);
    if (share.count > 0)
        MPI_Allreduce(MPI_IN_PLACE, part, share.count, call->type, call->op, cb_nodes(call)->lane);
    cb_allgather_lanes(call, share, call->recv);
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    MPI_Reduce(call->send, call->recv, CB_BLOCKS(1), call->op, 0, nodes->within);
    if (nodes->local == 0)
        MPI_Allreduce(MPI_IN_PLACE, call->recv, CB_BLOCKS(1), call->op, nodes->lane);
    MPI_Bcast(call->recv, CB_BLOCKS(1), 0, nodes->within);
}

static const struct cb_emulation emulations[] = {
    {"reduce+bcast", .call = by_reduce_and_bcast},
    {"reduce_scatter_block+allgather", by_equal_shares, .scratch = equal_shares_scratch},
    {"reduce_scatter+allgatherv", .call = by_shares},
    {"lane", by_lanes, .needs = CB_NEEDS_LANES},
    {"hierarchical", by_leaders, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_allreduce = {&cb_allreduce, emulations};

#include "suite/guidelines/emulations/steps.h"

static void *message(const struct cb_call *call)
{
    return call->rank == call->root ? call->send : call->recv;
}

static void by_allgatherv(const struct cb_call *call)
{
    cb_set_counts_root_only(call);
    MPI_Allgatherv(MPI_IN_PLACE, 0, call->type, message(call), CB_VARYING_COUNTS, call->comm);
}

static void by_scatter_and_allgather(const struct cb_call *call)
{
    bool is_root = call->rank == call->root;
    int share = cb_padded_share(call);
    void *all = is_root ? cb_pad_input(call) : cb_needs_padding(call) ? cb_scratch(call, 0) : call->recv;
    MPI_Scatter(all, share, call->type,
                is_root ? MPI_IN_PLACE : cb_at(call, all, (int64_t)call->rank * share), share, call->type,
                call->root, call->comm);
    MPI_Allgather(MPI_IN_PLACE, 0, call->type, all, share, call->type, call->comm);
    if (!is_root && all != call->recv)
        cb_copy(call, call->recv, all, call->count);
}

/* Scatters on the root's node, broadcasts each share along its lane, and gathers the shares on every node. */
static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    struct cb_share share = cb_split_over_lanes(call);
    void *part = cb_at(call, message(call), share.offset);
    void *destination = call->rank == call->root ? MPI_IN_PLACE : part;
    if (leader.at_root_node && share.equal)
        MPI_Scatter(message(call), share.count, call->type, destination, share.count, call->type,
                    leader.root_local, nodes->within);
    else if (leader.at_root_node)
        MPI_Scatterv(message(call), CB_VARYING_COUNTS, destination, share.count, call->type,
                     leader.root_local, nodes->within);
    if (share.count > 0)
        MPI_Bcast(part, share.count, call->type, leader.root_node, nodes->lane);
    cb_allgather_lanes(call, share, message(call));
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    if (leader.at_root_node)
        cb_send_within_node(call, leader.root_local, leader.local, call->send, call->recv, 1);
    if (leader.is_self)
        MPI_Bcast(message(call), CB_BLOCKS(1), leader.root_node, nodes->lane);
    MPI_Bcast(message(call), CB_BLOCKS(1), leader.at_root_node ? leader.root_local : leader.local,
              nodes->within);
}

static const struct cb_emulation emulations[] = {
    {"allgatherv", .call = by_allgatherv},
    {"scatter+allgather", by_scatter_and_allgather, .scratch = cb_padded_block},
    {"lane", by_lanes, .needs = CB_NEEDS_LANES},
    {"hierarchical", by_leaders, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_bcast = {&cb_bcast, emulations};

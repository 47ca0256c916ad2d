#include "suite/guidelines/emulations/steps.h"

static void by_bcast(const struct cb_call *call)
{
    void *all = call->rank == call->root ? call->send : cb_scratch(call, 0);
    MPI_Bcast(all, CB_BLOCKS(call->ranks), call->root, call->comm);
    cb_copy(call, call->recv, cb_nth(call, all, call->rank), call->count);
}

static void by_scatterv(const struct cb_call *call)
{
    if (call->rank == call->root)
        cb_set_counts_per_rank(call);
    MPI_Scatterv(call->send, CB_VARYING_COUNTS, call->recv, CB_BLOCKS(1), call->root, call->comm);
}

static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    void *own_lane = cb_scratch(call, 0), *all = NULL;
    if (call->rank == call->root)
        all = cb_pack(call, &nodes->by_lane, call->send, cb_scratch(call, nodes->count));
    if (leader.at_root_node)
        MPI_Scatter(all, CB_BLOCKS(nodes->count), own_lane, CB_BLOCKS(nodes->count), leader.root_local,
                    nodes->within);
    MPI_Scatter(own_lane, CB_BLOCKS(1), call->recv, CB_BLOCKS(1), leader.root_node, nodes->lane);
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    void *own_node = cb_scratch(call, 0), *all = cb_scratch(call, nodes->size);
    if (call->rank == call->root)
        all = cb_pack(call, &nodes->by_node, call->send, all);
    if (leader.at_root_node)
        cb_send_within_node(call, leader.root_local, leader.local, all, all, call->ranks);
    if (leader.is_self && nodes->even) {
        MPI_Scatter(all, CB_BLOCKS(nodes->size), own_node, CB_BLOCKS(nodes->size), leader.root_node,
                    nodes->lane);
    } else if (leader.is_self) {
        cb_set_counts_per_node(call);
        MPI_Scatterv(all, CB_VARYING_COUNTS, own_node, CB_BLOCKS(nodes->size), leader.root_node, nodes->lane);
    }
    MPI_Scatter(own_node, CB_BLOCKS(1), call->recv, CB_BLOCKS(1), leader.local, nodes->within);
}

static const struct cb_emulation emulations[] = {
    {"bcast", by_bcast, .scratch = cb_block_per_rank_except_root},
    {"scatterv", .call = by_scatterv},
    {"lane", by_lanes, cb_rooted_lanes_scratch, .needs = CB_NEEDS_EVEN_NODES},
    {"hierarchical", by_leaders, cb_rooted_leaders_scratch, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_scatter = {&cb_scatter, emulations};

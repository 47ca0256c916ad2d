#include "suite/guidelines/emulations/steps.h"

static void by_allgather(const struct cb_call *call)
{
    void *all = call->rank == call->root ? call->recv : cb_scratch(call, 0);
    MPI_Allgather(call->send, CB_BLOCKS(1), all, CB_BLOCKS(1), call->comm);
}

static void by_gatherv(const struct cb_call *call)
{
    if (call->rank == call->root)
        cb_set_counts_per_rank(call);
    MPI_Gatherv(call->send, CB_BLOCKS(1), call->recv, CB_VARYING_COUNTS, call->root, call->comm);
}

static void by_reduce(const struct cb_call *call)
{
    struct cb_words words = cb_spread_among_zeros(call, cb_scratch(call, 0));
    MPI_Reduce(cb_scratch(call, 0), call->recv, words.count, words.type, MPI_BOR, call->root, call->comm);
}

static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    void *own_lane = cb_scratch(call, 0);
    void *all = cb_unpack_source(call, &nodes->by_lane, cb_scratch(call, nodes->count));
    MPI_Gather(call->send, CB_BLOCKS(1), own_lane, CB_BLOCKS(1), leader.root_node, nodes->lane);
    if (leader.at_root_node)
        MPI_Gather(own_lane, CB_BLOCKS(nodes->count), all, CB_BLOCKS(nodes->count), leader.root_local,
                   nodes->within);
    if (call->rank == call->root)
        cb_unpack(call, &nodes->by_lane, all);
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = cb_leader(call);
    void *own_node = cb_scratch(call, 0), *all = cb_scratch(call, nodes->size);
    if (call->rank == call->root)
        all = cb_unpack_source(call, &nodes->by_node, all);
    MPI_Gather(call->send, CB_BLOCKS(1), own_node, CB_BLOCKS(1), leader.local, nodes->within);
    if (leader.is_self && nodes->even) {
        MPI_Gather(own_node, CB_BLOCKS(nodes->size), all, CB_BLOCKS(nodes->size), leader.root_node,
                   nodes->lane);
    } else if (leader.is_self) {
        cb_set_counts_per_node(call);
        MPI_Gatherv(own_node, CB_BLOCKS(nodes->size), all, CB_VARYING_COUNTS, leader.root_node, nodes->lane);
    }
    if (leader.at_root_node)
        cb_send_within_node(call, leader.local, leader.root_local, all, all, call->ranks);
    if (call->rank == call->root)
        cb_unpack(call, &nodes->by_node, all);
}

static const struct cb_emulation emulations[] = {
    {"allgather", by_allgather, .scratch = cb_block_per_rank_except_root},
    {"gatherv", .call = by_gatherv},
    {"reduce", by_reduce, .scratch = cb_block_per_rank},
    {"lane", by_lanes, cb_rooted_lanes_scratch, .needs = CB_NEEDS_EVEN_NODES},
    {"hierarchical", by_leaders, cb_rooted_leaders_scratch, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_gather = {&cb_gather, emulations};

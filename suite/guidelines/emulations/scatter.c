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
        cb_count_blocks(call);
    MPI_Scatterv(call->send, CB_COUNTED, call->recv, CB_BLOCKS(1), call->root, call->comm);
}

static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_lead lead = cb_lead(call);
    void *own_lane = cb_scratch(call, 0), *all = NULL;
    if (call->rank == call->root)
        all = cb_pack(call, &nodes->by_lane, call->send, cb_scratch(call, nodes->count));
    if (lead.at_root_node)
        MPI_Scatter(all, CB_BLOCKS(nodes->count), own_lane, CB_BLOCKS(nodes->count), lead.root_local,
                    nodes->within);
    MPI_Scatter(own_lane, CB_BLOCKS(1), call->recv, CB_BLOCKS(1), lead.root_node, nodes->lane);
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_lead lead = cb_lead(call);
    void *own_node = cb_scratch(call, 0), *all = cb_scratch(call, nodes->size);
    if (call->rank == call->root)
        all = cb_pack(call, &nodes->by_node, call->send, all);
    if (lead.at_root_node)
        cb_hand_over(call, lead.root_local, lead.leader, all, all, call->ranks);
    if (lead.leads && nodes->even) {
        MPI_Scatter(all, CB_BLOCKS(nodes->size), own_node, CB_BLOCKS(nodes->size), lead.root_node,
                    nodes->lane);
    } else if (lead.leads) {
        cb_count_nodes(call);
        MPI_Scatterv(all, CB_COUNTED, own_node, CB_BLOCKS(nodes->size), lead.root_node, nodes->lane);
    }
    MPI_Scatter(own_node, CB_BLOCKS(1), call->recv, CB_BLOCKS(1), lead.leader, nodes->within);
}

static const struct cb_emulation emulations[] = {
    {"bcast", by_bcast, .scratch = cb_block_a_rank_but_at_root},
    {"scatterv", .call = by_scatterv},
    {"lane", by_lanes, cb_rooted_lanes_scratch, .needs = CB_NEEDS_EVEN_NODES},
    {"hierarchical", by_leaders, cb_rooted_leaders_scratch, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_scatter = {&cb_scatter, emulations};

#include "suite/guidelines/emulations/steps.h"

static void *message(const struct cb_call *call)
{
    return call->rank == call->root ? call->send : call->recv;
}

static void by_allgatherv(const struct cb_call *call)
{
    cb_count_root_only(call);
    MPI_Allgatherv(MPI_IN_PLACE, 0, call->type, message(call), CB_COUNTED, call->comm);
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

static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_lead lead = cb_lead(call);
    struct cb_share share = cb_count_lane_shares(call);
    void *part = cb_at(call, message(call), share.offset);
    void *arrival = call->rank == call->root ? MPI_IN_PLACE : part;
    if (lead.at_root_node && share.equal)
        MPI_Scatter(message(call), share.count, call->type, arrival, share.count, call->type, lead.root_local,
                    nodes->within);
    else if (lead.at_root_node)
        MPI_Scatterv(message(call), CB_COUNTED, arrival, share.count, call->type, lead.root_local,
                     nodes->within);
    if (share.count > 0)
        MPI_Bcast(part, share.count, call->type, lead.root_node, nodes->lane);
    cb_join_lanes(call, share, message(call));
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_lead lead = cb_lead(call);
    if (lead.at_root_node)
        cb_hand_over(call, lead.root_local, lead.leader, call->send, call->recv, 1);
    if (lead.leads)
        MPI_Bcast(message(call), CB_BLOCKS(1), lead.root_node, nodes->lane);
    MPI_Bcast(message(call), CB_BLOCKS(1), lead.at_root_node ? lead.root_local : lead.leader, nodes->within);
}

static const struct cb_emulation emulations[] = {
    {"allgatherv", .call = by_allgatherv},
    {"scatter+allgather", by_scatter_and_allgather, .scratch = cb_padded_block},
    {"lane", by_lanes, .needs = CB_NEEDS_LANES},
    {"hierarchical", by_leaders, .needs = CB_NEEDS_NODES},
    {0},
};

const struct cb_emulated cb_emulated_bcast = {&cb_bcast, emulations};

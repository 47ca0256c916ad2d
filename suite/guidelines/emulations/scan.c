/* In the lane and hierarchical emulations, a rank's result is the scan within its node, combined with the
 * total of all earlier nodes. */
#include "suite/guidelines/emulations/steps.h"

static void by_exscan(const struct cb_call *call)
{
    MPI_Exscan(call->send, call->recv, CB_BLOCKS(1), call->op, call->comm);
    if (call->rank == 0)
        cb_copy(call, call->recv, call->send, call->count);
    else
        MPI_Reduce_local(call->send, call->recv, CB_BLOCKS(1), call->op);
}

static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_share share = cb_split_over_lanes(call);
    void *of_node = cb_scratch(call, 0), *earlier_nodes = cb_scratch(call, 1);
    cb_reduce_scatter_lanes(call, share, of_node);
    if (share.count > 0)
        MPI_Exscan(of_node, cb_at(call, earlier_nodes, share.offset), share.count, call->type, call->op,
                   nodes->lane);
    MPI_Scan(call->send, call->recv, CB_BLOCKS(1), call->op, nodes->within);
    if (nodes->node > 0) {
        cb_allgather_lanes(call, share, earlier_nodes);
        MPI_Reduce_local(earlier_nodes, call->recv, CB_BLOCKS(1), call->op);
    }
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    /* After the scan, a node's last rank has the node's total. The leaders are the last lane, so on even
     * nodes that rank is the leader. */
    int last = nodes->size - 1, leader = nodes->lanes - 1;
    void *of_node = nodes->local == last ? call->recv : cb_scratch(call, 0),
         *earlier_nodes = cb_scratch(call, 1);
    MPI_Scan(call->send, call->recv, CB_BLOCKS(1), call->op, nodes->within);
    cb_send_within_node(call, last, leader, of_node, of_node, 1);
    if (nodes->local == leader)
        MPI_Exscan(of_node, earlier_nodes, CB_BLOCKS(1), call->op, nodes->lane);
    if (nodes->node > 0) {
        MPI_Bcast(earlier_nodes, CB_BLOCKS(1), leader, nodes->within);
        MPI_Reduce_local(earlier_nodes, call->recv, CB_BLOCKS(1), call->op);
    }
}

static const struct cb_emulation emulations[] = {
    {"exscan+reduce_local", .call = by_exscan},
    {"lane", by_lanes, cb_two_blocks, .needs = CB_NEEDS_LANES | CB_NEEDS_CONSECUTIVE},
    {"hierarchical", by_leaders, cb_two_blocks, .needs = CB_NEEDS_CONSECUTIVE},
    {0},
};

const struct cb_emulated cb_emulated_scan = {&cb_scan, emulations};

/* By lanes or leaders, a rank's result is the scan within its node, combined with the total of the nodes
 * before.
 */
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
    struct cb_share share = cb_count_lane_shares(call);
    void *of_node = cb_scratch(call, 0), *before = cb_scratch(call, 1);
    cb_reduce_to_lanes(call, share, of_node);
    if (share.count > 0)
        MPI_Exscan(of_node, cb_at(call, before, share.offset), share.count, call->type, call->op,
                   nodes->lane);
    MPI_Scan(call->send, call->recv, CB_BLOCKS(1), call->op, nodes->within);
    if (nodes->node > 0) {
        cb_join_lanes(call, share, before);
        MPI_Reduce_local(before, call->recv, CB_BLOCKS(1), call->op);
    }
}

static void by_leaders(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    /* A node's last rank has its total. On even nodes that rank leads. */
    int last = nodes->size - 1, leader = nodes->lanes - 1;
    void *of_node = nodes->local == last ? call->recv : cb_scratch(call, 0), *before = cb_scratch(call, 1);
    MPI_Scan(call->send, call->recv, CB_BLOCKS(1), call->op, nodes->within);
    cb_hand_over(call, last, leader, of_node, of_node, 1);
    if (nodes->local == leader)
        MPI_Exscan(of_node, before, CB_BLOCKS(1), call->op, nodes->lane);
    if (nodes->node > 0) {
        MPI_Bcast(before, CB_BLOCKS(1), leader, nodes->within);
        MPI_Reduce_local(before, call->recv, CB_BLOCKS(1), call->op);
    }
}

static const struct cb_emulation emulations[] = {
    {"exscan+reduce_local", .call = by_exscan},
    {"lane", by_lanes, cb_two_blocks, .needs = CB_NEEDS_LANES | CB_NEEDS_CONSECUTIVE},
    {"hierarchical", by_leaders, cb_two_blocks, .needs = CB_NEEDS_CONSECUTIVE},
    {0},
};

const struct cb_emulated cb_emulated_scan = {&cb_scan, emulations};

#include "suite/guidelines/emulations/nodes.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

static void count_ranks(struct cb_nodes *nodes, int ranks)
{
    for (int rank = 0; rank < ranks; rank++)
        nodes->count = (int)cb_max(nodes->count, nodes->node_of[rank] + 1);
    nodes->sizes = cb_alloc(nodes->count, sizeof(int));
    nodes->firsts = cb_alloc(nodes->count, sizeof(int));
    nodes->local_of = cb_alloc(ranks, sizeof(int));
    for (int rank = 0; rank < ranks; rank++)
        nodes->local_of[rank] = nodes->sizes[nodes->node_of[rank]]++;
    nodes->lanes = nodes->sizes[0];
    for (int node = 1; node < nodes->count; node++) {
        nodes->firsts[node] = nodes->firsts[node - 1] + nodes->sizes[node - 1];
        nodes->lanes = (int)cb_min(nodes->lanes, nodes->sizes[node]);
    }
    nodes->even = nodes->lanes * nodes->count == ranks;
}

static void place(struct cb_rank_order *order, int position, int rank)
{
    order->ranks[position] = rank;
    order->is_identity &= position == rank;
}

static void order_ranks(struct cb_nodes *nodes, int ranks)
{
    nodes->by_node = (struct cb_rank_order){cb_alloc(ranks, sizeof(int)), true};
    nodes->by_lane = (struct cb_rank_order){cb_alloc(ranks, sizeof(int)), nodes->even};
    for (int rank = 0; rank < ranks; rank++) {
        int node = nodes->node_of[rank], local = nodes->local_of[rank];
        place(&nodes->by_node, nodes->firsts[node] + local, rank);
        if (nodes->even)
            place(&nodes->by_lane, local * nodes->count + node, rank);
    }
}

void cb_nodes_open(struct cb_nodes *nodes, MPI_Comm comm, const int *node_of)
{
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    *nodes = (struct cb_nodes){.node_of = node_of, .within = MPI_COMM_NULL, .lane = MPI_COMM_NULL};
    count_ranks(nodes, ranks);
    order_ranks(nodes, ranks);
    nodes->node = node_of[rank];
    nodes->local = nodes->local_of[rank];
    nodes->size = nodes->sizes[nodes->node];
    if (cb_nodes_unmet_need(nodes, CB_NEEDS_NODES))
        return;
    MPI_Comm_split(comm, nodes->node, nodes->local, &nodes->within);
    MPI_Comm_split(comm, nodes->local < nodes->lanes ? nodes->local : MPI_UNDEFINED, nodes->node,
                   &nodes->lane);
}

void cb_nodes_close(struct cb_nodes *nodes)
{
    if (nodes->within != MPI_COMM_NULL)
        MPI_Comm_free(&nodes->within);
    if (nodes->lane != MPI_COMM_NULL)
        MPI_Comm_free(&nodes->lane);
    free(nodes->local_of);
    free(nodes->sizes);
    free(nodes->firsts);
    free(nodes->by_node.ranks);
    free(nodes->by_lane.ranks);
}

const char *cb_nodes_unmet_need(const struct cb_nodes *nodes, unsigned needs)
{
    if (needs && nodes->count == 1)
        return "all ranks are on one node";
    if (needs && nodes->even && nodes->lanes == 1)
        return "every node has one rank";
    if (needs & CB_NEEDS_EVEN_NODES && !nodes->even)
        return "the nodes have different numbers of ranks";
    if (needs & CB_NEEDS_LANES && nodes->lanes == 1)
        return "a node has only one rank, so there is one lane";
    if (needs & CB_NEEDS_CONSECUTIVE && !nodes->by_node.is_identity)
        return "the ranks of a node are not consecutive";
    if (needs & CB_NEEDS_STRIDES && !nodes->by_node.is_identity && !nodes->by_lane.is_identity)
        return "the ranks are neither consecutive on nodes nor dealt out to them in turn";
    return NULL;
}

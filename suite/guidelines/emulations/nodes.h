/* A communicator divided into nodes and lanes, after Träff and Hunold. Lane k consists of the k-th rank of
 * every node. With six ranks on two nodes:
 *
 *             lane 0   lane 1   lane 2
 *   node 0    rank 0   rank 1   rank 2
 *   node 1    rank 3   rank 4   rank 5
 *
 * A "hierarchical" emulation sends all data between nodes through one rank of each node, its leader. A "lane"
 * emulation splits the data, so that all lanes carry a share between the nodes at once. */
#ifndef CB_GUIDELINES_EMULATIONS_NODES_H
#define CB_GUIDELINES_EMULATIONS_NODES_H

#include <mpi.h>
#include <stdbool.h>

/* The ranks in some order. */
struct cb_rank_order {
    int *ranks;
    bool is_identity; /* the order is 0, 1, 2, ..., so data need not be rearranged */
};

struct cb_nodes {
    int count;
    int lanes; /* as many as the smallest node has ranks. Further ranks of larger nodes are in no lane */
    bool even; /* all nodes have equally many ranks */

    int node;  /* this rank's node */
    int local; /* this rank's number within its node */
    int size;  /* the number of ranks on this rank's node */

    const int *node_of; /* each rank's `node` */
    int *local_of;      /* each rank's `local` */
    int *sizes;         /* each node's number of ranks */
    int *firsts;        /* where each node's ranks begin in by_node */

    struct cb_rank_order by_node; /* 0 1 2 3 4 5 in the example */
    struct cb_rank_order by_lane; /* 0 3 1 4 2 5 in the example; filled in only if the nodes are even */

    MPI_Comm within; /* this rank's node, in which its rank is `local` */
    MPI_Comm lane;   /* this rank's lane, in which its rank is `node` */
};

/* What an emulation requires of the ranks' placement. Each need implies the first. */
enum cb_need {
    CB_NEEDS_NODES = 1 << 0,       /* several nodes, and several ranks on at least one */
    CB_NEEDS_LANES = 1 << 1,       /* at least two lanes */
    CB_NEEDS_EVEN_NODES = 1 << 2,  /* equally many ranks on all nodes */
    CB_NEEDS_CONSECUTIVE = 1 << 3, /* each node has consecutive ranks */
    CB_NEEDS_STRIDES = 1 << 4, /* ranks are placed in blocks or round-robin, so a stride describes a lane */
};

/* Called by all ranks of `comm`. Nodes must be numbered in the order of their first ranks, and `node_of` must
 * stay valid. */
void cb_nodes_open(struct cb_nodes *nodes, MPI_Comm comm, const int *node_of);
void cb_nodes_close(struct cb_nodes *nodes);

/* Why the placement does not meet these needs, or NULL. The same on all ranks. */
const char *cb_nodes_unmet_need(const struct cb_nodes *nodes, unsigned needs);

#endif

/* A communicator seen as nodes and lanes. Lane k is the k-th rank of every node. */
#ifndef CB_GUIDELINES_EMULATIONS_NODES_H
#define CB_GUIDELINES_EMULATIONS_NODES_H

#include <mpi.h>
#include <stdbool.h>

/* The ranks in some order. */
struct cb_rank_order {
    int *ranks;
    bool natural; /* it is 0, 1, 2, ..., so data in this order need not be rearranged */
};

struct cb_nodes {
    int count;
    int lanes; /* the ranks of the smallest node; the further ranks of other nodes are in no lane */
    bool even;
    int node, local, size;        /* this rank's node, its place there, and that node's ranks */
    const int *node_of;           /* by rank */
    int *local_of;                /* by rank */
    int *sizes, *firsts;          /* by node: its ranks, and where they begin in by_node */
    struct cb_rank_order by_node; /* node after node */
    struct cb_rank_order by_lane; /* lane after lane, if the nodes are even */
    MPI_Comm within, lane;        /* in which a rank's number is `local`, and `node` */
};

/* What an emulation needs of the placement. */
enum cb_need {
    CB_NEEDS_NODES = 1 << 0,
    CB_NEEDS_LANES = 1 << 1,
    CB_NEEDS_EVEN_NODES = 1 << 2,
    CB_NEEDS_CONSECUTIVE = 1 << 3,
    CB_NEEDS_STRIDES = 1 << 4,
};

/* Called by all ranks of comm. Nodes are numbered in the order of their first ranks; node_of[] is kept. */
void cb_nodes_open(struct cb_nodes *nodes, MPI_Comm comm, const int *node_of);
void cb_nodes_close(struct cb_nodes *nodes);

/* Why the placement does not meet these needs, or NULL. The same on all ranks. */
const char *cb_nodes_lack(const struct cb_nodes *nodes, unsigned needs);

#endif

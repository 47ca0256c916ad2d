/* The ranks of each node. */
#ifndef CB_CHECK_BY_NODE_H
#define CB_CHECK_BY_NODE_H

#include "common/ranks/placement.h"

/* Node n has ranks[first[n]] up to ranks[first[n + 1]]. */
struct cb_by_node {
    int *first, *ranks;
};

static inline int cb_node_size(const struct cb_by_node *by_node, int node)
{
    return by_node->first[node + 1] - by_node->first[node];
}

static inline int cb_node_rank(const struct cb_by_node *by_node, int node, int index)
{
    return by_node->ranks[by_node->first[node] + index];
}

#endif

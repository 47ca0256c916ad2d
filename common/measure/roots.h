/* The roots with which a rooted collective is measured. Makes no MPI call.
 *
 * The time of a collective depends on where its root is, so by default the root rotates. It changes only
 * between bursts, because Open MPI rebuilds its tree for each new root, and a new tree opens connections. */
#ifndef CB_MEASURE_ROOTS_H
#define CB_MEASURE_ROOTS_H

#include "common/measure/table.h"

/* Every root lengthens a cycle and needs untimed iterations, so a large job uses only a sample of its
 * ranks. */
enum { CB_MAX_ROOTS = 8 };

struct cb_roots {
    int count; /* the same in every group */
    int positions[CB_MAX_ROOTS];
};

/* Chooses positions that are spread over the group's nodes, and over the places within a node. For example,
 * on 8 nodes of 128 ranks they are rank 0 of the first node, rank 16 of the second, rank 32 of the third, and
 * so on. */
struct cb_roots cb_roots_spread(const int *group, int size, const int *node_of);

/* The roots that the table's method asks for. There is just one unless it is CB_ROOT_PER_BURST. */
struct cb_roots cb_roots_choose(const struct cb_table *table, const int *group, const int *node_of);

#endif

/* The roots that a rooted collective visits. Makes no MPI call. */
#ifndef CB_MEASURE_ROOTS_H
#define CB_MEASURE_ROOTS_H

#include "common/measure/table.h"

enum { CB_MAX_ROOTS = 8 };

struct cb_roots {
    int count; /* the same in every group */
    int positions[CB_MAX_ROOTS];
};

/* Up to eight positions of a group, by placement alone: spread over its nodes and over the places within a
 * node. */
struct cb_roots cb_roots_spread(const int *group, int size, const int *node_of);

/* The roots that the table's method asks for. Without rotation by block, there is one. */
struct cb_roots cb_roots_choose(const struct cb_table *table, const int *group, const int *node_of);

#endif

/* The topology of the neighbourhood collectives: a periodic grid, or a graph from a file. */
#ifndef CB_MEASURE_NEIGHBOURS_H
#define CB_MEASURE_NEIGHBOURS_H

#include "common/base/error.h"
#include "common/call.h"
#include "common/settings.h"

/* Finds the lengths of the grid's sides. Returns the number of dimensions, which is 0 for a graph. */
int cb_grid_sides(const struct cb_topology_settings *settings, int ranks, int sides[CB_MAX_DIMENSIONS]);

/* Finds the edges of `rank`. Fails, on all ranks alike, if the topology does not suit the number of ranks. */
bool cb_neighbours_find(struct cb_neighbours *neighbours, const struct cb_topology_settings *settings,
                        int rank, int ranks, struct cb_error *error);
void cb_neighbours_free(struct cb_neighbours *neighbours);

#endif

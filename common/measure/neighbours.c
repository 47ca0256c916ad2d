#include "common/measure/neighbours.h"

#include "common/base/alloc.h"

#include <inttypes.h>

int cb_grid_sides(const struct cb_topology_settings *settings, int ranks, int sides[CB_MAX_DIMENSIONS])
{
    for (int i = 0; i < settings->dimensions; i++)
        sides[i] = 0;
    if (settings->dimensions > 0)
        MPI_Dims_create(ranks, (int)settings->dimensions, sides);
    return (int)settings->dimensions;
}

static void allocate_edges(struct cb_neighbours *neighbours, int max_edges)
{
    *neighbours = (struct cb_neighbours){.sources = cb_alloc(max_edges, sizeof(int)),
                                         .destinations = cb_alloc(max_edges, sizeof(int)),
                                         .source_blocks = cb_alloc(max_edges, sizeof(int))};
}

/* The neighbours are the other ranks in a cube around this rank, which reaches `radius` ranks each way and
 * wraps around at the edges of the grid. The cells of the cube are numbered, and this rank is the middle
 * one. */
static bool find_in_grid(struct cb_neighbours *neighbours, const struct cb_topology_settings *settings,
                         int rank, int ranks, struct cb_error *error)
{
    int sides[CB_MAX_DIMENSIONS], dimensions = cb_grid_sides(settings, ranks, sides);
    int radius = (int)settings->radius, width = 2 * radius + 1, cells = 1;
    for (int i = 0; i < dimensions; i++) {
        if (sides[i] < width)
            return cb_fail(
                error,
                "-N cart:%d:%d needs a grid with at least %d ranks each way, but %d ranks make a side of %d. "
                "Use more ranks, a smaller radius or fewer dimensions",
                dimensions, radius, width, ranks, sides[i]);
        cells *= width;
    }
    allocate_edges(neighbours, cells);
    for (int cell = 0; cell < cells; cell++) {
        if (cell == cells / 2)
            continue;
        /* Written in base `width`, the number of a cell has one digit for its offset in each dimension. */
        int other = 0;
        for (int i = dimensions - 1, digits = cell, position = rank, scale = 1; i >= 0; i--) {
            other += (position % sides[i] + digits % width - radius + sides[i]) % sides[i] * scale;
            digits /= width;
            position /= sides[i];
            scale *= sides[i];
        }
        int edge = neighbours->in_degree++;
        neighbours->sources[edge] = neighbours->destinations[neighbours->out_degree++] = other;
        /* Seen from the neighbour, this rank lies the opposite way, which is as far from the end of its
         * list. */
        neighbours->source_blocks[edge] = cells - 2 - edge;
    }
    return true;
}

static bool find_in_graph(struct cb_neighbours *neighbours, const struct cb_topology_settings *settings,
                          int rank, int ranks, struct cb_error *error)
{
    int own_edges = 0;
    for (int i = 0; i < 2 * settings->edges.count; i++) {
        int32_t end = settings->edges.pairs[i / 2][i % 2];
        if (end >= ranks)
            return cb_fail(error, "-N graph: the file names rank %" PRId32 ", but the ranks are 0 to %d", end,
                           ranks - 1);
        own_edges += end == rank;
    }
    allocate_edges(neighbours, own_edges);
    int *out_degrees = cb_alloc(ranks, sizeof *out_degrees);
    for (int i = 0; i < settings->edges.count; i++) {
        int from = settings->edges.pairs[i][0], to = settings->edges.pairs[i][1], index = out_degrees[from]++;
        if (from == rank)
            neighbours->destinations[neighbours->out_degree++] = to;
        if (to == rank) {
            neighbours->source_blocks[neighbours->in_degree] = index;
            neighbours->sources[neighbours->in_degree++] = from;
        }
    }
    free(out_degrees);
    return true;
}

bool cb_neighbours_find(struct cb_neighbours *neighbours, const struct cb_topology_settings *settings,
                        int rank, int ranks, struct cb_error *error)
{
    return (settings->dimensions > 0 ? find_in_grid : find_in_graph)(neighbours, settings, rank, ranks,
                                                                     error);
}

void cb_neighbours_free(struct cb_neighbours *neighbours)
{
    free(neighbours->sources);
    free(neighbours->destinations);
    free(neighbours->source_blocks);
}

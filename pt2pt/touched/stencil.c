/* The stencils of IMB-P2P, in which every rank exchanges messages with its neighbours in a periodic grid. The
 * grid has the sides that IMB chooses, and consecutive ranks lie along its last dimension. */
#include "common/base/alloc.h"
#include "pt2pt/touched/touched.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* As grid(): the factors of `ranks` that are closest to a square. */
static int grid_2d(int ranks, int sides[CB_MAX_SIDES])
{
    sides[0] = (int)ceil(sqrt(ranks));
    while (ranks % sides[0] != 0)
        sides[0]--;
    sides[1] = ranks / sides[0];
    return sides[0] > 1 && sides[1] > 1 ? 2 : 0;
}

/* As grid(): the three factors with the smallest sum, which are closest to a cube. */
static int grid_3d(int ranks, int sides[CB_MAX_SIDES])
{
    int smallest_sum = INT_MAX;
    for (int first = 2, rest[CB_MAX_SIDES]; (int64_t)first * first * first <= ranks; first++) {
        if (ranks % first == 0 && grid_2d(ranks / first, rest) && first + rest[0] + rest[1] < smallest_sum) {
            smallest_sum = first + rest[0] + rest[1];
            memcpy(sides, (int[]){first, rest[0], rest[1]}, CB_MAX_SIDES * sizeof *sides);
        }
    }
    return smallest_sum < INT_MAX ? 3 : 0;
}

/* For each dimension, neighbours[] has the rank below and then the rank above. Its index is a direction. */
struct stencil {
    int count, neighbours[2 * CB_MAX_SIDES];
    MPI_Request requests[4 * CB_MAX_SIDES];
};

static void attach(struct cb_call *call, int dimensions, const int *sides)
{
    struct stencil *stencil = call->state = cb_alloc(1, sizeof *stencil);
    for (int stride = 1; dimensions-- > 0; stride *= sides[dimensions]) {
        int side = sides[dimensions], coordinate = call->rank / stride % side;
        stencil->neighbours[stencil->count++] =
            call->rank + ((coordinate + side - 1) % side - coordinate) * stride;
        stencil->neighbours[stencil->count++] = call->rank + ((coordinate + 1) % side - coordinate) * stride;
    }
}

static void detach(struct cb_call *call)
{
    free(call->state);
}

/* A message from the neighbour below was sent upwards. The direction is also the tag, because along a side of
 * two ranks, both neighbours are the same rank. */
static int opposite(int direction)
{
    return direction ^ 1;
}

static struct cb_origin origin(const struct cb_call *call, int block)
{
    const struct stencil *stencil = call->state;
    return cb_from(stencil->neighbours[block], opposite(block) * call->count, call->count);
}

static void exchange(const struct cb_call *call)
{
    struct stencil *stencil = call->state;
    int count = stencil->count;
    for (int i = 0; i < count; i++)
        CB_MESSAGE(call, Irecv, cb_nth(call, call->recv, i), stencil->neighbours[i], opposite(i),
                   &stencil->requests[i]);
    for (int i = 0; i < count; i++)
        CB_MESSAGE(call, Isend, cb_written(call, cb_nth(call, call->send, i)), stencil->neighbours[i], i,
                   &stencil->requests[count + i]);
    cb_wait_for(2 * count, stencil->requests);
    for (int i = 0; i < count; i++)
        cb_read(call, cb_nth(call, call->recv, i));
}

/* The result is the time for one of a rank's messages. */
static int legs(const struct cb_call *call)
{
    return ((const struct stencil *)call->state)->count;
}

#define STENCIL(name, find_sides, neighbours)                                                                \
    static void name##_attach(struct cb_call *call)                                                          \
    {                                                                                                        \
        int sides[CB_MAX_SIDES];                                                                             \
        attach(call, find_sides(call->ranks, sides), sides);                                                 \
    }                                                                                                        \
    static struct cb_shape name##_shape(const struct cb_call *call)                                          \
    {                                                                                                        \
        return (struct cb_shape){.send = (neighbours)*call->count, .recv = (neighbours)*call->count};        \
    }                                                                                                        \
    const struct cb_operation name = {.timing.touches = true,                                                \
                                      .shape = name##_shape,                                                 \
                                      .origin = origin,                                                      \
                                      .call = exchange,                                                      \
                                      .messages = cb_one_a_rank,                                             \
                                      .legs = legs,                                                          \
                                      .attach = name##_attach,                                               \
                                      .detach = detach,                                                      \
                                      .grid = (find_sides)}

STENCIL(cb_stencil_2d, grid_2d, 4);
STENCIL(cb_stencil_3d, grid_3d, 6);

/* Every rank with its neighbours in a periodic grid. The sides are those that IMB chooses, and neighbouring
 * ranks lie along the last. */
#include "common/base/alloc.h"
#include "pt2pt/touched/touched.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static int plane(int ranks, int sides[CB_MAX_SIDES])
{
    sides[0] = (int)ceil(sqrt(ranks));
    while (ranks % sides[0] != 0)
        sides[0]--;
    sides[1] = ranks / sides[0];
    return sides[0] > 1 && sides[1] > 1 ? 2 : 0;
}

static int space(int ranks, int sides[CB_MAX_SIDES])
{
    int minimum = INT_MAX;
    for (int first = 2, rest[CB_MAX_SIDES]; (int64_t)first * first * first <= ranks; first++) {
        if (ranks % first == 0 && plane(ranks / first, rest) && first + rest[0] + rest[1] < minimum) {
            minimum = first + rest[0] + rest[1];
            memcpy(sides, (int[]){first, rest[0], rest[1]}, CB_MAX_SIDES * sizeof *sides);
        }
    }
    return minimum < INT_MAX ? 3 : 0;
}

/* Along each side, the neighbour below and the one above. */
struct stencil {
    int count, neighbours[2 * CB_MAX_SIDES];
    MPI_Request requests[4 * CB_MAX_SIDES];
};

static void attach(struct cb_call *call, int dimensions, const int *sides)
{
    struct stencil *stencil = call->state = cb_alloc(1, sizeof *stencil);
    for (int stride = 1; dimensions-- > 0; stride *= sides[dimensions]) {
        int side = sides[dimensions], place = call->rank / stride % side;
        stencil->neighbours[stencil->count++] = call->rank + ((place + side - 1) % side - place) * stride;
        stencil->neighbours[stencil->count++] = call->rank + ((place + 1) % side - place) * stride;
    }
}

static void detach(struct cb_call *call)
{
    free(call->state);
}

/* What comes from below was sent upwards. The tag says so, since on a side of two both are one rank. */
static int opposite(int direction)
{
    return direction ^ 1;
}

static struct cb_origin origin(const struct cb_call *call, int part)
{
    const struct stencil *stencil = call->state;
    return cb_from(stencil->neighbours[part], opposite(part) * call->count, call->count);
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

/* The figure is the time for one of a rank's messages. */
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

STENCIL(cb_stencil_2d, plane, 4);
STENCIL(cb_stencil_3d, space, 6);

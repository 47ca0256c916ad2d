#include "suite/congestion/operations.h"

#include "pt2pt/one_sided/window.h"

/* Block LEFT of a receive buffer comes from the left neighbour, which sent it as its own block LEFT. */
enum side { LEFT, RIGHT, SIDES };

static int source(const struct cb_call *call, enum side block)
{
    return call->neighbours->sources[block];
}

static int destination(const struct cb_call *call, enum side block)
{
    return source(call, block == LEFT ? RIGHT : LEFT);
}

static struct cb_origin from_neighbours(const struct cb_call *call, int block)
{
    return cb_from(source(call, block), block * call->count, call->count);
}

/* The block is also the tag, since in a ring of two ranks both neighbours are the same. */
static void exchange(const struct cb_call *call)
{
    MPI_Request requests[2 * SIDES * CB_RING_WINDOW], *next = requests;
    for (int i = 0; i < call->window; i++)
        for (int block = 0; block < SIDES; block++)
            CB_MESSAGE(call, Irecv, cb_nth(call, call->recvs[i], block), source(call, block), block, next++);
    for (int i = 0; i < call->window; i++)
        for (int block = 0; block < SIDES; block++)
            CB_MESSAGE(call, Isend, cb_nth(call, call->sends[i], block), destination(call, block), block,
                       next++);
    cb_wait_for((int)(next - requests), requests);
}

static void exchange_and_barrier(const struct cb_call *call)
{
    double began = MPI_Wtime();
    exchange(call);
    *(double *)call->state += MPI_Wtime() - began;
    MPI_Barrier(call->comm);
}

static void flush_neighbours(const struct cb_call *call)
{
    MPI_Win_flush(source(call, LEFT), cb_win(call));
    MPI_Win_flush(source(call, RIGHT), cb_win(call));
}

static void put_to_neighbours(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++)
        for (int block = 0; block < SIDES; block++)
            cb_put_to(call, cb_nth(call, call->sends[i], block), destination(call, block),
                      cb_nth(call, call->recvs[i], block));
    flush_neighbours(call);
}

static void get_from_neighbours(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++)
        for (int block = 0; block < SIDES; block++)
            cb_get_from(call, cb_nth(call, call->recvs[i], block), source(call, block),
                        cb_nth(call, call->sends[i], block));
    flush_neighbours(call);
}

#define RING .shape = cb_two_each_way, .origin = from_neighbours
const struct cb_operation cb_ring = {RING, .call = exchange};
const struct cb_operation cb_ring_and_barrier = {RING, .call = exchange_and_barrier};
const struct cb_operation cb_ring_put = {
    .data.exposure = CB_EXPOSES_RECV, RING, CB_WIN_HOOKS(cb_win_attach_to_all), .call = put_to_neighbours};
const struct cb_operation cb_ring_get = {
    .data.exposure = CB_EXPOSES_SEND, RING, CB_WIN_HOOKS(cb_win_attach_to_all), .call = get_from_neighbours};

/* Rank 0 is the hub. It only serves the other ranks, while it waits for them after the iterations. */
enum { HUB = 0 };

static void hold_hub(struct cb_call *call)
{
    if (cb_win_make(call) && call->rank != HUB)
        cb_win_hold(call, HUB);
}

/* Only the hub receives, but all ranks must lay out their MPI windows alike. */
static struct cb_shape block_for_each(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->ranks * call->count};
}

static struct cb_origin from_each(const struct cb_call *call, int block)
{
    return call->rank == HUB && block != HUB ? cb_from(block, 0, call->count) : cb_unused(call->count);
}

static void put_to_hub(const struct cb_call *call)
{
    if (call->rank == HUB)
        return;
    cb_put_to(call, call->send, HUB, cb_nth(call, call->recv, call->rank));
    MPI_Win_flush(HUB, cb_win(call));
}

static struct cb_origin from_hub(const struct cb_call *call, int block)
{
    (void)block;
    return call->rank == HUB ? cb_unused(call->count) : cb_from(HUB, 0, call->count);
}

static void get_from_hub(const struct cb_call *call)
{
    if (call->rank == HUB)
        return;
    cb_get_from(call, call->recv, HUB, call->send);
    MPI_Win_flush(HUB, cb_win(call));
}

const struct cb_operation cb_put_incast = {.data.exposure = CB_EXPOSES_RECV,
                                           .shape = block_for_each,
                                           .origin = from_each,
                                           .call = put_to_hub,
                                           CB_WIN_HOOKS(hold_hub)};
const struct cb_operation cb_get_bcast = {.data.exposure = CB_EXPOSES_SEND,
                                          .shape = cb_both_ways,
                                          .origin = from_hub,
                                          .call = get_from_hub,
                                          CB_WIN_HOOKS(hold_hub)};

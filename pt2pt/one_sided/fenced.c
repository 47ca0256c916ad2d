/* The benchmarks of IMB-EXT: accesses that a fence completes, and the cost of making an MPI window. */
#include "pt2pt/one_sided/window.h"

static void fence(const struct cb_call *call)
{
    MPI_Win_fence(0, cb_win(call));
}

static void attach(struct cb_call *call)
{
    if (cb_win_make(call))
        fence(call);
}

#define FENCED .attach = attach, .detach = cb_win_detach, .sync = fence

/* Defines an operation in which the ranks for which `accesses` holds make `access`. */
#define PAIR(name, access, accesses, ...)                                                                    \
    static void name##_iteration(const struct cb_call *call)                                                 \
    {                                                                                                        \
        if (accesses)                                                                                        \
            access(call);                                                                                    \
        fence(call);                                                                                         \
    }                                                                                                        \
    const struct cb_operation cb_fenced_##name = {                                                           \
        .ranks.grouping = CB_PAIRED, .ranks.symmetric = true, __VA_ARGS__, .call = name##_iteration, FENCED}

/* In the one-way operations, the data goes from the leader to the follower. */
static struct cb_origin from_leader(const struct cb_call *call, int block)
{
    return call->leads ? cb_unused(call->count) : cb_from_peer(call, block);
}

PAIR(put, cb_puts, call->leads, .data.exposure = CB_EXPOSES_RECV, .shape = cb_both_ways,
     .origin = from_leader);
PAIR(get, cb_gets, !call->leads, .data.exposure = CB_EXPOSES_SEND, .shape = cb_both_ways,
     .origin = from_leader);
PAIR(puts, cb_puts, true, .data.exposure = CB_EXPOSES_RECV, .shape = cb_both_ways, .origin = cb_from_peer);
PAIR(gets, cb_gets, true, .data.exposure = CB_EXPOSES_SEND, .shape = cb_both_ways, .origin = cb_from_peer);

static void accumulate_at_root(const struct cb_call *call)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, cb_win(call));
    for (int i = 0; i < call->window; i++)
        CB_MPI(call, Accumulate, call->sends[i], call->count, call->type, call->root,
               cb_remote(call, call->recvs[i]), call->count, call->type, call->op, cb_win(call));
    MPI_Win_fence(MPI_MODE_NOSUCCEED, cb_win(call));
}

static struct cb_origin sum_at_root(const struct cb_call *call, int block)
{
    (void)block;
    return call->rank == call->root ? (struct cb_origin){.count = call->count, .last = call->ranks - 1}
                                    : cb_unused(call->count);
}

const struct cb_operation cb_fenced_accumulate = {.data.exposure = CB_EXPOSES_RECV,
                                                  .ranks.rooted = true,
                                                  .data.reduces = true,
                                                  .data.accumulates = true,
                                                  .shape = cb_both_ways,
                                                  .origin = sum_at_root,
                                                  .call = accumulate_at_root,
                                                  FENCED};

/* IMB-EXT's Window: each iteration makes an MPI window, puts one element into the rank's own memory, and
 * frees the MPI window. */

static struct cb_shape one_element(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count > 0, .recv = call->count};
}

static struct cb_origin from_self(const struct cb_call *call, int block)
{
    return block == 0 ? cb_from(call->rank, 0, 1) : cb_unused(call->count - 1);
}

/* If the library cannot make an MPI window, this gives cb_win_make()'s advice instead of an abort in the
 * first iteration. */
static void try_a_window(struct cb_call *call)
{
    if (cb_win_make(call))
        cb_win_detach(call);
}

static void window_life(const struct cb_call *call)
{
    MPI_Win win;
    MPI_Win_create(call->recv, call->count * call->element_bytes, 1, MPI_INFO_NULL, call->comm, &win);
    MPI_Win_fence(0, win);
    if (call->count > 0)
        MPI_Put(call->send, 1, call->type, call->rank, 0, 1, call->type, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

const struct cb_operation cb_window_life = {
    .shape = one_element, .origin = from_self, .call = window_life, .attach = try_a_window};

/* MPI_Put and MPI_Get with several targets, which take no part. */
#include "pt2pt/one_sided/window.h"

/* The messages of all ranks share a place, as in IMB, so that memory does not grow with the job. Checked ones
 * lie apart. */
static int64_t places(const struct cb_call *call)
{
    return call->exposed.validated ? call->ranks : 1;
}

static void flush_all(const struct cb_call *call)
{
    if (call->options.epoch == CB_FLUSH_LOCAL)
        MPI_Win_flush_local_all(cb_win(call));
    else
        MPI_Win_flush_all(cb_win(call));
}

static void put_to_all(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++)
        for (int step = 1; step < call->ranks; step++)
            cb_put_to(call, call->sends[i], (call->rank + step) % call->ranks,
                      cb_nth(call, call->recvs[i], call->exposed.validated ? call->rank : 0));
    flush_all(call);
}

static void get_from_all(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++) {
        for (int step = 1; step < call->ranks; step++) {
            int target = (call->rank + step) % call->ranks;
            cb_get_from(call, cb_nth(call, call->recvs[i], call->exposed.validated ? target : 0), target,
                        call->sends[i]);
        }
    }
    flush_all(call);
}

static void hold_all(struct cb_call *call)
{
    if (cb_win_make(call))
        cb_win_hold(call, CB_ALL_TARGETS);
}

static struct cb_shape from_each(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = places(call) * call->count};
}

static struct cb_origin from_others(const struct cb_call *call, int part)
{
    return part == call->rank ? cb_unused(call->count) : cb_from(part, 0, call->count);
}

#define ALL .shape = from_each, .origin = from_others, CB_WIN_HOOKS(hold_all)
const struct cb_operation cb_all_put_all = {.data.exposure = CB_EXPOSES_RECV, ALL, .call = put_to_all};
const struct cb_operation cb_all_get_all = {.data.exposure = CB_EXPOSES_SEND, ALL, .call = get_from_all};

/* The same from the first rank alone. Bandwidth is that to one target. */

static void first_holds_all(struct cb_call *call)
{
    if (cb_win_make(call) && call->rank == 0)
        cb_win_hold(call, CB_ALL_TARGETS);
}

static struct cb_shape from_first(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->rank == 0 ? call->count : 0, .recv = call->count};
}

static struct cb_shape to_first(const struct cb_call *call)
{
    return call->rank == 0 ? from_each(call) : (struct cb_shape){.send = call->count};
}

static void first_puts(const struct cb_call *call)
{
    if (call->rank == 0)
        put_to_all(call);
}

static void first_gets(const struct cb_call *call)
{
    if (call->rank == 0)
        get_from_all(call);
}

#define FIRST .origin = from_others, .messages = cb_one, CB_WIN_HOOKS(first_holds_all)
const struct cb_operation cb_one_put_all = {
    .data.exposure = CB_EXPOSES_RECV, FIRST, .shape = from_first, .call = first_puts};
const struct cb_operation cb_one_get_all = {
    .data.exposure = CB_EXPOSES_SEND, FIRST, .shape = to_first, .call = first_gets};

/* Each rank with its neighbours in a ring: first messages travel to the left, and second ones to the right.
 */

static void hold_neighbours(struct cb_call *call)
{
    if (!cb_win_make(call))
        return;
    cb_win_hold(call, cb_left(call));
    cb_win_hold(call, cb_right(call));
}

static struct cb_origin from_neighbours(const struct cb_call *call, int part)
{
    return cb_from(part == 0 ? cb_right(call) : cb_left(call), part * call->count, call->count);
}

static void flush_neighbours(const struct cb_call *call)
{
    MPI_Win_flush(cb_left(call), cb_win(call));
    MPI_Win_flush(cb_right(call), cb_win(call));
}

static void exchange_put(const struct cb_call *call)
{
    cb_put_to(call, call->send, cb_left(call), call->recv);
    cb_put_to(call, cb_nth(call, call->send, 1), cb_right(call), cb_nth(call, call->recv, 1));
    flush_neighbours(call);
}

static void exchange_get(const struct cb_call *call)
{
    cb_get_from(call, call->recv, cb_right(call), call->send);
    cb_get_from(call, cb_nth(call, call->recv, 1), cb_left(call), cb_nth(call, call->send, 1));
    flush_neighbours(call);
}

#define RING .shape = cb_two_each_way, .origin = from_neighbours, CB_WIN_HOOKS(hold_neighbours)
const struct cb_operation cb_exchange_put = {.data.exposure = CB_EXPOSES_RECV, RING, .call = exchange_put};
const struct cb_operation cb_exchange_get = {.data.exposure = CB_EXPOSES_SEND, RING, .call = exchange_get};

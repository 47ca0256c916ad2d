/* IMB-RMA's MPI_Put and MPI_Get to several targets, with passive synchronisation. */
#include "pt2pt/one_sided/window.h"

/* How many messages the receive buffer holds. As in IMB, those of all ranks go to one place, so that memory
 * does not grow with the job. For validation each rank's message needs a place of its own. */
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
        for (int distance = 1; distance < call->ranks; distance++)
            cb_put_to(call, call->sends[i], (call->rank + distance) % call->ranks,
                      cb_nth(call, call->recvs[i], call->exposed.validated ? call->rank : 0));
    flush_all(call);
}

static void get_from_all(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++) {
        for (int distance = 1; distance < call->ranks; distance++) {
            int target = (call->rank + distance) % call->ranks;
            cb_get_from(call, cb_nth(call, call->recvs[i], call->exposed.validated ? target : 0), target,
                        call->sends[i]);
        }
    }
    flush_all(call);
}

static struct cb_shape from_each(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = places(call) * call->count};
}

static struct cb_origin from_others(const struct cb_call *call, int block)
{
    return block == call->rank ? cb_unused(call->count) : cb_from(block, 0, call->count);
}

#define ALL .shape = from_each, .origin = from_others, CB_WIN_HOOKS(cb_win_attach_to_all)
const struct cb_operation cb_all_put_all = {.data.exposure = CB_EXPOSES_RECV, ALL, .call = put_to_all};
const struct cb_operation cb_all_get_all = {.data.exposure = CB_EXPOSES_SEND, ALL, .call = get_from_all};

/* The same with rank 0 as the only origin. The bandwidth is that to one target. */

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

/* Each rank accesses its two neighbours in a ring. A rank's first message travels to the left, and its second
 * to the right. */

static void hold_neighbours(struct cb_call *call)
{
    if (!cb_win_make(call))
        return;
    cb_win_hold(call, cb_left(call));
    cb_win_hold(call, cb_right(call));
}

static struct cb_origin from_neighbours(const struct cb_call *call, int block)
{
    return cb_from(block == 0 ? cb_right(call) : cb_left(call), block * call->count, call->count);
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

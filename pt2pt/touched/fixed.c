/* The benchmarks of IMB-P2P with fixed partners: pairs, and a ring. */
#include "pt2pt/touched/touched.h"

static void round_trip(const struct cb_call *call)
{
    if (call->leads)
        cb_write_and_send(call, call->peer);
    cb_receive_and_read(call, call->peer);
    if (!call->leads)
        cb_write_and_send(call, call->peer);
}

static void crossing(const struct cb_call *call)
{
    cb_cross(call, call->send, call->peer, call->recv, call->peer);
}

const struct cb_operation cb_touched_ping_pong = {
    .timing.touches = true, CB_THERE_AND_BACK, .call = round_trip};
const struct cb_operation cb_touched_ping_ping = {.timing.touches = true,
                                                  .ranks.grouping = CB_PAIRED,
                                                  .ranks.symmetric = true,
                                                  .shape = cb_both_ways,
                                                  .origin = cb_from_peer,
                                                  .call = crossing,
                                                  .messages = cb_one_a_rank};

static struct cb_shape in_place(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->count, .in_place = true};
}

static struct cb_origin from_left(const struct cb_call *call, int block)
{
    (void)block;
    return cb_from(cb_left(call), 0, call->count);
}

static void replace(const struct cb_call *call)
{
    CB_MPI(call, Sendrecv_replace, cb_written(call, call->recv), call->count, call->type, cb_right(call),
           CB_DATA_TAG, cb_left(call), CB_DATA_TAG, call->comm, MPI_STATUS_IGNORE);
    cb_read(call, call->recv);
}

const struct cb_operation cb_sendrecv_replace = {.timing.touches = true,
                                                 .shape = in_place,
                                                 .origin = from_left,
                                                 .call = replace,
                                                 .messages = cb_one_a_rank};

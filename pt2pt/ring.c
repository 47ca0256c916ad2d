/* Every rank with its two neighbours in a ring. Bandwidth is that of one rank, counting what it sends and
 * receives. */
#include "pt2pt/pt2pt.h"

/* The first message goes to the right and so comes from the left. The second goes the other way. */
static struct cb_origin origin(const struct cb_call *call, int block)
{
    return cb_from(block == 0 ? cb_left(call) : cb_right(call), block * call->count, call->count);
}

static void shift(const struct cb_call *call)
{
    CB_MPI(call, Sendrecv, call->send, call->count, call->type, cb_right(call), CB_DATA_TAG, call->recv,
           call->count, call->type, cb_left(call), CB_DATA_TAG, call->comm, MPI_STATUS_IGNORE);
}

const struct cb_operation cb_sendrecv = {
    .shape = cb_both_ways, .origin = origin, .call = shift, .messages = cb_two};

static void exchange(const struct cb_call *call)
{
    CB_MESSAGE(call, Isend, call->send, cb_right(call), CB_DATA_TAG, &call->requests[0]);
    CB_MESSAGE(call, Isend, cb_nth(call, call->send, 1), cb_left(call), CB_DATA_TAG, &call->requests[1]);
    CB_RECV(call, call->recv, cb_left(call), CB_DATA_TAG);
    CB_RECV(call, cb_nth(call, call->recv, 1), cb_right(call), CB_DATA_TAG);
    cb_wait_for(2, call->requests);
}

/* A rank sends two messages and receives two. */
static int four(const struct cb_call *call)
{
    (void)call;
    return 4;
}

const struct cb_operation cb_exchange = {
    .shape = cb_two_each_way, .origin = origin, .call = exchange, .messages = four};

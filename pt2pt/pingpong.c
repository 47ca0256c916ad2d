/* Ping-pong, which is a message and its reply, and IMB's ping-ping, in which both ranks send at once so that
 * their messages cross. */
#include "pt2pt/pt2pt.h"

static inline void crossing_from(const struct cb_call *call, int source)
{
    CB_MESSAGE(call, Isend, call->send, call->peer, CB_DATA_TAG, call->requests);
    CB_RECV(call, call->recv, source, CB_DATA_TAG);
    MPI_Wait(call->requests, MPI_STATUS_IGNORE);
}

static void round_trip_from_any(const struct cb_call *call)
{
    cb_round_trip_from(call, MPI_ANY_SOURCE);
}

static void crossing(const struct cb_call *call)
{
    crossing_from(call, call->peer);
}

static void crossing_from_any(const struct cb_call *call)
{
    crossing_from(call, MPI_ANY_SOURCE);
}

static void crossing_in_one_call(const struct cb_call *call)
{
    CB_MPI(call, Sendrecv, call->send, call->count, call->type, call->peer, CB_DATA_TAG, call->recv,
           call->count, call->type, call->peer, CB_DATA_TAG, call->comm, MPI_STATUS_IGNORE);
}

static void crossing_nonblocking(const struct cb_call *call)
{
    CB_MESSAGE(call, Isend, call->send, call->peer, CB_DATA_TAG, &call->requests[0]);
    CB_MESSAGE(call, Irecv, call->recv, call->peer, CB_DATA_TAG, &call->requests[1]);
    cb_wait_for(2, call->requests);
}

static void crossing_posted(const struct cb_call *call)
{
    CB_MESSAGE(call, Irecv, call->recv, call->peer, CB_DATA_TAG, call->requests);
    CB_SEND(call, call->send, call->peer, CB_DATA_TAG);
    MPI_Wait(call->requests, MPI_STATUS_IGNORE);
}

#define AT_ONCE                                                                                              \
    .ranks.grouping = CB_PAIRED, .ranks.symmetric = true, .shape = cb_both_ways, .origin = cb_from_peer

const struct cb_operation cb_ping_pong_any_source = {CB_THERE_AND_BACK, .call = round_trip_from_any};
const struct cb_operation cb_ping_ping = {AT_ONCE, .call = crossing};
const struct cb_operation cb_ping_ping_any_source = {AT_ONCE, .call = crossing_from_any};
const struct cb_operation cb_ping_ping_in_one_call = {AT_ONCE, .call = crossing_in_one_call};
const struct cb_operation cb_ping_ping_nonblocking = {AT_ONCE, .call = crossing_nonblocking};
const struct cb_operation cb_ping_ping_posted = {AT_ONCE, .call = crossing_posted};

CB_PROGRAM(latency, "Half the round trip of a message between two ranks.", "Latency", &cb_osu_latency,
           &cb_ping_pong);
CB_PROGRAM(multi_lat, "Half the round trip, with the first half of the ranks paired with the second.",
           "Multi Latency", &cb_osu_multi_latency, &cb_ping_pong);
CB_PROGRAM(pingpong, "Half the round trip of a message between two ranks, and the bandwidth that this gives.",
           "PingPong", &cb_imb_single_transfer, &cb_ping_pong);

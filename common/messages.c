#include "common/messages.h"

void cb_round_trip(const struct cb_call *call)
{
    cb_round_trip_from(call, call->peer);
}

void cb_post_sends(const struct cb_call *call, MPI_Request *requests)
{
    for (int i = 0; i < call->window; i++)
        CB_MESSAGE(call, Isend, call->sends[i], call->peer, CB_DATA_TAG, &requests[i]);
}

void cb_post_receives(const struct cb_call *call, MPI_Request *requests)
{
    for (int i = 0; i < call->window; i++)
        CB_MESSAGE(call, Irecv, call->recvs[i], call->peer, CB_DATA_TAG, &requests[i]);
}

static void one_way(const struct cb_call *call)
{
    if (call->leads)
        cb_post_sends(call, call->requests);
    else
        cb_post_receives(call, call->requests);
    cb_wait_for(call->window, call->requests);
    cb_acknowledge(call);
}

/* As in OSU: the leader waits for its sends first, and the follower for its receives. */
static void both_ways(const struct cb_call *call)
{
    MPI_Request *receives = call->requests, *sends = call->requests + call->window;
    cb_post_receives(call, receives);
    cb_post_sends(call, sends);
    cb_wait_for(call->window, call->leads ? sends : receives);
    cb_wait_for(call->window, call->leads ? receives : sends);
}

const struct cb_operation cb_streams = {CB_BOTH_WAYS_AT_ONCE, .call = both_ways};
const struct cb_operation cb_ping_pong = {CB_THERE_AND_BACK, .call = cb_round_trip};
const struct cb_operation cb_stream = {CB_ONE_WAY_STREAM, .call = one_way};

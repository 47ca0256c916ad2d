#include "common/messages.h"

void cb_round_trip(const struct cb_call *call)
{
    if (!call->layer) {
        cb_round_trip_from(call, call->peer);
        return;
    }
    cb_raw_message(call, call->leads, call->leads ? call->send : call->recv, call->count, CB_DATA_TAG);
    cb_raw_message(call, !call->leads, call->leads ? call->recv : call->send, call->count, CB_DATA_TAG);
}

void cb_post_sends(const struct cb_call *call, MPI_Request *requests)
{
    for (int i = 0; i < call->window; i++)
        if (call->layer)
            cb_layer_send(call->layer, call->sends[i], (size_t)(call->count * call->element_bytes),
                          CB_DATA_TAG);
        else
            CB_MESSAGE(call, Isend, call->sends[i], call->peer, CB_DATA_TAG, &requests[i]);
}

void cb_post_receives(const struct cb_call *call, MPI_Request *requests)
{
    for (int i = 0; i < call->window; i++)
        if (call->layer)
            cb_layer_receive(call->layer, call->recvs[i], (size_t)(call->count * call->element_bytes),
                             CB_DATA_TAG);
        else
            CB_MESSAGE(call, Irecv, call->recvs[i], call->peer, CB_DATA_TAG, &requests[i]);
}

/* A raw layer waits for all that has been started, and not only for this window. */
static void wait_for_window(const struct cb_call *call, MPI_Request *requests)
{
    if (call->layer)
        cb_layer_wait(call->layer);
    else
        cb_wait_for(call->window, requests);
}

static void one_way(const struct cb_call *call)
{
    if (call->leads)
        cb_post_sends(call, call->requests);
    else
        cb_post_receives(call, call->requests);
    wait_for_window(call, call->requests);
    cb_acknowledge(call);
}

/* As in OSU: the leader waits for its sends first, and the follower for its receives. */
static void both_ways(const struct cb_call *call)
{
    MPI_Request *receives = call->requests, *sends = call->requests + call->window;
    cb_post_receives(call, receives);
    cb_post_sends(call, sends);
    wait_for_window(call, call->leads ? sends : receives);
    wait_for_window(call, call->leads ? receives : sends);
}

const struct cb_operation cb_streams = {CB_BOTH_WAYS_AT_ONCE, .data.any_layer = true, .call = both_ways};
const struct cb_operation cb_ping_pong = {CB_THERE_AND_BACK, .data.any_layer = true, .call = cb_round_trip};
const struct cb_operation cb_stream = {CB_ONE_WAY_STREAM, .data.any_layer = true, .call = one_way};

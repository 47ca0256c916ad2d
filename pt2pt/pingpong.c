/* One message there and back. */
#include "pt2pt/pt2pt.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->count};
}

static struct cb_origin origin(const struct cb_call *call, int part)
{
    struct cb_origin from = cb_from_peer(call, part);
    if (call->echoes && call->leads)
        from.first = from.last = call->rank;
    return from;
}

static void round_trip(const struct cb_call *call)
{
    if (call->leads) {
        MPI_Send(call->send, call->count, call->type, call->peer, CB_DATA_TAG, call->comm);
        MPI_Recv(call->recv, call->count, call->type, call->peer, CB_DATA_TAG, call->comm, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(call->recv, call->count, call->type, call->peer, CB_DATA_TAG, call->comm, MPI_STATUS_IGNORE);
        MPI_Send(call->send, call->count, call->type, call->peer, CB_DATA_TAG, call->comm);
    }
}

static const struct cb_operation ping_pong = {
    .traits = CB_PAIRED | CB_ROUND_TRIP,
    .shape = shape,
    .origin = origin,
    .call = round_trip,
};

CB_PROGRAM(latency, "Latency", cb_osu_latency, ping_pong,
           "Half the round trip of a message between two ranks.");
CB_PROGRAM(pingpong, "PingPong", cb_imb_single_transfer, ping_pong,
           "Half the round trip of a message between two ranks, and the bandwidth that this gives.");

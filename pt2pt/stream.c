/* A window of messages one way, then a one-byte reply so that the sender's time covers their arrival. */
#include "pt2pt/pt2pt.h"

static struct cb_shape shape(const struct cb_call *call)
{
    return call->leads ? (struct cb_shape){.send = call->count} : (struct cb_shape){.recv = call->count};
}

static void window(const struct cb_call *call)
{
    char reply = 0;
    if (call->leads) {
        for (int i = 0; i < call->window; i++)
            MPI_Isend(call->sends[i], call->count, call->type, call->peer, CB_DATA_TAG, call->comm,
                      &call->requests[i]);
        MPI_Waitall(call->window, call->requests, MPI_STATUSES_IGNORE);
        MPI_Recv(&reply, 1, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm, MPI_STATUS_IGNORE);
    } else {
        for (int i = 0; i < call->window; i++)
            MPI_Irecv(call->recvs[i], call->count, call->type, call->peer, CB_DATA_TAG, call->comm,
                      &call->requests[i]);
        MPI_Waitall(call->window, call->requests, MPI_STATUSES_IGNORE);
        MPI_Send(&reply, 1, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm);
    }
}

static const struct cb_operation stream = {
    .traits = CB_PAIRED | CB_WINDOWED,
    .shape = shape,
    .origin = cb_from_peer,
    .call = window,
};

CB_PROGRAM(bw, "Bandwidth", cb_osu_bandwidth, stream,
           "Bandwidth from one rank to another, with a window of messages in flight.");
CB_PROGRAM(mbw_mr, "Multiple Bandwidth / Message Rate", cb_osu_message_rate, stream,
           "Total bandwidth and message rate from the first half of the ranks to the second.");
CB_PROGRAM(uniband, "Uniband", cb_imb_message_rate, stream,
           "Total bandwidth and message rate from half of the ranks to the others, for 2, 4, 8, ... ranks.");

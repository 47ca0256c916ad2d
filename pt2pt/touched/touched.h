/* IMB-P2P writes each message just before sending it, and reads it when it arrives, as an application would.
 * Both are inside the timed region. -msgwr and -msgrd turn them off. */
#ifndef CB_PT2PT_TOUCHED_TOUCHED_H
#define CB_PT2PT_TOUCHED_TOUCHED_H

#include "common/memory/memory.h"
#include "pt2pt/pt2pt.h"

/* Writes to each cache line of the message, and returns the message. */
static inline void *cb_written(const struct cb_call *call, void *message)
{
    if (call->options.writes)
        call->memory->visit(message, call->count * call->element_bytes, true);
    return message;
}

static inline void cb_read(const struct cb_call *call, void *message)
{
    if (call->options.reads)
        call->memory->visit(message, call->count * call->element_bytes, false);
}

static inline void cb_write_and_send(const struct cb_call *call, int destination)
{
    CB_SEND(call, cb_written(call, call->send), destination, CB_DATA_TAG);
}

static inline void cb_receive_and_read(const struct cb_call *call, int source)
{
    CB_RECV(call, call->recv, source, CB_DATA_TAG);
    cb_read(call, call->recv);
}

/* Sends and receives at once, with the receive posted first. */
static inline void cb_cross(const struct cb_call *call, void *send, int destination, void *recv, int source)
{
    CB_MESSAGE(call, Irecv, recv, source, CB_DATA_TAG, call->requests);
    CB_SEND(call, cb_written(call, send), destination, CB_DATA_TAG);
    MPI_Wait(call->requests, MPI_STATUS_IGNORE);
    cb_read(call, recv);
}

#endif

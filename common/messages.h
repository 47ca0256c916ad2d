/* The basic point-to-point operations, and the parts that other operations are made of. They are here, and
 * not in pt2pt/, because the transport probe uses them too. */
#ifndef CB_MESSAGES_H
#define CB_MESSAGES_H

#include "common/benchmark.h"
#include "common/layer.h"

extern const struct cb_operation cb_ping_pong; /* one message from the leader, and one back */
extern const struct cb_operation cb_stream;    /* a window of messages from the leader, and one byte back */
extern const struct cb_operation cb_streams;   /* a window of messages each way at once */

enum { CB_DATA_TAG = 1, CB_REPLY_TAG = 2 };

/* The iteration of cb_ping_pong. */
void cb_round_trip(const struct cb_call *call);

/* As shape(): the leader sends a message, and the follower receives it. */
static inline struct cb_shape cb_one_way(const struct cb_call *call)
{
    return call->leads ? (struct cb_shape){.send = call->count} : (struct cb_shape){.recv = call->count};
}

/* As shape(): each rank sends a message and receives one. */
static inline struct cb_shape cb_both_ways(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->count};
}

/* As origin(): the whole receive buffer is the partner's message. */
static inline struct cb_origin cb_from_peer(const struct cb_call *call, int block)
{
    (void)block;
    return cb_from(call->peer, 0, call->count);
}

/* The same, except that with an echo the leader gets its own message back. */
static inline struct cb_origin cb_from_peer_or_echo(const struct cb_call *call, int block)
{
    return call->echoes && call->leads ? cb_from(call->rank, 0, call->count) : cb_from_peer(call, block);
}

/* As messages(): one message from every rank counts towards the bandwidth. */
static inline int cb_one_a_rank(const struct cb_call *call)
{
    return call->ranks;
}

/* Sends or receives one message on the call's raw layer, and waits until that is done. */
static inline void cb_raw_message(const struct cb_call *call, bool sends, void *buffer, int64_t count,
                                  int tag)
{
    if (sends)
        cb_layer_send(call->layer, buffer, (size_t)(count * call->element_bytes), tag);
    else
        cb_layer_receive(call->layer, buffer, (size_t)(count * call->element_bytes), tag);
    cb_layer_wait(call->layer);
}

/* The follower sends the leader one byte, or on a raw layer none, since that memory is not registered. A send
 * can complete before its data has arrived, so without this the leader's time would be too short. */
static inline void cb_acknowledge(const struct cb_call *call)
{
    char reply = 0;
    if (call->layer)
        cb_raw_message(call, !call->leads, call->recv, 0, CB_REPLY_TAG);
    else if (call->leads)
        MPI_Recv(&reply, 1, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm, MPI_STATUS_IGNORE);
    else
        MPI_Send(&reply, 1, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm);
}

static inline void cb_wait_for(int count, MPI_Request *requests)
{
    /* Volatile, because compilers otherwise take the constant for an array that is too short, and warn. */
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    MPI_Waitall(count, requests, ignored);
}

static inline void cb_round_trip_from(const struct cb_call *call, int source)
{
    if (call->leads) {
        CB_SEND(call, call->send, call->peer, CB_DATA_TAG);
        CB_RECV(call, call->recv, source, CB_DATA_TAG);
    } else {
        CB_RECV(call, call->recv, source, CB_DATA_TAG);
        CB_SEND(call, call->send, call->peer, CB_DATA_TAG);
    }
}

/* Each starts a window of non-blocking calls, with one request for each message. On a raw layer there are no
 * requests. */
void cb_post_sends(const struct cb_call *call, MPI_Request *requests);
void cb_post_receives(const struct cb_call *call, MPI_Request *requests);

/* The fields that the variants of cb_ping_pong, cb_stream and cb_streams have in common. */
#define CB_THERE_AND_BACK                                                                                    \
    .ranks.grouping = CB_PAIRED, .timing.round_trip = true, .shape = cb_both_ways,                           \
    .origin = cb_from_peer_or_echo
#define CB_ONE_WAY_STREAM                                                                                    \
    .ranks.grouping = CB_PAIRED, .timing.windowed = true, .shape = cb_one_way, .origin = cb_from_peer
#define CB_BOTH_WAYS_AT_ONCE                                                                                 \
    .ranks.grouping = CB_PAIRED, .timing.windowed = true, .ranks.symmetric = true, .shape = cb_both_ways,    \
    .origin = cb_from_peer, .messages = cb_one_a_rank

#endif

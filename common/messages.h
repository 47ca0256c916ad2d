/* The basic point-to-point operations, which cb's own probes send through too, and the parts that others
 * are made of. */
#ifndef CB_MESSAGES_H
#define CB_MESSAGES_H

#include "common/benchmark.h"

extern const struct cb_operation cb_ping_pong, cb_stream, cb_streams;

enum { CB_DATA_TAG = 1, CB_REPLY_TAG = 2 };

/* The iteration of cb_ping_pong. */
void cb_round_trip(const struct cb_call *call);

/* The leader sends, the follower receives. */
static inline struct cb_shape cb_one_way(const struct cb_call *call)
{
    return call->leads ? (struct cb_shape){.send = call->count} : (struct cb_shape){.recv = call->count};
}

/* A message each way. */
static inline struct cb_shape cb_both_ways(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->count};
}

/* The whole buffer is the partner's message. */
static inline struct cb_origin cb_from_peer(const struct cb_call *call, int part)
{
    (void)part;
    return cb_from(call->peer, 0, call->count);
}

/* The same, or the leader's own come back. */
static inline struct cb_origin cb_from_peer_or_echo(const struct cb_call *call, int part)
{
    return call->echoes && call->leads ? cb_from(call->rank, 0, call->count) : cb_from_peer(call, part);
}

/* As messages(): every rank's counts. */
static inline int cb_one_a_rank(const struct cb_call *call)
{
    return call->ranks;
}

/* A byte to the leader, so that its time covers the arrival of what it sent. */
static inline void cb_acknowledge(const struct cb_call *call)
{
    char reply = 0;
    if (call->leads)
        MPI_Recv(&reply, 1, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm, MPI_STATUS_IGNORE);
    else
        MPI_Send(&reply, 1, MPI_CHAR, call->peer, CB_REPLY_TAG, call->comm);
}

static inline void cb_wait_for(int count, MPI_Request *requests)
{
    /* Read at run time: compilers take the constant, a pointer to nothing, for an array that is too short. */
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

/* Each begins a window of messages. */
void cb_post_sends(const struct cb_call *call, MPI_Request *requests);
void cb_post_receives(const struct cb_call *call, MPI_Request *requests);

#define CB_THERE_AND_BACK                                                                                    \
    .ranks.grouping = CB_PAIRED, .timing.round_trip = true, .shape = cb_both_ways,                           \
    .origin = cb_from_peer_or_echo
#define CB_BOTH_WAYS_AT_ONCE                                                                                 \
    .ranks.grouping = CB_PAIRED, .timing.windowed = true, .ranks.symmetric = true, .shape = cb_both_ways,    \
    .origin = cb_from_peer, .messages = cb_one_a_rank

#endif

/* Ping-pong with several threads in the library.
 *
 * In an iteration, every thread of the leader makes one round trip. The round trips are dealt out to the
 * follower's threads in rotation, by their tag, so all of those threads wait in MPI_Recv at once. On each
 * side, thread 0 is the rank's main thread, and the others are its helpers. */
#include "pt2pt/pt2pt.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/memory/memory.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* The follower's thread i receives with this tag plus i. It lies above CB_DATA_TAG and CB_REPLY_TAG. */
enum { FIRST_THREAD_TAG = 10 };

struct pool {
    const struct cb_call *call;
    _Atomic int64_t begun;    /* iterations that the main thread has begun */
    _Atomic int64_t finished; /* round trips that the helpers have finished */
    atomic_bool ending;       /* tells the helpers to exit */
    int count;                /* of helpers */
    struct helper {
        struct pool *pool;
        int index;    /* of the thread, from 1 */
        void *buffer; /* on the follower: for the message that it echoes */
        pthread_t thread;
    } helpers[];
};

/* Which of the follower's threads answers a sender in an iteration. */
static int receiver_of(const struct cb_call *call, int64_t iteration, int sender)
{
    return (int)((iteration * call->options.senders + sender) % call->options.receivers);
}

/* All senders send the same data, so any reply will do for any of them. */
static void make_round_trip(const struct cb_call *call, int64_t iteration, int sender)
{
    CB_SEND(call, call->send, call->peer, FIRST_THREAD_TAG + receiver_of(call, iteration, sender));
    CB_RECV(call, cb_nth(call, call->recv, sender), call->peer, CB_REPLY_TAG);
}

static void *run_helper(void *context)
{
    const struct helper *helper = context;
    struct pool *pool = helper->pool;
    const struct cb_call *call = pool->call;
    for (int64_t iteration = 0;; iteration++) {
        if (!call->leads)
            CB_RECV(call, helper->buffer, call->peer, FIRST_THREAD_TAG + helper->index);
        while (call->leads && pool->begun == iteration && !pool->ending)
            sched_yield();
        if (pool->ending)
            return NULL;
        if (call->leads)
            make_round_trip(call, iteration, helper->index);
        else
            CB_SEND(call, helper->buffer, call->peer, CB_REPLY_TAG);
        pool->finished++;
    }
}

static void round_trips(const struct cb_call *call)
{
    struct pool *pool = call->state;
    int64_t iteration = pool->begun++;
    if (call->leads) {
        make_round_trip(call, iteration, 0);
        while (pool->finished < (iteration + 1) * pool->count)
            sched_yield();
        return;
    }
    for (int sender = 0; sender < call->options.senders; sender++) {
        if (receiver_of(call, iteration, sender) == 0) {
            CB_RECV(call, call->recv, call->peer, FIRST_THREAD_TAG);
            CB_SEND(call, call->recv, call->peer, CB_REPLY_TAG);
        }
    }
}

static void start_threads(struct cb_call *call)
{
    int count = (call->leads ? call->options.senders : call->options.receivers) - 1;
    struct pool *pool = cb_alloc(1, sizeof *pool + (size_t)count * sizeof(struct helper));
    pool->call = call;
    pool->count = count;
    call->state = pool;
    for (int i = 0; i < count; i++) {
        struct helper *helper = &pool->helpers[i];
        *helper = (struct helper){
            pool, i + 1,
            .buffer = call->memory->allocate(cb_max(call->leads ? 0 : call->count * call->element_bytes, 1))};
        int problem = helper->buffer ? pthread_create(&helper->thread, NULL, run_helper, helper) : ENOMEM;
        if (problem) {
            fprintf(stderr, "cb_latency_mt: cannot start a thread: %s; ask for fewer with -t\n",
                    strerror(problem));
            MPI_Abort(call->comm, 1);
        }
    }
}

static void end_threads(struct cb_call *call)
{
    struct pool *pool = call->state;
    pool->ending = true;
    /* The follower's helpers are blocked in MPI_Recv. Once the follower has set `ending`, the leader wakes
     * each of them with an empty message. */
    cb_acknowledge(call);
    for (int i = 1; call->leads && i < call->options.receivers; i++)
        MPI_Send(NULL, 0, call->type, call->peer, FIRST_THREAD_TAG + i, call->comm);
    for (int i = 0; i < pool->count; i++) {
        pthread_join(pool->helpers[i].thread, NULL);
        call->memory->release(pool->helpers[i].buffer);
    }
    free(pool);
}

static struct cb_shape shape(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count,
                             .recv = (call->leads ? call->options.senders : 1) * call->count};
}

/* What the follower's threads received is validated when their echoes reach the leader. */
static struct cb_origin origin(const struct cb_call *call, int block)
{
    (void)block;
    return call->leads ? cb_from(call->rank, 0, call->count) : cb_unused(call->count);
}

static int legs(const struct cb_call *call)
{
    return 2 * call->options.senders;
}

static const struct cb_operation threaded = {.ranks.grouping = CB_PAIRED,
                                             .ranks.workers = CB_THREADS,
                                             .shape = shape,
                                             .origin = origin,
                                             .call = round_trips,
                                             .legs = legs,
                                             .attach = start_threads,
                                             .detach = end_threads};

CB_PROGRAM(latency_mt, "Half the round trip between two ranks with several threads in MPI.",
           "Multi-threaded Latency", &cb_osu_latency, &threaded);

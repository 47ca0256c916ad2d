#include "common/ranks/channel.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/simulator.h"
#include "common/base/watchdog.h"

#include <sched.h>
#include <string.h>
#include <time.h>

/* No message ever has this tag. */
enum { UNUSED_TAG = CB_CHANNEL_TAG + 1 };

/* A gather sends items in batches of at most this size. Larger batches would mean fewer messages, but every
 * rank holds two of them. */
enum { BATCH_BYTES = 256 << 10 };

/* A wait spins for this long before it yields the CPU. An answer from a rank that is running usually comes
 * sooner, even over TCP, and a yield would only delay it. */
#define SPIN_S 50e-6

/* A sleeping rank checks for its message this often: seldom enough to leave the CPU to others, and often
 * enough that waking it costs little beside the 25 ms that one message size takes. */
#define SLEEP_NS (2 * CB_MS)

void cb_channel_claim(MPI_Comm comm)
{
    MPI_Comm_set_name(comm, "cb-harness");
}

/* Adds the caller's edges in a binomial tree over ranks[], if the caller is among them. The parent of a
 * position is that position without its lowest set bit. For example, position 4 has the parent 0, and the
 * children 6 and 5. */
static void add_tree_edges(struct cb_channel *channel, const int *ranks, int count, bool local)
{
    int me = 0;
    while (me < count && ranks[me] != channel->rank)
        me++;
    if (me == count)
        return;
    if (me > 0) {
        channel->parent = ranks[me & (me - 1)];
        channel->parent_is_local = local;
    }
    for (int step = me > 0 ? (me & -me) / 2 : 1 << 30; step > 0; step /= 2)
        if (step < count - me)
            channel->children[channel->child_count++] = ranks[me + step];
}

void cb_channel_init(struct cb_channel *channel, MPI_Comm comm, const int *members, int count,
                     const int *node_of)
{
    *channel = (struct cb_channel){.comm = comm,
                                   .tag = CB_CHANNEL_TAG,
                                   .count = count,
                                   .root = members ? members[0] : 0,
                                   .parent = -1,
                                   .yields = true};
    int world_size, position = 0, leader_count = 0, local_count = 0;
    MPI_Comm_rank(comm, &channel->rank);
    MPI_Comm_size(comm, &world_size);

    int *leaders = cb_alloc(count, sizeof *leaders), *locals = cb_alloc(count, sizeof *locals);
    bool *has_leader = cb_alloc(world_size, sizeof *has_leader);
    for (int i = 0; i < count; i++) {
        int rank = members ? members[i] : i, node = node_of ? node_of[rank] : rank;
        if (rank == channel->rank)
            position = i;
        if (!has_leader[node])
            leaders[leader_count++] = rank;
        has_leader[node] = true;
        if (node_of && node == node_of[channel->rank])
            locals[local_count++] = rank;
    }
    add_tree_edges(channel, leaders, leader_count, false);
    channel->remote_child_count = channel->child_count;
    add_tree_edges(channel, locals, local_count, true);
    free(leaders);
    free(locals);
    free(has_leader);

    /* The gather tree is binomial too, but over all members in their order, with the smallest subtree
     * first. */
    int parent_position = position & (position - 1);
    channel->gather_parent = position == 0 ? -1 : members ? members[parent_position] : parent_position;
    for (int64_t step = 1; !(position & step) && position + step < count; step *= 2)
        channel->gather_children[channel->gather_child_count++] =
            members ? members[position + step] : position + (int)step;

    /* Step i of the barrier reaches 2^i positions ahead. */
    for (int64_t step = 1; step < count; step *= 2, channel->barrier_steps++) {
        int to = (int)((position + step) % count), from = (int)((position - step + count) % count);
        channel->barrier_to[channel->barrier_steps] = members ? members[to] : to;
        channel->barrier_from[channel->barrier_steps] = members ? members[from] : from;
    }
}

static cb_wait_watcher *watcher;
static void *watcher_context;

void cb_channel_watch_waits(cb_wait_watcher *watch, void *context)
{
    watcher = watch;
    watcher_context = context;
}

void cb_channel_call_watcher(void)
{
    if (watcher)
        watcher(watcher_context, 0, NULL);
}

static void (*other_work)(void *context);
static void *other_work_context;

void cb_channel_keep_going(void (*work)(void *context), void *context)
{
    other_work = work;
    other_work_context = context;
}

/* What a wait does between two polls. `request` is NULL while a message is being looked for. */
static void between_polls(double waited_s, MPI_Request *request, bool asleep, bool yields)
{
    if (watcher)
        watcher(watcher_context, waited_s, request);
    if (other_work)
        other_work(other_work_context);
    if (asleep)
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
    else if (yields && waited_s > SPIN_S)
        sched_yield();
}

/* Polls until the request is complete, and gives the CPU up meanwhile, which MPI_Wait may never do. The
 * simulator needs none of this: a blocked rank uses no CPU there, and polling would distort its time. */
static void poll_and_yield(MPI_Request *request, bool asleep, bool yields)
{
    double since = MPI_Wtime();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        between_polls(MPI_Wtime() - since, request, asleep, yields);
}

bool cb_channel_has_message(const struct cb_channel *channel, MPI_Status *status)
{
    /* Twice, since a probe may see only what earlier calls have fetched from the network. */
    int found = 0;
    for (int i = 0; i < 2 && !found; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, channel->tag, channel->comm, &found, status);
    return found;
}

/* The request of the channel's receive that is under way, or NULL. */
static const MPI_Request *open_receive;

void cb_channel_abandon(MPI_Request *request)
{
    /* The receive may point into a stack that is about to be left. A send must not be cancelled: that crashes
     * Open MPI's libfabric component. */
    if (request && request == open_receive)
        MPI_Cancel(request);
    if (request)
        MPI_Request_free(request);
    open_receive = NULL;
}

static int await_sender(const struct cb_channel *channel, bool asleep)
{
    MPI_Status status;
    for (double since = MPI_Wtime(); !cb_channel_has_message(channel, &status);)
        between_polls(MPI_Wtime() - since, NULL, asleep, channel->yields);
    return status.MPI_SOURCE;
}

void cb_channel_wait(MPI_Request *request)
{
    if (CB_SIMULATED)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    else
        poll_and_yield(request, false, true);
}

void cb_channel_send(const struct cb_channel *channel, int to, const void *data, size_t bytes)
{
    if (CB_SIMULATED || !(channel->yields || other_work)) {
        MPI_Send(data, (int)bytes, MPI_UINT8_T, to, channel->tag, channel->comm);
        return;
    }
    MPI_Request request;
    MPI_Isend(data, (int)bytes, MPI_UINT8_T, to, channel->tag, channel->comm, &request);
    poll_and_yield(&request, false, channel->yields);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive(const struct cb_channel *channel, int from, void *data, size_t bytes, bool asleep)
{
    if (from == MPI_ANY_SOURCE && !CB_SIMULATED)
        from = await_sender(channel, asleep);
    if (CB_SIMULATED || !(channel->yields || asleep || other_work)) {
        MPI_Recv(data, (int)bytes, MPI_UINT8_T, from, channel->tag, channel->comm, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Request request;
    MPI_Irecv(data, (int)bytes, MPI_UINT8_T, from, channel->tag, channel->comm, &request);
    open_receive = &request;
    poll_and_yield(&request, asleep, channel->yields);
    open_receive = NULL;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void cb_channel_recv(const struct cb_channel *channel, int from, void *data, size_t bytes)
{
    receive(channel, from, data, bytes, false);
}

void cb_channel_recv_asleep(const struct cb_channel *channel, int from, void *data, size_t bytes)
{
    receive(channel, from, data, bytes, true);
}

void cb_channel_progress(const struct cb_channel *channel)
{
    /* A probe that finds a message may return without making progress, so look for one that is never sent. */
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, UNUSED_TAG, channel->comm, &found, MPI_STATUS_IGNORE);
    if (other_work)
        other_work(other_work_context);
}

void cb_channel_mpi_barrier(MPI_Comm comm)
{
    if (!other_work) {
        MPI_Barrier(comm);
        return;
    }
    MPI_Request request;
    MPI_Ibarrier(comm, &request);
    poll_and_yield(&request, false, false);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed the request */

void cb_channel_broadcast(const struct cb_channel *channel, void *data, size_t bytes)
{
    if (!cb_channel_is_root(channel))
        cb_channel_recv(channel, channel->parent, data, bytes);
    for (int i = 0; i < channel->child_count; i++)
        cb_channel_send(channel, channel->children[i], data, bytes);
}

void cb_channel_reduce(const struct cb_channel *channel, int64_t *values, int maxima, int sums)
{
    /* Most reductions are small, and need no allocation. */
    int64_t few[8];
    int count = maxima + sums;
    size_t bytes = (size_t)count * sizeof *values;
    int64_t *theirs =
        count > CB_LENGTH(few) && channel->child_count ? cb_resize(NULL, count, sizeof *theirs) : few;
    for (int i = channel->child_count - 1; i >= 0; i--) {
        cb_channel_recv(channel, channel->children[i], theirs, bytes);
        for (int j = 0; j < count; j++)
            values[j] = j < maxima ? cb_max(values[j], theirs[j]) : values[j] + theirs[j];
    }
    if (theirs != few)
        free(theirs);
    if (!cb_channel_is_root(channel))
        cb_channel_send(channel, channel->parent, values, bytes);
}

int64_t cb_channel_max(const struct cb_channel *channel, int64_t value)
{
    cb_channel_reduce(channel, &value, 1, 0);
    cb_channel_broadcast(channel, &value, sizeof value);
    return value;
}

void cb_channel_barrier(const struct cb_channel *channel)
{
    for (int step = 0; step < channel->barrier_steps; step++) {
        MPI_Request request;
        MPI_Isend(NULL, 0, MPI_UINT8_T, channel->barrier_to[step], channel->tag, channel->comm, &request);
        cb_channel_recv(channel, channel->barrier_from[step], NULL, 0);
        /* A watcher must see this wait too, since the send may be to a dead node. */
        if (watcher || other_work)
            cb_channel_wait(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* One message of a gather. */
struct batch {
    int64_t count;   /* of items */
    int64_t is_last; /* the sender has no more */
    char items[];
};

struct gather {
    const struct cb_channel *channel;
    size_t item_bytes;
    int64_t capacity; /* the items that fit in a batch */
    struct batch *outgoing;
    cb_item_visitor *visit;
    void *context;
};

static void send_batch(const struct gather *gather, bool is_last)
{
    struct batch *batch = gather->outgoing;
    batch->is_last = is_last;
    cb_channel_send(gather->channel, gather->channel->gather_parent, batch,
                    sizeof *batch + (size_t)batch->count * gather->item_bytes);
    batch->count = 0;
}

/* Visits the item at the root. Elsewhere, adds it to the batch for the parent. */
static void pass_on(const struct gather *gather, const void *item)
{
    struct batch *batch = gather->outgoing;
    if (gather->channel->gather_parent < 0) {
        gather->visit(item, gather->context);
        return;
    }
    if (batch->count == gather->capacity)
        send_batch(gather, false);
    memcpy(batch->items + (size_t)batch->count++ * gather->item_bytes, item, gather->item_bytes);
}

void cb_channel_gather(const struct cb_channel *channel, const void *item, size_t bytes,
                       cb_item_visitor *visit, void *context)
{
    int64_t capacity = cb_clamp(BATCH_BYTES / (int64_t)bytes, 1, channel->count);
    size_t batch_bytes = sizeof(struct batch) + (size_t)capacity * bytes;
    struct batch *incoming = cb_resize(NULL, 1, batch_bytes), *outgoing = cb_resize(NULL, 1, batch_bytes);
    struct gather gather = {channel, bytes, capacity, outgoing, visit, context};
    outgoing->count = 0;
    if (item)
        pass_on(&gather, item);
    for (int child = 0; child < channel->gather_child_count; child += incoming->is_last != 0) {
        cb_channel_recv(channel, channel->gather_children[child], incoming, batch_bytes);
        for (int64_t i = 0; i < incoming->count; i++)
            pass_on(&gather, incoming->items + (size_t)i * bytes);
        cb_watchdog_feed();
    }
    if (channel->gather_parent >= 0)
        send_batch(&gather, true);
    free(incoming);
    free(outgoing);
}

void cb_channel_gather_uneven(const struct cb_channel *channel, const void *item, size_t bytes,
                              cb_item_visitor *visit, void *context)
{
    size_t padded_bytes =
        (size_t)cb_round_up(cb_channel_max(channel, item ? (int64_t)bytes : 1), sizeof(int64_t));
    void *padded = item ? memcpy(cb_alloc(1, padded_bytes), item, bytes) : NULL;
    cb_channel_gather(channel, padded, padded_bytes, visit, context);
    free(padded);
}

bool cb_channel_agree(const struct cb_channel *channel, struct cb_error *error)
{
    /* The maximum of the negated ranks is the lowest rank. */
    int64_t first = cb_channel_max(channel, error->status == CB_OK ? INT64_MIN : -channel->rank);
    if (first == INT64_MIN)
        return true;
    int failed = (int)-first;
    if (failed != channel->root && channel->rank == failed)
        cb_channel_send(channel, channel->root, error, sizeof *error);
    else if (failed != channel->root && channel->rank == channel->root)
        cb_channel_recv(channel, failed, error, sizeof *error);
    cb_channel_broadcast(channel, error, sizeof *error);
    return false;
}

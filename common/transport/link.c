#include "common/transport/link.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/simulator.h"

#include <sched.h>
#include <string.h>
#include <time.h>

enum { TAG = 7, UNUSED_TAG = 8 };

void cb_link_claim(MPI_Comm comm)
{
    MPI_Comm_set_name(comm, "cb-harness");
}

/* Adds the caller's edges in a binomial tree over ranks[]. */
static void join_tree(struct cb_link *link, const int *ranks, int count, bool local)
{
    int me = 0;
    while (me < count && ranks[me] != link->rank)
        me++;
    if (me == count)
        return;
    if (me > 0) {
        link->parent = ranks[me & (me - 1)];
        link->parent_is_local = local;
    }
    for (int step = me > 0 ? (me & -me) / 2 : 1 << 30; step > 0; step /= 2)
        if (step < count - me)
            link->children[link->child_count++] = ranks[me + step];
}

void cb_link_init(struct cb_link *link, MPI_Comm comm, const int *members, int count, const int *node_of)
{
    *link = (struct cb_link){.comm = comm, .root = members ? members[0] : 0, .parent = -1, .yields = true};
    int world_size, position = 0, leader_count = 0, local_count = 0;
    MPI_Comm_rank(comm, &link->rank);
    MPI_Comm_size(comm, &world_size);

    int *leaders = cb_alloc(count, sizeof *leaders), *locals = cb_alloc(count, sizeof *locals);
    bool *has_leader = cb_alloc(world_size, sizeof *has_leader);
    for (int i = 0; i < count; i++) {
        int rank = members ? members[i] : i, node = node_of ? node_of[rank] : rank;
        if (rank == link->rank)
            position = i;
        if (!has_leader[node])
            leaders[leader_count++] = rank;
        has_leader[node] = true;
        if (node_of && node == node_of[link->rank])
            locals[local_count++] = rank;
    }
    join_tree(link, leaders, leader_count, false);
    link->remote_child_count = link->child_count;
    join_tree(link, locals, local_count, true);
    free(leaders);
    free(locals);
    free(has_leader);

    for (int64_t step = 1; step < count; step *= 2, link->barrier_steps++) {
        int to = (int)((position + step) % count), from = (int)((position - step + count) % count);
        link->barrier_to[link->barrier_steps] = members ? members[to] : to;
        link->barrier_from[link->barrier_steps] = members ? members[from] : from;
    }
}

/* Polls until the request is complete, which leaves nothing for MPI_Wait to do. */
static void poll_politely(MPI_Request *request, bool asleep)
{
    const double patience_s = 50e-6;
    double since = MPI_Wtime();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;) {
        if (asleep)
            nanosleep(&(struct timespec){.tv_nsec = 2 * CB_MS}, NULL);
        else if (MPI_Wtime() - since > patience_s)
            sched_yield();
    }
}

void cb_link_send(const struct cb_link *link, int to, const void *data, size_t bytes)
{
    if (!CB_CAN_SPIN || !link->yields) {
        MPI_Send(data, (int)bytes, MPI_UINT8_T, to, TAG, link->comm);
        return;
    }
    MPI_Request request;
    MPI_Isend(data, (int)bytes, MPI_UINT8_T, to, TAG, link->comm, &request);
    poll_politely(&request, false);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive(const struct cb_link *link, int from, void *data, size_t bytes, bool asleep)
{
    if (!CB_CAN_SPIN || !(link->yields || asleep)) {
        MPI_Recv(data, (int)bytes, MPI_UINT8_T, from, TAG, link->comm, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Request request;
    MPI_Irecv(data, (int)bytes, MPI_UINT8_T, from, TAG, link->comm, &request);
    poll_politely(&request, asleep);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void cb_link_recv(const struct cb_link *link, int from, void *data, size_t bytes)
{
    receive(link, from, data, bytes, false);
}

void cb_link_doze(const struct cb_link *link, int from, void *data, size_t bytes)
{
    receive(link, from, data, bytes, true);
}

void cb_link_swap(const struct cb_link *link, int peer, const int64_t *sent, int64_t *received)
{
    if (link->yields || !CB_CAN_SPIN) {
        if (sent)
            cb_link_send(link, peer, sent, sizeof *sent);
        if (received)
            cb_link_recv(link, peer, received, sizeof *received);
        return;
    }
    MPI_Sendrecv(sent, sent ? sizeof *sent : 0, MPI_UINT8_T, sent ? peer : MPI_PROC_NULL, TAG, received,
                 received ? sizeof *received : 0, MPI_UINT8_T, received ? peer : MPI_PROC_NULL, TAG,
                 link->comm, MPI_STATUS_IGNORE);
}

void cb_link_progress(const struct cb_link *link)
{
    /* A probe that finds a message may return without making progress, so look for one that is never sent. */
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, UNUSED_TAG, link->comm, &found, MPI_STATUS_IGNORE);
}

void cb_link_share(const struct cb_link *link, void *data, size_t bytes)
{
    if (!cb_link_is_root(link))
        cb_link_recv(link, link->parent, data, bytes);
    for (int i = 0; i < link->child_count; i++)
        cb_link_send(link, link->children[i], data, bytes);
}

void cb_link_reduce(const struct cb_link *link, int64_t *values, int maxima, int sums)
{
    int64_t few[8];
    int count = maxima + sums;
    size_t bytes = (size_t)count * sizeof *values;
    int64_t *theirs =
        count > CB_LENGTH(few) && link->child_count ? cb_resize(NULL, count, sizeof *theirs) : few;
    for (int i = link->child_count - 1; i >= 0; i--) {
        cb_link_recv(link, link->children[i], theirs, bytes);
        for (int j = 0; j < count; j++)
            values[j] = j < maxima ? cb_max(values[j], theirs[j]) : values[j] + theirs[j];
    }
    if (theirs != few)
        free(theirs);
    if (!cb_link_is_root(link))
        cb_link_send(link, link->parent, values, bytes);
}

int64_t cb_link_max(const struct cb_link *link, int64_t value)
{
    cb_link_reduce(link, &value, 1, 0);
    cb_link_share(link, &value, sizeof value);
    return value;
}

void cb_link_barrier(const struct cb_link *link)
{
    for (int step = 0; step < link->barrier_steps; step++) {
        MPI_Request request;
        MPI_Isend(NULL, 0, MPI_UINT8_T, link->barrier_to[step], TAG, link->comm, &request);
        cb_link_recv(link, link->barrier_from[step], NULL, 0);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

void cb_link_fetch(const struct cb_link *link, int from, const void *data, void *into, size_t bytes)
{
    if (link->rank == link->root && link->rank == from) {
        memmove(into, data, bytes);
    } else if (link->rank == link->root) {
        cb_link_send(link, from, NULL, 0);
        cb_link_recv(link, from, into, bytes);
    } else if (link->rank == from) {
        cb_link_recv(link, link->root, NULL, 0);
        cb_link_send(link, link->root, data, bytes);
    }
}

bool cb_link_agree(const struct cb_link *link, struct cb_error *error)
{
    int64_t first = cb_link_max(link, error->status == CB_OK ? INT64_MIN : -link->rank);
    if (first == INT64_MIN)
        return true;
    cb_link_fetch(link, (int)-first, error, error, sizeof *error);
    cb_link_share(link, error, sizeof *error);
    return false;
}

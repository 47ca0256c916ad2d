/* A channel carries cb's own messages among a set of ranks, its members: settings, orders, times and errors.
 *
 * The messages go point to point, on a communicator named "cb-harness". So tuning the library's collectives
 * does not change how cb measures them, and a profiler can tell cb's traffic from the benchmark's.
 *
 * Broadcasts and reductions follow a tree of two levels, which crosses between nodes as seldom as it can. The
 * first member on each node is the node's leader. The leaders form a binomial tree, and the members on each
 * node form another below their leader. */
#ifndef CB_RANKS_CHANNEL_H
#define CB_RANKS_CHANNEL_H

#include "common/base/error.h"

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

/* A binomial tree over any number of ranks that fits an int has at most this many levels. */
enum { CB_CHANNEL_DEPTH = 32 };

/* A channel uses CB_CHANNEL_TAG and reserves the next tag. Tools may use the tags from CB_FIRST_FREE_TAG
 * on. */
enum { CB_CHANNEL_TAG = 7, CB_FIRST_FREE_TAG = 9 };

/* Ranks are numbered as in the whole job, whoever the members are. */
struct cb_channel {
    MPI_Comm comm;
    int tag;     /* a copy of the channel with another tag keeps its messages apart */
    int rank;    /* of this process */
    int root;    /* the first member */
    int count;   /* of the members */
    bool yields; /* a long wait yields the CPU, in case the awaited rank needs it */

    /* The tree for broadcasts and reductions. */
    int parent;                         /* -1 at the root */
    bool parent_is_local;               /* the parent is on this node */
    int children[2 * CB_CHANNEL_DEPTH]; /* those on other nodes, then the local ones; largest subtree first */
    int child_count;
    int remote_child_count; /* how many of the children are on other nodes */

    /* The tree for gathers. Each subtree holds consecutive members, so that items arrive in order. */
    int gather_parent; /* -1 at the root */
    int gather_children[CB_CHANNEL_DEPTH];
    int gather_child_count;

    /* In step i of a barrier, this rank sends to barrier_to[i] and receives from barrier_from[i]. */
    int barrier_to[CB_CHANNEL_DEPTH], barrier_from[CB_CHANNEL_DEPTH];
    int barrier_steps;
};

/* Names a communicator "cb-harness", so that profilers can tell its traffic from the benchmark's. */
void cb_channel_claim(MPI_Comm comm);

/* Sets a channel up, without sending anything. The caller must be among members[], whose first is the root.
 * NULL stands for the ranks 0 to count-1. node_of[] gives every rank's node, or is NULL while that is
 * unknown. */
void cb_channel_init(struct cb_channel *channel, MPI_Comm comm, const int *members, int count,
                     const int *node_of);

static inline bool cb_channel_is_root(const struct cb_channel *channel)
{
    return channel->parent < 0;
}

void cb_channel_send(const struct cb_channel *channel, int to, const void *data, size_t bytes);
void cb_channel_recv(const struct cb_channel *channel, int from, void *data, size_t bytes);

/* Receives like cb_channel_recv(), but sleeps most of the time, so that the rank disturbs no measurement. */
void cb_channel_recv_asleep(const struct cb_channel *channel, int from, void *data, size_t bytes);

/* Whether a message from any rank is waiting. cb finds the sender first and then receives from that rank,
 * because a receive from MPI_ANY_SOURCE can hang in MPICH 5.0 over UCX. */
bool cb_channel_has_message(const struct cb_channel *channel, MPI_Status *status);

/* Waits for a request of the caller's own, and yields the CPU if that takes long. */
void cb_channel_wait(MPI_Request *request);

/* From now on, every wait of this rank on any channel calls `watch` between its polls, until that is set to
 * NULL. cb_check uses this to notice a dead node, since MPI has no time-outs. The watcher may leave the wait
 * by longjmp(). The request is NULL if none is under way. */
typedef void cb_wait_watcher(void *context, double waited_s, MPI_Request *request);
void cb_channel_watch_waits(cb_wait_watcher *watch, void *context);

/* For a watcher that leaves a wait: gives up the request. The buffer of any request but the channel's own
 * receive must stay valid. */
void cb_channel_abandon(MPI_Request *request);

/* Calls the watcher, if there is one, for a long wait that is not for MPI. */
void cb_channel_call_watcher(void);

/* From now on, every wait of this rank on any channel calls `work` between its polls, until that is set to
 * NULL. That keeps a raw layer going; see common/layers/pairing.h. */
void cb_channel_keep_going(void (*work)(void *context), void *context);

/* MPI_Barrier, in its non-blocking form if there is such work. */
void cb_channel_mpi_barrier(MPI_Comm comm);

/* Lets the library work on unfinished sends. */
void cb_channel_progress(const struct cb_channel *channel);

/* The functions below are called by all members. */

/* Copies the root's data to everyone. */
void cb_channel_broadcast(const struct cb_channel *channel, void *data, size_t bytes);

/* Reduces values[] to the root: the first `maxima` values by their maximum, and the next `sums` by their sum.
 * The values of the other ranks are overwritten with partial results. */
void cb_channel_reduce(const struct cb_channel *channel, int64_t *values, int maxima, int sums);

/* Returns the maximum of the values on every member. No member returns before all have called it. */
int64_t cb_channel_max(const struct cb_channel *channel, int64_t value);

/* A dissemination barrier. */
void cb_channel_barrier(const struct cb_channel *channel);

/* Calls `visit` at the root for each member's item, in the order of members[]. A member without one passes
 * NULL. Items travel up a tree in batches, so no rank holds many or talks to more than O(log n) others. */
typedef void cb_item_visitor(const void *item, void *context);
void cb_channel_gather(const struct cb_channel *channel, const void *item, size_t bytes,
                       cb_item_visitor *visit, void *context);

/* Gathers items whose sizes differ. `visit` must be able to tell an item's size from its content. No item is
 * sent until all members have made this call. */
void cb_channel_gather_uneven(const struct cb_channel *channel, const void *item, size_t bytes,
                              cb_item_visitor *visit, void *context);

/* Gives everyone the error of the lowest rank that has one. Returns true if no rank has. */
bool cb_channel_agree(const struct cb_channel *channel, struct cb_error *error);

#endif

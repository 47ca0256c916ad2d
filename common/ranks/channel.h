/* The harness's own messages among a set of ranks.
 *
 * They travel point to point, on a communicator named "cb-harness", along a tree that crosses between nodes
 * as seldom as it can. So no tuning of the library's collectives changes how cb measures them. */
#ifndef CB_RANKS_CHANNEL_H
#define CB_RANKS_CHANNEL_H

#include "common/base/error.h"

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

enum { CB_CHANNEL_DEPTH = 32, CB_CHANNEL_TAG = 7, CB_FIRST_FREE_TAG = 9 };

/* All ranks are those of MPI_COMM_WORLD. */
struct cb_channel {
    MPI_Comm comm;
    int tag; /* a copy with another keeps its messages apart */
    int rank, root, count;
    int parent; /* -1 at the root */
    bool parent_is_local;
    int children[2 * CB_CHANNEL_DEPTH]; /* those on other nodes, then the local ones; largest subtree first */
    int child_count, remote_child_count;
    /* A second tree, in which each subtree is a run of members[]. */
    int gather_parent, gather_children[CB_CHANNEL_DEPTH], gather_child_count;
    int barrier_to[CB_CHANNEL_DEPTH], barrier_from[CB_CHANNEL_DEPTH], barrier_steps;
    bool yields; /* a long wait gives the core away, in case the awaited rank needs it */
};

/* Marks a communicator as the harness's, so that profilers can tell its traffic from the benchmark's. */
void cb_channel_claim(MPI_Comm comm);

/* Makes no MPI traffic. The caller is one of members[], whose first is the root; NULL means 0..count-1.
 * node_of[] gives every rank's node, or is NULL while that is unknown. */
void cb_channel_init(struct cb_channel *channel, MPI_Comm comm, const int *members, int count,
                     const int *node_of);

static inline bool cb_channel_is_root(const struct cb_channel *channel)
{
    return channel->parent < 0;
}

void cb_channel_send(const struct cb_channel *channel, int to, const void *data, size_t bytes);
void cb_channel_recv(const struct cb_channel *channel, int from, void *data, size_t bytes);

/* Receives like cb_channel_recv, asleep most of the time: for a rank that must not disturb a measurement. */
void cb_channel_recv_asleep(const struct cb_channel *channel, int from, void *data, size_t bytes);

/* Waits for a request of the caller's own, and yields if that takes long. */
void cb_channel_wait(MPI_Request *request);

/* Lets the library work on unfinished sends. */
void cb_channel_progress(const struct cb_channel *channel);

/* The rest are called by all members. */

/* Copies the root's data to everyone. */
void cb_channel_broadcast(const struct cb_channel *channel, void *data, size_t bytes);

/* Leaves at the root the maxima of the first `maxima` values and the sums of the `sums` that follow.
 * The other ranks' values are overwritten too. */
void cb_channel_reduce(const struct cb_channel *channel, int64_t *values, int maxima, int sums);

/* The maximum, on every rank. */
int64_t cb_channel_max(const struct cb_channel *channel, int64_t value);

/* A dissemination barrier. */
void cb_channel_barrier(const struct cb_channel *channel);

/* Hands the root each member's item, in the order of members[]. A member without one passes NULL. Items
 * travel up a tree in batches, so no rank holds many or talks to more than O(log n) others. */
typedef void cb_item_visitor(const void *item, void *context);
void cb_channel_gather(const struct cb_channel *channel, const void *item, size_t bytes,
                       cb_item_visitor *visit, void *context);

/* The same for items that tell their own size. None travels until all members have come. */
void cb_channel_gather_uneven(const struct cb_channel *channel, const void *item, size_t bytes,
                              cb_item_visitor *visit, void *context);

/* Gives everyone the error of the lowest rank that has one. True if none has. */
bool cb_channel_agree(const struct cb_channel *channel, struct cb_error *error);

#endif

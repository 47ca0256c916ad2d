/* The harness's own messages among a set of ranks.
 *
 * They travel point to point, on a communicator named "cb-harness", along a tree that crosses between nodes
 * as seldom as it can. So no tuning of the library's collectives changes how cb measures them. */
#ifndef CB_TRANSPORT_LINK_H
#define CB_TRANSPORT_LINK_H

#include "common/base/error.h"

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

enum { CB_LINK_DEPTH = 32 };

/* All ranks are those of MPI_COMM_WORLD. */
struct cb_link {
    MPI_Comm comm;
    int rank, root;
    int parent; /* -1 at the root */
    bool parent_is_local;
    int children[2 * CB_LINK_DEPTH]; /* those on other nodes, then the local ones; largest subtree first */
    int child_count, remote_child_count;
    int barrier_to[CB_LINK_DEPTH], barrier_from[CB_LINK_DEPTH], barrier_steps;
    bool yields; /* a long wait gives the core away, in case the awaited rank needs it */
};

/* Marks a communicator as the harness's, so that profilers can tell its traffic from the benchmark's. */
void cb_link_claim(MPI_Comm comm);

/* Makes no MPI traffic. The caller is one of members[], whose first is the root; NULL means 0..count-1.
 * node_of[] gives every rank's node, or is NULL while that is unknown. */
void cb_link_init(struct cb_link *link, MPI_Comm comm, const int *members, int count, const int *node_of);

static inline bool cb_link_is_root(const struct cb_link *link)
{
    return link->parent < 0;
}

void cb_link_send(const struct cb_link *link, int to, const void *data, size_t bytes);
void cb_link_recv(const struct cb_link *link, int from, void *data, size_t bytes);

/* Receives like cb_link_recv, asleep most of the time: for a rank that must not disturb a measurement. */
void cb_link_doze(const struct cb_link *link, int from, void *data, size_t bytes);

/* Sends one number and receives one; either may be NULL. It uses other MPI calls than a start's agreement
 * does: if those are slow on one rank, which the agreement allows for, they must not tilt the clock's offset
 * unseen. */
void cb_link_swap(const struct cb_link *link, int peer, const int64_t *sent, int64_t *received);

/* Lets the library work on unfinished sends. */
void cb_link_progress(const struct cb_link *link);

/* The rest are called by all members. */

/* Copies the root's data to everyone. */
void cb_link_share(const struct cb_link *link, void *data, size_t bytes);

/* Leaves at the root the maxima of the first `maxima` values and the sums of the `sums` that follow.
 * The other ranks' values are overwritten too. */
void cb_link_reduce(const struct cb_link *link, int64_t *values, int maxima, int sums);

/* The maximum, on every rank. */
int64_t cb_link_max(const struct cb_link *link, int64_t value);

/* A dissemination barrier. */
void cb_link_barrier(const struct cb_link *link);

/* Brings the data of rank `from` into the root's `into`. Ranks send only when asked, so the root is never
 * flooded. Only those two ranks need call it. */
void cb_link_fetch(const struct cb_link *link, int from, const void *data, void *into, size_t bytes);

/* Gives everyone the error of the lowest rank that has one. True if none has. */
bool cb_link_agree(const struct cb_link *link, struct cb_error *error);

#endif

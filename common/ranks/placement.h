/* Where the ranks run. */
#ifndef CB_RANKS_PLACEMENT_H
#define CB_RANKS_PLACEMENT_H

#include "common/ranks/channel.h"
#include "common/ranks/hosts.h"

/* The room for a list of CPUs, such as "0-3,8". A longer list is cut, and ends in "...". */
enum { CB_MAX_BINDING = 96 };

struct cb_placement {
    int rank;            /* of this process */
    int ranks, nodes;    /* how many the job has */
    int *node_of;        /* by rank; nodes are numbered in the order of their first ranks */
    MPI_Comm node_comm;  /* the ranks that can share memory with this rank, according to MPI */
    bool core_shared;    /* somewhere in the job, ranks are bound to fewer cores than there are ranks */
    int core_sharers[2]; /* two such ranks */

    /* These are on rank 0 only. The last two are NULL unless bindings were asked for. */
    char (*hosts)[CB_MAX_HOST];       /* by node: its name, as from cb_own_node_name */
    char (*host_names)[CB_MAX_HOST];  /* by node: its host name, which differs on some Slurm clusters */
    char (*bindings)[CB_MAX_BINDING]; /* by rank: the CPUs that it may use */
    struct cb_topology {
        char cores[CB_MAX_BINDING], caches[CB_MAX_BINDING], sockets[16];
    } * topologies; /* by rank: the cores, last-level caches and sockets of those CPUs */
};

/* Called by all ranks, with a channel over all of them. */
void cb_placement_find(struct cb_placement *placement, const struct cb_channel *world, bool with_bindings);
void cb_placement_free(struct cb_placement *placement);

/* Called by all ranks of the node. Returns an array of each one's `bytes` at `own`, which the caller frees.
 * `count` becomes its length. */
void *cb_node_allgather(const struct cb_placement *placement, const void *own, int bytes, int *count);

/* Gets the name of the caller's host, without sending anything. */
void cb_own_host(char host[CB_MAX_HOST]);

/* The name by which users know the caller's node: Slurm's name if Slurm started the job there, and otherwise
 * the host name. Sends nothing. */
void cb_own_node_name(char name[CB_MAX_HOST]);

/* On rank 0 only. */
static inline const char *cb_host_of(const struct cb_placement *placement, int rank)
{
    return placement->hosts[placement->node_of[rank]];
}

#endif

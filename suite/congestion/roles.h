/* Which nodes are victims, and which run each congestor. It makes no MPI call.
 *
 * The nodes are shuffled, so that every role is scattered over the fabric, as jobs are on a busy machine.
 * Within a role, rank k of every node forms a group with rank k of the other nodes. So each message leaves
 * its node, and a node has as many groups as ranks. */
#ifndef CB_CONGESTION_ROLES_H
#define CB_CONGESTION_ROLES_H

#include "common/ranks/membership.h"
#include "suite/congestion/options.h"

/* The other roles are the values of enum cb_congestor. */
enum { CB_VICTIM = CB_CONGESTORS, CB_ROLES };

/* A role needs two nodes, and a run with congestors two roles. */
enum { CB_MIN_ROLE_NODES = 2, CB_MIN_CONGESTION_NODES = 2 * CB_MIN_ROLE_NODES };

struct cb_roles {
    int ranks_per_node;
    int *nodes; /* the nodes of one role after another */
    struct cb_role {
        int *nodes, count; /* a congestor's first node is its hub. It has no nodes if it does not run */
    } of[CB_ROLES];
    int own;       /* the role of this rank's node */
    int *rank_of;  /* rank k of node n is rank_of[n * ranks_per_node + k] */
    int own_group; /* this rank's k */
};

/* Every rank comes to the same result by itself. The nodes must have equally many ranks. Without `loaded`,
 * all nodes are victims. Free the roles even if this fails. */
bool cb_roles_choose(struct cb_roles *roles, const struct cb_placement *placement,
                     const struct cb_congestion_settings *own, bool loaded, struct cb_error *error);
void cb_roles_free(struct cb_roles *roles);

/* The rank at a position in one of a role's groups. */
static inline int cb_role_rank(const struct cb_roles *roles, int role, int group, int position)
{
    return roles->rank_of[roles->of[role].nodes[position] * roles->ranks_per_node + group];
}

/* This rank's team, with its members[]. All groups of victims are one team, so that they measure the same
 * test at the same time. Each group of a congestor is a team of its own, so that the groups do not all pause
 * at once between their steps. */
struct cb_membership cb_roles_own_team(const struct cb_roles *roles);

#endif

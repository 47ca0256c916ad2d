/* Which ranks measure, in which groups and with which partners. Makes no MPI call. */
#ifndef CB_RANKS_MEMBERSHIP_H
#define CB_RANKS_MEMBERSHIP_H

#include "common/ranks/placement.h"
#include "common/settings.h"

/* members[] holds one group after another, and rank 0 comes first. In a paired membership, position i of a
 * group's first half works with position i of its second half. */
struct cb_membership {
    bool paired;
    bool by_node; /* all ranks, node by node */
    int group_size, groups;
    int *members;
};

static inline int cb_membership_size(const struct cb_membership *membership)
{
    return membership->group_size * membership->groups;
}

/* Whether both get the same members. */
static inline bool cb_memberships_alike(const struct cb_membership *one, const struct cb_membership *other)
{
    return one->paired == other->paired && one->by_node == other->by_node &&
           one->group_size == other->group_size && one->groups == other->groups;
}

/* Fills in members[], given the other fields. Fails if --pairs cannot be met; the membership must be freed
 * anyway. */
bool cb_membership_choose(struct cb_membership *membership, const struct cb_placement *placement,
                          const struct cb_rank_settings *settings, struct cb_error *error);
void cb_membership_free(struct cb_membership *membership);

/* The index of a rank in members[], or -1. */
int cb_membership_position(const struct cb_membership *membership, int rank);

/* How the pairs, or for a collective the groups, lie on the nodes. */
struct cb_reach {
    int within, across; /* how many stay inside one node, and how many do not */
    int within_example[2], across_example[2];
};

/* Adds the membership's to the counts in `reach`. */
void cb_membership_reach(const struct cb_membership *membership, const int *node_of, struct cb_reach *reach);

#endif

/* Which ranks measure, in which groups and with which partners. It makes no MPI call. */
#ifndef CB_RANKS_MEMBERSHIP_H
#define CB_RANKS_MEMBERSHIP_H

#include "common/ranks/placement.h"
#include "common/settings.h"

/* The ranks that measure one table. They form groups of equal size, which run the operation at the same time.
 * For example, a paired group with the members 0, 1, 4 and 5 has the pairs 0-4 and 1-5. */
struct cb_membership {
    bool paired;    /* each rank of a group's first half works with the matching rank of its second half */
    bool by_node;   /* all ranks are members, sorted by their node */
    int group_size; /* in ranks */
    int groups;
    int *members; /* the ranks of one group after another. Rank 0 is the first */
};

static inline int cb_membership_size(const struct cb_membership *membership)
{
    return membership->group_size * membership->groups;
}

/* Whether cb_membership_choose() gives both the same members. */
static inline bool cb_memberships_alike(const struct cb_membership *one, const struct cb_membership *other)
{
    return one->paired == other->paired && one->by_node == other->by_node &&
           one->group_size == other->group_size && one->groups == other->groups;
}

/* Fills in members[], given the other fields. Fails if --pairs cannot be met; the membership must be freed
 * even then. */
bool cb_membership_choose(struct cb_membership *membership, const struct cb_placement *placement,
                          const struct cb_rank_settings *settings, struct cb_error *error);
void cb_membership_free(struct cb_membership *membership);

/* The index of a rank in members[], or -1. */
int cb_membership_position(const struct cb_membership *membership, int rank);

/* How many pairs, or for a collective how many groups, stay on one node. */
struct cb_locality {
    int within;            /* those that stay on one node */
    int across;            /* those that span nodes */
    int within_example[2]; /* for messages: two ranks of the first that stays on one node */
    int across_example[2]; /* two ranks on different nodes, of the first that spans nodes */
};

/* Adds the membership's pairs or groups to the counts in `locality`. */
void cb_membership_locality(const struct cb_membership *membership, const int *node_of,
                            struct cb_locality *locality);

#endif

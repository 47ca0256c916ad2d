/* Which ranks measure, in which groups and with which partners. Makes no MPI call. */
#ifndef CB_TRANSPORT_LINEUP_H
#define CB_TRANSPORT_LINEUP_H

#include "common/settings.h"
#include "common/transport/placement.h"

/* members[] holds one group after another, and rank 0 comes first. In a paired lineup, position i of a
 * group's first half works with position i of its second half. */
struct cb_lineup {
    bool paired;
    bool by_node; /* all ranks, node by node */
    int group_size, groups;
    int *members;
};

static inline int cb_lineup_size(const struct cb_lineup *lineup)
{
    return lineup->group_size * lineup->groups;
}

/* Whether both get the same members. */
static inline bool cb_lineups_alike(const struct cb_lineup *one, const struct cb_lineup *other)
{
    return one->paired == other->paired && one->by_node == other->by_node &&
           one->group_size == other->group_size && one->groups == other->groups;
}

/* Fills in members[], given the other fields. Fails if --pairs cannot be met; the lineup must be freed
 * anyway. */
bool cb_lineup_choose(struct cb_lineup *lineup, const struct cb_placement *placement,
                      const struct cb_settings *settings, struct cb_error *error);
void cb_lineup_free(struct cb_lineup *lineup);

/* The index of a rank in members[], or -1. */
int cb_lineup_position(const struct cb_lineup *lineup, int rank);

/* How the pairs, or for a collective the groups, lie on the nodes. */
struct cb_reach {
    int within, across; /* how many stay inside one node, and how many do not */
    int within_example[2], across_example[2];
};

/* Adds the lineup's to the counts in `reach`. */
void cb_lineup_reach(const struct cb_lineup *lineup, const int *node_of, struct cb_reach *reach);

#endif

#include "suite/congestion/roles.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

#include <math.h>

static void list_ranks(struct cb_roles *roles, const struct cb_placement *placement)
{
    int *listed = cb_alloc(placement->nodes, sizeof *listed);
    for (int rank = 0; rank < placement->ranks; rank++) {
        int node = placement->node_of[rank];
        if (rank == placement->rank)
            roles->own_group = listed[node];
        roles->rank_of[node * roles->ranks_per_node + listed[node]++] = rank;
    }
    free(listed);
}

static bool count_nodes(struct cb_roles *roles, int nodes, const struct cb_congestion_settings *own,
                        struct cb_error *error)
{
    int victims = (int)cb_max(llround(ceil(nodes * own->victims_pct / 100)), CB_MIN_ROLE_NODES);
    int others = nodes - victims, room = others / CB_MIN_ROLE_NODES, count = 0, chosen[CB_CONGESTORS];
    for (int i = 0; i < CB_CONGESTORS; i++)
        if (own->congestors ? own->congestors & 1U << i : i < cb_max(room, 1))
            chosen[count++] = i;
    if (count > room)
        return cb_fail(error,
                       "%d of the %d nodes are victims, which leaves %d for %d congestor(s), but each needs "
                       "%d. Use more nodes, a lower --victims, or fewer --congestors",
                       victims, nodes, others, count, CB_MIN_ROLE_NODES);
    roles->of[CB_VICTIM].count = victims;
    for (int i = 0; i < count; i++)
        roles->of[chosen[i]].count = others / count + (i < others % count);
    return true;
}

bool cb_roles_choose(struct cb_roles *roles, const struct cb_placement *placement,
                     const struct cb_congestion_settings *own, bool loaded, struct cb_error *error)
{
    *roles = (struct cb_roles){.ranks_per_node = placement->ranks / placement->nodes,
                               .nodes = cb_alloc(placement->nodes, sizeof(int)),
                               .rank_of = cb_alloc(placement->ranks, sizeof(int)),
                               .of[CB_VICTIM].count = placement->nodes};
    list_ranks(roles, placement);
    if (loaded && !count_nodes(roles, placement->nodes, own, error))
        return false;
    cb_shuffle(roles->nodes, placement->nodes, (uint64_t)own->seed);
    for (int node = 0; node < placement->nodes && !loaded; node++)
        roles->nodes[node] = node;

    /* The victims come last, so they are the same whichever congestors run. */
    int *next = roles->nodes;
    for (int role = 0; role < CB_ROLES; role++) {
        roles->of[role].nodes = next;
        for (int i = 0; i < roles->of[role].count; i++)
            if (*next++ == placement->node_of[placement->rank])
                roles->own = role;
    }
    return true;
}

void cb_roles_free(struct cb_roles *roles)
{
    free(roles->nodes);
    free(roles->rank_of);
}

struct cb_membership cb_roles_own_team(const struct cb_roles *roles)
{
    bool is_victim = roles->own == CB_VICTIM;
    struct cb_membership team = {.group_size = roles->of[roles->own].count,
                                 .groups = is_victim ? roles->ranks_per_node : 1};
    team.members = cb_alloc(cb_membership_size(&team), sizeof *team.members);
    for (int i = 0; i < cb_membership_size(&team); i++)
        team.members[i] = cb_role_rank(roles, roles->own, is_victim ? i / team.group_size : roles->own_group,
                                       i % team.group_size);
    return team;
}

#include "common/ranks/membership.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

struct pair {
    int leader, follower;
};

/* Applies IMB's -map, which transposes the first rows x columns ranks. With 3x2, the order is 0, 3, 1, 4, 2,
 * 5. */
static int rank_at(int position, const struct cb_rank_settings *settings)
{
    if (position >= settings->map_rows * settings->map_columns)
        return position;
    return (int)(position % settings->map_columns * settings->map_rows + position / settings->map_columns);
}

/* Lists the ranks node by node. If one node holds more than half of the ranks, it comes first, and its number
 * of ranks is returned. Otherwise the result is 0. */
static int sort_by_node(const struct cb_placement *placement, int *sorted)
{
    /* A counting sort: next[] holds each node's number of ranks, and then where its next rank goes. */
    int *next = cb_alloc(placement->nodes, sizeof *next), majority_node = -1;
    for (int rank = 0; rank < placement->ranks; rank++)
        if (++next[placement->node_of[rank]] > placement->ranks / 2)
            majority_node = placement->node_of[rank];
    int majority_size = majority_node >= 0 ? next[majority_node] : 0, used = majority_size;
    for (int node = 0; node < placement->nodes; node++) {
        int size = next[node];
        next[node] = node == majority_node ? 0 : used;
        used += node == majority_node ? 0 : size;
    }
    for (int rank = 0; rank < placement->ranks; rank++)
        sorted[next[placement->node_of[rank]]++] = rank;
    free(next);
    return majority_size;
}

/* Makes as many pairs of the wanted kind as there can be, and returns how many. */
static int match(const struct cb_placement *placement, enum cb_pairs kind, struct pair *pairs)
{
    int *sorted = cb_alloc(placement->ranks, sizeof *sorted), count = 0;
    int majority_size = sort_by_node(placement, sorted);
    if (kind == CB_PAIRS_INTER_NODE) {
        /* No node has more ranks than this, so two ranks this far apart in sorted[] are on different
         * nodes. */
        int distance = (int)cb_max(majority_size, (placement->ranks + 1) / 2);
        for (; count + distance < placement->ranks; count++)
            pairs[count] = (struct pair){sorted[count], sorted[count + distance]};
    } else {
        for (int first = 0, end = 0; first < placement->ranks; first = end) {
            while (end < placement->ranks &&
                   placement->node_of[sorted[end]] == placement->node_of[sorted[first]])
                end++;
            int half = (end - first) / 2;
            for (int i = first; i < first + half; i++)
                pairs[count++] = (struct pair){sorted[i], sorted[i + half]};
        }
    }
    free(sorted);
    return count;
}

/* Makes rank 0 the leader of the first pair. Returns false if it is in no pair. */
static bool put_rank_zero_first(struct pair *pairs, int count)
{
    for (int i = 0; i < count; i++) {
        if (pairs[i].leader == 0 || pairs[i].follower == 0) {
            int partner = pairs[i].leader + pairs[i].follower;
            pairs[i] = pairs[0];
            pairs[0] = (struct pair){0, partner};
            return true;
        }
    }
    return false;
}

static bool choose_by_node(struct cb_membership *membership, const struct cb_placement *placement,
                           enum cb_pairs kind, struct cb_error *error)
{
    struct pair *pairs = cb_alloc(placement->ranks / 2, sizeof *pairs);
    int possible = match(placement, kind, pairs), half = membership->group_size / 2,
        needed = half * membership->groups;
    bool ok =
        possible >= needed ||
        cb_fail(
            error,
            "--pairs=%s: this run needs %d pair(s), but %d ranks on %d node(s) make only %d of that kind. "
            "Change the launcher's nodes or tasks per node",
            cb_pairs_names[kind], needed, placement->ranks, placement->nodes, possible);
    ok = ok && (put_rank_zero_first(pairs, possible) ||
                cb_fail(error,
                        "--pairs=%s: rank 0 must be in a pair, but it is alone on its node. Run at least two "
                        "tasks on the first node",
                        cb_pairs_names[kind]));
    for (int i = 0; ok && i < needed; i++) {
        int position = i / half * membership->group_size + i % half;
        membership->members[position] = pairs[i].leader;
        membership->members[position + half] = pairs[i].follower;
    }
    free(pairs);
    return ok;
}

bool cb_membership_choose(struct cb_membership *membership, const struct cb_placement *placement,
                          const struct cb_rank_settings *settings, struct cb_error *error)
{
    membership->members = cb_alloc(cb_membership_size(membership), sizeof *membership->members);
    if (membership->paired && settings->pairs != CB_PAIRS_BY_RANK)
        return choose_by_node(membership, placement, settings->pairs, error);

    if (membership->by_node) {
        sort_by_node(placement, membership->members);
        return true;
    }

    for (int i = 0; i < cb_membership_size(membership); i++) {
        /* When only some of the pairs measure, they keep the partners that they have when all do. With 8
         * ranks, one pair is 0-4 and not 0-1. Otherwise asking for fewer pairs could also change the path. */
        bool follows = settings->pair_count != CB_UNSET && i >= settings->pair_count;
        membership->members[i] =
            rank_at(follows ? i - (int)settings->pair_count + placement->ranks / 2 : i, settings);
    }
    return true;
}

void cb_membership_free(struct cb_membership *membership)
{
    free(membership->members);
    membership->members = NULL;
}

int cb_membership_position(const struct cb_membership *membership, int rank)
{
    for (int i = 0; i < cb_membership_size(membership); i++)
        if (membership->members[i] == rank)
            return i;
    return -1;
}

static void count_pair(struct cb_locality *locality, const int *node_of, int a, int b)
{
    bool within = node_of[a] == node_of[b];
    int *example = within ? locality->within_example : locality->across_example;
    if ((within ? locality->within++ : locality->across++) == 0) {
        example[0] = a;
        example[1] = b;
    }
}

void cb_membership_locality(const struct cb_membership *membership, const int *node_of,
                            struct cb_locality *locality)
{
    int size = membership->group_size;
    for (const int *group = membership->members; group < membership->members + cb_membership_size(membership);
         group += size) {
        if (membership->paired) {
            for (int i = 0; i < size / 2; i++)
                count_pair(locality, node_of, group[i], group[i + size / 2]);
            continue;
        }
        /* Pair the group's first rank with the first one on another node, if there is any. */
        int other = size - 1;
        for (int i = size - 1; i > 0; i--)
            if (node_of[group[i]] != node_of[group[0]])
                other = i;
        count_pair(locality, node_of, group[0], group[other]);
    }
}

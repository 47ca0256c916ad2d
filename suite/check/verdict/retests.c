#include "suite/check/verdict/retests.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/groups.h"

#include <limits.h>

/* A search for a free unit in a round that is filling up gives up after this many, which keeps its time
 * linear. */
enum { MAX_TRIES = 64 };

/* With more candidates than this, a random choice alone seldom repeats a link. */
enum { PARTNERS_TO_CHOOSE_FROM = 8 };

static int first_node(const struct cb_judging *judging, int level, int unit)
{
    return level == CB_NODES
               ? unit
               : judging->switches->level[level].nodes[judging->switches->level[level].first[unit]];
}

static void list_healthy(struct cb_pool *pool, const struct cb_judging *judging, int height,
                         const bool *healthy)
{
    int level = pool->level + 1 + height;
    const struct cb_level *above =
        level < judging->switches->levels ? &judging->switches->level[level] : NULL;
    int groups = above ? above->count : 1, *key = cb_alloc(pool->units, sizeof *key);
    struct cb_pool_height *at = &pool->at[height];
    at->group_of = cb_alloc(pool->units, sizeof *at->group_of);
    for (int unit = 0; unit < pool->units; unit++) {
        at->group_of[unit] = above ? above->of[first_node(judging, pool->level, unit)] : 0;
        key[unit] = healthy[unit] ? at->group_of[unit] : groups;
    }
    cb_group(key, pool->units, groups + 1, &at->first, &at->healthy);
    for (int group = 0; group < groups; group++)
        for (int i = at->first[group] + 1; i < at->first[group + 1]; i++)
            at->has_pair |= cb_pool_height(pool, at->healthy[i - 1], at->healthy[i]) == height;
    free(key);
}

struct cb_pool cb_pool_new(const struct cb_judging *judging, int level, const bool *healthy)
{
    const struct cb_switches *switches = judging->switches;
    struct cb_pool pool = {level, level == CB_NODES ? judging->nodes : switches->level[level].count,
                           switches->levels - level, .min_count = INT_MAX};
    pool.count_of = cb_alloc(pool.units, sizeof *pool.count_of);
    for (int node = 0; node < judging->nodes; node++)
        pool.count_of[level == CB_NODES ? node : switches->level[level].of[node]] +=
            cb_is_usable(judging, node, switches->levels);
    bool *chosen = cb_alloc(pool.units, sizeof *chosen);
    for (int unit = 0; unit < pool.units; unit++) {
        chosen[unit] = pool.count_of[unit] > 0 && (!healthy || healthy[unit]);
        if (chosen[unit])
            pool.min_count = (int)cb_min(pool.min_count, pool.count_of[unit]);
    }
    for (int height = 0; height < pool.heights; height++)
        list_healthy(&pool, judging, height, chosen);
    free(chosen);
    return pool;
}

void cb_pool_free(struct cb_pool *pool)
{
    for (int height = 0; height < pool->heights; height++) {
        free(pool->at[height].group_of);
        free(pool->at[height].first);
        free(pool->at[height].healthy);
    }
    free(pool->count_of);
}

int cb_pool_height(const struct cb_pool *pool, int one, int other)
{
    int height = 0;
    while (pool->at[height].group_of[one] != pool->at[height].group_of[other])
        height++;
    return height;
}

int cb_pool_nearest_height(const struct cb_pool *pool, int wanted)
{
    int nearest = -1;
    for (int height = 0; height < pool->heights; height++)
        if (pool->at[height].has_pair && (nearest < 0 || abs(height - wanted) < abs(nearest - wanted)))
            nearest = height;
    return nearest;
}

struct cb_round cb_round_new(struct cb_judging *judging, const struct cb_pool *pool, int nodes_per_crossing)
{
    struct cb_round round = {judging,
                             pool,
                             judging->rail,
                             nodes_per_crossing,
                             .tests = cb_alloc(pool->units / 2, sizeof *round.tests),
                             .busy = cb_alloc(pool->units, sizeof *round.busy)};
    for (int level = 0; level < judging->switches->levels; level++)
        round.crossings[level] = cb_alloc(judging->switches->level[level].count, sizeof(int));
    return round;
}

void cb_round_free(struct cb_round *round)
{
    for (int level = 0; level < CB_MAX_LEVELS; level++)
        free(round->crossings[level]);
    free(round->tests);
    free(round->busy);
}

/* Without known switches any pair may cross one uplink, so only a part of the nodes work at once. Two pairs
 * always may, so that a suspect and its control can run side by side. */
static bool is_full(const struct cb_round *round)
{
    return round->judging->switches->levels == 0 &&
           round->count >=
               cb_max(round->pool->units / (round->nodes_per_crossing == CB_SCREEN_SPACING ? 8 : 16), 2);
}

static bool is_free(const struct cb_round *round, int unit)
{
    return !round->busy[unit] && (round->pool->level != CB_NODES || !round->judging->tester->lost[unit]);
}

static int pairs_between(const struct cb_pool *pool, int one, int other, int wanted)
{
    return (int)cb_min(wanted,
                       pool->level == CB_NODES ? 1 : cb_min(pool->count_of[one], pool->count_of[other]));
}

/* A test of height h crosses the uplinks of h switches at each end. Returns the count of crossings of one of
 * those, and sets `room` to how many that uplink allows. */
static int *crossings_at(const struct cb_round *round, int unit, int step, int *room)
{
    int level = round->pool->level + 1 + step, index = round->pool->at[step].group_of[unit];
    *room = cb_switch_size(&round->judging->switches->level[level], index) / round->nodes_per_crossing;
    return &round->crossings[level][index];
}

static bool has_room(const struct cb_round *round, int one, int other, int pairs)
{
    bool fits = one != other && is_free(round, one) && is_free(round, other) && !is_full(round);
    for (int i = 0, room; fits && i < 2 * cb_pool_height(round->pool, one, other); i++) {
        int crossings = *crossings_at(round, i % 2 ? one : other, i / 2, &room);
        fits = crossings == 0 || crossings + pairs_between(round->pool, one, other, pairs) <= room;
    }
    return fits;
}

int cb_round_add(struct cb_round *round, int one, int other, int pairs)
{
    if (!has_room(round, one, other, pairs))
        return -1;
    pairs = pairs_between(round->pool, one, other, pairs);
    for (int i = 0, room; i < 2 * cb_pool_height(round->pool, one, other); i++)
        *crossings_at(round, i % 2 ? one : other, i / 2, &room) += pairs;
    round->busy[one] = round->busy[other] = true;
    round->tests[round->count] = (struct cb_test){{one, other}, .pairs = pairs};
    return round->count++;
}

static int draw(struct cb_judging *judging, int below)
{
    return (int)(cb_mix(++judging->draws) % (uint64_t)below);
}

static int tests_so_far(const struct cb_round *round, int one, int other)
{
    const struct cb_matrix *matrix = round->pool->level == CB_NODES ? round->judging->matrix : NULL;
    const struct cb_cell *cell = matrix ? cb_cell_of(matrix, cb_pair_of(one, other)) : NULL;
    return cell ? cell->tests : 0;
}

/* One bad link must not spoil all the retests of a part. So the search for a partner begins at a random
 * place, and of the first few that fit it takes the one whose link has been tested least. */
static int add_at_height(struct cb_round *round, int unit, int height, int pairs)
{
    const struct cb_pool_height *at = &round->pool->at[height];
    int first = at->first[at->group_of[unit]], count = at->first[at->group_of[unit] + 1] - first;
    int start = count ? draw(round->judging, count) : 0, chosen = -1, fitting = 0;
    for (int i = 0; fitting < PARTNERS_TO_CHOOSE_FROM && i < count && (i < MAX_TRIES || round->count == 0);
         i++) {
        int partner = at->healthy[first + (start + i) % count];
        if (cb_pool_height(round->pool, unit, partner) != height || !has_room(round, unit, partner, pairs))
            continue;
        if (fitting++ == 0 || tests_so_far(round, unit, partner) < tests_so_far(round, unit, chosen))
            chosen = partner;
    }
    return chosen < 0 ? -1 : cb_round_add(round, unit, chosen, pairs);
}

/* Pairs a node with another of its leaf, healthy or not. Returns false if there is no other. */
static bool add_within_leaf(struct cb_round *round, int node, int *added)
{
    const struct cb_level *leaves = &round->judging->switches->level[0];
    int leaf = leaves->of[node], size = cb_switch_size(leaves, leaf), start = draw(round->judging, size);
    bool any = false;
    for (int i = 0; i < size && *added < 0; i++) {
        int partner = leaves->nodes[leaves->first[leaf] + (start + i) % size];
        if (partner != node && round->pool->count_of[partner] > 0) {
            any = true;
            *added = cb_round_add(round, node, partner, 1);
        }
    }
    return any;
}

int cb_round_add_with_partner(struct cb_round *round, int unit, int pairs)
{
    for (int height = 0; height < round->pool->heights && is_free(round, unit) && !is_full(round); height++) {
        const struct cb_pool_height *at = &round->pool->at[height];
        int first = at->first[at->group_of[unit]], count = at->first[at->group_of[unit] + 1] - first;
        if (count > 1 || (count == 1 && at->healthy[first] != unit))
            return add_at_height(round, unit, height, pairs);
        /* A leaf that has only suspects is retested within itself, so that its uplink plays no part. */
        int added = -1;
        if (round->pool->level == CB_NODES && round->pool->heights > 1 && height == 0 && count == 0 &&
            add_within_leaf(round, unit, &added))
            return added;
    }
    return -1;
}

int cb_round_add_healthy(struct cb_round *round, int height, int pairs)
{
    const struct cb_pool_height *all = &round->pool->at[round->pool->heights - 1];
    int count = round->pool->at[height].has_pair && !is_full(round) ? all->first[1] : 0, added = -1;
    int start = count ? draw(round->judging, count) : 0;
    for (int i = 0; added < 0 && i < count && (i < MAX_TRIES || round->count == 0); i++)
        if (is_free(round, all->healthy[(start + i) % count]))
            added = add_at_height(round, all->healthy[(start + i) % count], height, pairs);
    /* A pair that is drawn again must have its directions in the same order, or a fault in one of them would
     * look like noise. */
    if (added >= 0) {
        int *units = round->tests[added].units;
        struct cb_pair ordered = cb_pair_of(units[0], units[1]);
        units[0] = ordered.a;
        units[1] = ordered.b;
    }
    return added;
}

static bool run_pairs(struct cb_round *round, struct cb_outcome *outcomes)
{
    const struct cb_tester *tester = round->judging->tester;
    struct cb_pair *pairs = cb_alloc(round->count, sizeof *pairs);
    for (int i = 0; i < round->count; i++)
        pairs[i] = round->tests[i].pair = cb_pair_of(round->tests[i].units[0], round->tests[i].units[1]);
    bool ok = tester->test_pairs(tester->context, round->rail, pairs, round->count, outcomes);
    for (int i = 0; ok && round->judging->matrix && i < round->count; i++)
        if (!outcomes[i].missing)
            cb_matrix_add(round->judging->matrix, pairs[i], &outcomes[i]);
    free(pairs);
    return ok;
}

/* Lists `count` usable nodes of a switch, from a random place on. Fewer may be left if nodes were lost. */
static int list_nodes(struct cb_judging *judging, int level, int index, int count, int *nodes)
{
    const struct cb_level *switches = &judging->switches->level[level];
    int size = cb_switch_size(switches, index), start = draw(judging, size), listed = 0;
    for (int i = 0; i < size && listed < count; i++) {
        nodes[listed] = switches->nodes[switches->first[index] + (start + i) % size];
        listed += cb_is_usable(judging, nodes[listed], judging->switches->levels);
    }
    return listed;
}

static bool run_groups(struct cb_round *round, struct cb_outcome *outcomes)
{
    struct cb_judging *judging = round->judging;
    struct cb_group_test *groups = cb_alloc(round->count, sizeof *groups);
    int level = round->pool->level, *nodes = cb_alloc(judging->nodes, sizeof *nodes), *from = nodes;
    for (int i = 0; i < round->count; i++) {
        struct cb_test *test = &round->tests[i];
        int *to = from + test->pairs;
        int count = (int)cb_min(list_nodes(judging, level, test->units[0], test->pairs, from),
                                list_nodes(judging, level, test->units[1], test->pairs, to));
        groups[i] = (struct cb_group_test){level, {test->units[0], test->units[1]}, count, from, to};
        test->pair = cb_pair_of(*from, *to);
        test->missing = count < test->pairs;
        from = to + test->pairs;
    }
    bool ok =
        judging->tester->test_groups(judging->tester->context, round->rail, groups, round->count, outcomes);
    free(groups);
    free(nodes);
    return ok;
}

bool cb_round_run(struct cb_round *round)
{
    if (round->count == 0 || round->judging->rounds_left <= 0)
        return false;
    bool of_nodes = round->pool->level == CB_NODES;
    struct cb_outcome *outcomes = cb_alloc(round->count, sizeof *outcomes);
    bool ok = of_nodes ? run_pairs(round, outcomes) : run_groups(round, outcomes);
    round->judging->rounds_left = ok ? round->judging->rounds_left - 1 : 0;
    for (int i = 0; i < round->count; i++) {
        struct cb_test *test = &round->tests[i];
        const struct cb_outcome *outcome = &outcomes[i];
        bool reversed = of_nodes && test->units[0] > test->units[1];
        for (int measure = 0; measure < CB_MEASURES; measure++)
            for (int way = 0; way < 2; way++)
                test->speed[measure][way] = cb_outcome_speed(outcome, measure, way ^ reversed);
        test->missing |= outcome->missing;
        test->lost_pct = (int)cb_max(outcome->lost_pct[0], outcome->lost_pct[1]);
        test->busy_node = outcome->busy_node;
        test->hard_errors = outcome->hard_errors;
    }
    free(outcomes);
    return ok;
}

#include "suite/check/verdict/units.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/stats/median.h"
#include "suite/check/verdict/confirm.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* With three partners, a healthy uplink has a healthy one even if its two neighbours are slow. */
enum { UPLINK_SCREEN_ROUNDS = 3 };

/* Fewer suspects than this are confirmed straight away. */
enum { MANY_SUSPECTS = 4 };

/* A unit's best speed as a sender and as a receiver; 0 for a unit that takes no part. */
struct best {
    double way[2];
};

static double slower_way(const struct best *best)
{
    return fmin(best->way[0], best->way[1]);
}

/* Returns the speed of a healthy unit. The healthy units are the fastest, however few: 13 slow nodes of 16
 * must not set the standard. One fast test gives four fast speeds, so the fourth best is the top. The median
 * of the speeds within twice the tolerance of the top takes the luck out of it. */
static double healthy_speed(const struct cb_judging *judging, const struct best *best, int units,
                            enum cb_measure measure)
{
    double *speeds = cb_alloc(units, sizeof *best), threshold = judging->rules.threshold[measure];
    memcpy(speeds, best, (size_t)units * sizeof *best);
    double top = cb_select(speeds, 2 * units, 2 * units - 4);
    int near = 0;
    for (int i = 0; i < 2 * units; i++)
        if (speeds[i] >= threshold * threshold * top)
            speeds[near++] = speeds[i];
    double speed = fmin(cb_median(speeds, near), top);
    free(speeds);
    return speed;
}

/* The screen suspects a node at half the tolerance already. */
static double screen_threshold(const struct cb_judging *judging, enum cb_measure measure)
{
    return sqrt(judging->rules.threshold[measure]);
}

static double node_speed(const struct cb_judging *judging, int node, enum cb_measure measure)
{
    return cb_node_speed(&judging->matrix->best[node], measure);
}

/* Clears healthy[] for the nodes that fall short of their peers, and returns the peers' speed. */
static double screen_nodes(const struct cb_judging *judging, enum cb_measure measure, bool *healthy)
{
    struct best *best = cb_alloc(judging->nodes, sizeof *best);
    for (int node = 0; node < judging->nodes; node++)
        for (int way = 0; way < 2 && !judging->tester->lost[node]; way++)
            best[node].way[way] = judging->matrix->best[node].speed[measure][way];
    double peers = healthy_speed(judging, best, judging->nodes, measure);
    /* Where all links retransmit now and then, the best nodes only had the luck of a test without errors. */
    if (measure == CB_BY_ERRORS && judging->verdict.usual[0][measure] > 0)
        peers = fmin(peers, judging->verdict.usual[0][measure]);
    for (int node = 0; node < judging->nodes; node++)
        healthy[node] &= slower_way(&best[node]) >= screen_threshold(judging, measure) * peers;
    free(best);
    return peers;
}

static bool *all_true(int count)
{
    return memset(cb_alloc(count, sizeof(bool)), true, (size_t)count);
}

/* A control takes two healthy units. If the screen leaves fewer, all units must serve. */
static struct cb_pool pool_of(const struct cb_judging *judging, int level, const bool *healthy)
{
    struct cb_pool pool = cb_pool_new(judging, level, healthy);
    if (cb_pool_nearest_height(&pool, 0) >= 0)
        return pool;
    cb_pool_free(&pool);
    return cb_pool_new(judging, level, NULL);
}

struct cb_pool cb_screened_nodes(const struct cb_judging *judging)
{
    bool *healthy = all_true(judging->nodes), *fewer = cb_alloc(judging->nodes, sizeof *fewer);
    for (int measure = CB_MEASURES - 1; measure >= 0; measure--) {
        screen_nodes(judging, measure, memcpy(fewer, healthy, (size_t)judging->nodes));
        int left = 0;
        for (int node = 0; node < judging->nodes; node++)
            left += fewer[node] && cb_is_usable(judging, node, 0);
        if (left >= 2)
            memcpy(healthy, fewer, (size_t)judging->nodes);
    }
    struct cb_pool pool = pool_of(judging, CB_NODES, healthy);
    free(fewer);
    free(healthy);
    return pool;
}

/* Its shortfall is under 1 if the node is a suspect. */
static struct cb_suspect node_as_suspect(const struct cb_judging *judging, int node, enum cb_measure measure,
                                         double peers)
{
    const struct cb_rules *rules = &judging->rules;
    struct cb_suspect suspect = {
        {.scope = CB_OF_NODE, .node = node, .measure = measure, .pair = cb_pair_of(node, node == 0)},
        .control_rail = -1,
        .limit = cb_limit_of(rules, measure, judging->matrix->best[node].gbit_per_s),
        .baseline = rules->baseline ? rules->baseline->nodes[node][measure] : 0};
    double required = fmax(suspect.limit, screen_threshold(judging, measure) * fmax(peers, suspect.baseline));
    bool is_judged = cb_is_usable(judging, node, 0) && !(rules->reference && rules->reference[node]);
    suspect.shortfall = is_judged ? node_speed(judging, node, measure) / required : 1;
    return suspect;
}

/* If the sweep was crowded, most nodes are suspects, and there are not enough rounds to confirm them one by
 * one. So the suspects first meet each other with few pairs at work, for as long as that clears some of them.
 */
static void test_suspects_again(struct cb_judging *judging, enum cb_measure measure)
{
    struct cb_pool all = cb_pool_new(judging, CB_NODES, NULL);
    int *suspects = cb_alloc(judging->nodes, sizeof *suspects);
    for (int turn = 0, before = INT_MAX, rounds = judging->rounds_left / 3; turn < rounds; turn++) {
        bool *healthy = all_true(judging->nodes);
        screen_nodes(judging, measure, healthy);
        int count = 0;
        for (int node = 0; node < judging->nodes; node++)
            if (!healthy[node] && cb_is_usable(judging, node, 0))
                suspects[count++] = node;
        free(healthy);
        if (count < MANY_SUSPECTS || count == before)
            break;
        before = count;
        struct cb_round round = cb_round_new(judging, &all, CB_SCREEN_SPACING);
        for (int i = turn % 2; i + 1 < count; i++)
            cb_round_add(&round, suspects[i], suspects[i + 1], 1);
        cb_round_run(&round);
        cb_round_free(&round);
    }
    free(suspects);
    cb_pool_free(&all);
}

/* Step 4: a leaf switch explains its nodes if there are several, and all of them have failed. */
static void report_nodes(struct cb_judging *judging, const struct cb_suspect *suspects, int count)
{
    const struct cb_level *leaves = judging->switches->levels ? &judging->switches->level[0] : NULL;
    int *failed = cb_alloc(leaves ? leaves->count : 0, sizeof *failed);
    for (int i = 0; leaves && i < count; i++)
        failed[leaves->of[suspects[i].finding.node]] += suspects[i].decision == CB_PART_FAILED;
    for (int i = 0; i < count; i++) {
        struct cb_suspect suspect = suspects[i];
        int node = suspect.finding.node, leaf = leaves ? leaves->of[node] : 0,
            size = leaves ? cb_switch_size(leaves, leaf) : 0;
        if (suspect.decision == CB_PART_PASSED || judging->max_height[node] < 0)
            continue;
        /* An unconfirmed node is no use as a partner either, and its links would only repeat the finding. */
        judging->max_height[node] = -1;
        suspect.finding.alone_on_switch = size == 1;
        if (size > 1 && failed[leaf] == size) {
            suspect.finding.scope = CB_OF_SWITCH;
            suspect.finding.index = leaf;
            for (int member = leaves->first[leaf]; member < leaves->first[leaf + 1]; member++)
                judging->max_height[leaves->nodes[member]] = -1;
        }
        cb_report_suspect(judging, &suspect);
    }
    free(failed);
}

/* Screens the nodes, and confirms the suspects that have not been retested yet. */
static void judge_new_suspects(struct cb_judging *judging, enum cb_measure measure, bool *retested)
{
    int nodes = judging->nodes, count = 0;
    const bool *reference = judging->rules.reference;
    bool *healthy = all_true(nodes);
    double peers = screen_nodes(judging, measure, healthy);
    struct cb_suspect *suspects = cb_alloc(nodes, sizeof *suspects);
    for (int node = 0; node < nodes; node++) {
        suspects[count] = node_as_suspect(judging, node, measure, peers);
        if (reference)
            healthy[node] = reference[node] || suspects[count].shortfall >= 1;
        healthy[node] |= retested[node];
        if (suspects[count].shortfall < 1 && !retested[node]) {
            retested[node] = true;
            count++;
        }
    }
    /* One reference is partner enough, although it makes no control. */
    struct cb_pool pool =
        reference ? cb_pool_new(judging, CB_NODES, healthy) : pool_of(judging, CB_NODES, healthy);
    cb_confirm(judging, &pool, suspects, count, INT_MAX);
    /* In a small fabric one slow link can keep a node undecided, although other retests show that it is
     * healthy. */
    for (struct cb_suspect *suspect = suspects; suspect < suspects + count; suspect++)
        if (suspect->finding.fault == CB_TOO_NOISY &&
            node_as_suspect(judging, suspect->finding.node, measure, peers).shortfall >= 1)
            suspect->decision = CB_PART_PASSED;
    report_nodes(judging, suspects, count);
    cb_pool_free(&pool);
    free(suspects);
    free(healthy);
}

void cb_judge_nodes(struct cb_judging *judging, enum cb_measure measure)
{
    test_suspects_again(judging, measure);
    bool *retested = cb_alloc(judging->nodes, sizeof *retested);
    /* Twice, since the retests may show that healthy nodes are faster than they were in the sweep. */
    for (int turn = 0; turn < 2; turn++)
        judge_new_suspects(judging, measure, retested);
    free(retested);
}

/* The sweep does not fill an uplink, so uplinks have a screen of their own, in which switches meet their
 * neighbours in the list. Finds each switch's best bandwidth in total, and the bandwidth per pair of its test
 * with the most pairs. */
static void screen_uplinks(struct cb_judging *judging, const struct cb_pool *all, const int *switches,
                           int count, struct best *total, struct best *per_pair)
{
    int *max_pairs = cb_alloc(all->units, sizeof *max_pairs);
    for (int turn = 0; turn < UPLINK_SCREEN_ROUNDS; turn++) {
        struct cb_round round = cb_round_new(judging, all, 1);
        /* The first switch meets the second, then the second the third, then the first the third, and so on
         * along the list. */
        for (int i = turn % 2, step = 1 + turn / 2; i + step < count; i++)
            cb_round_add(&round, switches[i], switches[i + step], INT_MAX);
        for (int i = 0, tests = cb_round_run(&round) ? round.count : 0; i < 2 * tests; i++) {
            const struct cb_test *test = &round.tests[i / 2];
            int end = i % 2, unit = test->units[end];
            for (int way = 0; way < 2 && !test->missing; way++) {
                max_pairs[unit] = (int)cb_max(max_pairs[unit], test->pairs);
                total[unit].way[way] = fmax(total[unit].way[way], test->speed[CB_BY_BANDWIDTH][way ^ end]);
                per_pair[unit].way[way] = total[unit].way[way] / max_pairs[unit];
            }
        }
        cb_round_free(&round);
    }
    free(max_pairs);
}

/* A switch with few nodes cannot fill its uplink. So it passes the screen if it is as fast as its peers in
 * total, or else for each pair. As with links, this screen uses the whole tolerance. Returns the number of
 * suspects. */
static int find_suspect_uplinks(struct cb_judging *judging, const struct cb_pool *all, const int *switches,
                                int count, bool *healthy, struct cb_suspect *suspects)
{
    struct best *total = cb_alloc(all->units, sizeof *total),
                *per_pair = cb_alloc(all->units, sizeof *per_pair);
    screen_uplinks(judging, all, switches, count, total, per_pair);
    double peers = healthy_speed(judging, total, all->units, CB_BY_BANDWIDTH);
    double peers_per_pair = fmax(healthy_speed(judging, per_pair, all->units, CB_BY_BANDWIDTH),
                                 judging->verdict.usual[all->level + 1][CB_BY_BANDWIDTH]);
    int suspect_count = 0;
    for (int i = 0; i < count && peers > 0; i++) {
        int unit = switches[i];
        double shortfall =
            fmax(slower_way(&total[unit]) / peers, slower_way(&per_pair[unit]) / peers_per_pair) /
            judging->rules.threshold[CB_BY_BANDWIDTH];
        healthy[unit] = shortfall >= 1;
        if (!healthy[unit])
            suspects[suspect_count++] = (struct cb_suspect){
                {.scope = CB_OF_UPLINK, .level = all->level, .index = unit, .pair = {0, 1}},
                .control_rail = -1,
                .shortfall = shortfall};
        judging->verdict.uplinks_judged++;
    }
    free(per_pair);
    free(total);
    return suspect_count;
}

/* A retest has as many pairs as the smallest healthy switch has nodes, and too few pairs would not fill a
 * slow uplink. So only switches as large as the suspects serve, or else the two largest. */
static void drop_small_switches(const struct cb_pool *all, const struct cb_suspect *suspects, int count,
                                bool *healthy)
{
    int largest = 0, second = 0, wanted = 0;
    for (int unit = 0; unit < all->units; unit++) {
        int size = healthy[unit] ? all->count_of[unit] : 0;
        second = (int)cb_max(second, cb_min(size, largest));
        largest = (int)cb_max(largest, size);
    }
    for (int i = 0; i < count; i++)
        wanted = (int)cb_max(wanted, all->count_of[suspects[i].finding.index]);
    for (int unit = 0; unit < all->units; unit++)
        healthy[unit] &= all->count_of[unit] >= cb_min(wanted, second);
}

static bool judge_listed_uplinks(struct cb_judging *judging, const struct cb_pool *all, const int *switches,
                                 int count)
{
    const struct cb_level *level = &judging->switches->level[all->level];
    bool *healthy = cb_alloc(all->units, sizeof *healthy), any = false;
    struct cb_suspect *suspects = cb_alloc(count, sizeof *suspects);
    int suspect_count = find_suspect_uplinks(judging, all, switches, count, healthy, suspects);
    drop_small_switches(all, suspects, suspect_count, healthy);
    struct cb_pool pool = pool_of(judging, all->level, healthy);
    cb_confirm(judging, &pool, suspects, suspect_count, INT_MAX);
    for (const struct cb_suspect *suspect = suspects; suspect < suspects + suspect_count; suspect++) {
        int index = suspect->finding.index;
        for (int i = level->first[index]; suspect->decision != CB_PART_PASSED && i < level->first[index + 1];
             i++)
            judging->max_height[level->nodes[i]] =
                (int)cb_min(judging->max_height[level->nodes[i]], all->level);
        any |= suspect->decision != CB_PART_PASSED;
        cb_report_suspect(judging, suspect);
    }
    cb_pool_free(&pool);
    free(suspects);
    free(healthy);
    return any;
}

/* Neighbours in this order are under one switch and of like size, so that their tests have many pairs. */
static int by_parent_and_size(const void *one, const void *other, void *context)
{
    const struct cb_pool *all = context;
    int a = *(const int *)one, b = *(const int *)other;
    int parents = all->at[0].group_of[a] - all->at[0].group_of[b],
        sizes = all->count_of[b] - all->count_of[a];
    return parents ? parents : sizes ? sizes : a - b;
}

bool cb_judge_uplinks(struct cb_judging *judging, int level)
{
    struct cb_pool all = cb_pool_new(judging, level, NULL);
    int *switches = cb_alloc(all.units, sizeof *switches), count = 0;
    /* One node cannot tell its own link from the uplink. */
    for (int unit = 0; unit < all.units; unit++)
        if (all.count_of[unit] > 1)
            switches[count++] = unit;
    qsort_r(switches, (size_t)count, sizeof *switches, by_parent_and_size, &all);
    judging->verdict.uplinks += all.units;
    /* Two switches share their only test, so a third is needed to tell them apart. */
    bool any = count >= 3 && judge_listed_uplinks(judging, &all, switches, count);
    cb_pool_free(&all);
    free(switches);
    return any;
}

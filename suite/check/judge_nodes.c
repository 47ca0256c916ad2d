/* A node is suspect if even its best link is slow. It is then tried with sound partners near it, while pairs
 * of sound nodes serve as controls. */
#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/judges.h"
#include "suite/check/quantiles.h"
#include "suite/check/trial.h"

#include <math.h>
#include <string.h>

/* Of the tolerance: noise can flatter a slow node's best link. */
#define SUSPICION 0.6

enum { LONGEST_WAIT = 12 }; /* of a suspect for a control, in rounds */

struct suspect {
    int node;
    struct cb_samples samples;
    struct cb_pair last_pair;
    bool waits; /* for a control */
};

struct search {
    struct cb_inquiry *inquiry;
    struct cb_standard standard;
    int nodes;
    bool *unfit;              /* by node: no partner or control */
    struct suspect *suspects; /* whose trials are open */
    int count, sound_count;
    struct cb_samples controls;
    int rounds_without_control;
};

static float speed_of(const struct search *search, int node)
{
    return cb_node_speed(&search->inquiry->matrix->best[node], search->standard.measure);
}

/* The median of the nodes that are within the tolerance of it, sought from the fastest down. Not that of all
 * nodes: most may be slow. */
static float shown_speed(const struct search *search)
{
    float *speeds = cb_alloc(search->nodes, sizeof *speeds);
    for (int node = 0; node < search->nodes; node++)
        speeds[node] = speed_of(search, node);
    cb_median_of(speeds, search->nodes);
    int last = search->nodes - 1, first = last;
    while (first > 0 && speeds[first - 1] >= speeds[(first + last + 1) / 2] * search->standard.keep)
        first--;
    float shown = speeds[(first + last + 1) / 2];
    free(speeds);
    return shown;
}

/* Its links all leave its switch, so it is judged with the uplinks. */
static bool is_known_to_be_alone(const struct cb_switches *switches, int node)
{
    return switches->levels > 0 && !switches->inferred && switches->level[0].count > 2 &&
           cb_switch_size(&switches->level[0], switches->level[0].of[node]) == 1;
}

static void suspect_below(struct search *search, double peers)
{
    double bar = peers * pow(search->standard.keep, SUSPICION);
    search->standard.usual = peers;
    search->count = search->sound_count = 0;
    for (int node = 0; node < search->nodes; node++) {
        bool exempt = is_known_to_be_alone(search->inquiry->switches, node);
        bool slow = !exempt && speed_of(search, node) < bar;
        search->unfit[node] = exempt || slow;
        search->sound_count += !search->unfit[node];
        if (slow)
            search->suspects[search->count++] = (struct suspect){.node = node};
    }
}

static void find_suspects(struct search *search)
{
    float shown = shown_speed(search);
    suspect_below(search, shown);
    if (search->standard.measure == CB_BY_BANDWIDTH || search->count == 0)
        return;
    /* A node may be alone on its switch, so it is held to the usual latency and not the best. */
    struct cb_quantiles *links = cb_alloc(1, sizeof *links);
    for (struct cb_walk walk = {0}; cb_matrix_next(search->inquiry->matrix, &walk);)
        if (!search->unfit[walk.pair.a] && !search->unfit[walk.pair.b])
            cb_quantiles_add(links, cb_link_speed(walk.cell, CB_BY_LATENCY));
    search->standard.ceiling = links->count ? fminf(cb_quantile(links, 0.5), shown) : shown;
    free(links);
    suspect_below(search, search->standard.ceiling);
}

/* Where sound partners are scarce, suspects meet each other: a fast link clears both its ends. */
static void pair_suspects(struct search *search, int turn)
{
    bool *taken = cb_alloc(search->nodes, sizeof *taken);
    struct cb_pair *pairs = cb_alloc(search->count, sizeof *pairs);
    int count = 0;
    for (int i = 0; i < search->count; i++) {
        int node = search->suspects[i].node;
        if (taken[node])
            continue;
        taken[node] = true;
        int partner = cb_near_node(search->inquiry, node, search->standard.measure, turn, taken);
        if (partner >= 0) {
            taken[partner] = true;
            pairs[count++] = cb_pair_of(node, partner);
        }
    }
    struct cb_outcome *outcomes = cb_alloc(count, sizeof *outcomes);
    cb_inquiry_test(search->inquiry, pairs, count, (int)cb_max(search->nodes / 4, 1), outcomes);
    free(outcomes);
    free(pairs);
    free(taken);
}

static bool choose_control(const struct search *search, bool *barred, struct cb_pair *pair)
{
    int turn = search->controls.count, start = (int)(cb_mix((uint64_t)turn) % (uint64_t)search->nodes);
    for (int i = 0; i < search->nodes; i++) {
        int node = (start + i) % search->nodes;
        if (barred[node])
            continue;
        barred[node] = true;
        int partner = cb_near_node(search->inquiry, node, search->standard.measure, 0, barred);
        /* The only sound node has nothing but its best link to show what it can do. */
        if (partner < 0)
            partner = search->inquiry->matrix->best[node].partners[search->standard.measure][0].node;
        if (partner < 0)
            return false;
        barred[partner] = true;
        *pair = cb_pair_of(node, partner);
        return true;
    }
    return false;
}

/* Too many pairs that leave one leaf would slow each other. */
static bool may_join(const struct cb_switches *switches, int node, int partner, int *leaving)
{
    if (switches->levels == 0 || switches->level[0].of[node] == switches->level[0].of[partner])
        return true;
    const struct cb_level *leaves = &switches->level[0];
    if (leaving[leaves->of[node]] >= cb_max(cb_switch_size(leaves, leaves->of[node]) / 4, 1) ||
        leaving[leaves->of[partner]] >= cb_max(cb_switch_size(leaves, leaves->of[partner]) / 4, 1))
        return false;
    leaving[leaves->of[node]]++;
    leaving[leaves->of[partner]]++;
    return true;
}

/* In a leaf without a sound node, suspects first meet each other: the links that leave it may all be slower.
 */
static int partner_for(const struct search *search, const struct suspect *suspect, const bool *barred,
                       const bool *taken)
{
    const struct cb_inquiry *inquiry = search->inquiry;
    int node = suspect->node, turn = suspect->samples.count;
    int partner = cb_near_node(inquiry, node, search->standard.measure, turn, barred);
    if (partner < 0 || cb_link_height(inquiry->switches, cb_pair_of(node, partner)) == 0)
        return partner;
    int sound = cb_near_node(inquiry, node, search->standard.measure, turn, search->unfit);
    if (cb_link_height(inquiry->switches, cb_pair_of(node, sound)) == 0)
        return -1; /* it will be free in another round */
    if (turn > 1)
        return partner;
    int mate = cb_near_node(inquiry, node, search->standard.measure, turn, taken);
    return mate >= 0 && cb_link_height(inquiry->switches, cb_pair_of(node, mate)) == 0 ? mate : partner;
}

/* A control with a suspect in it counts by one direction: the faster so far, since the faster of each test
 * would flatter it. -1 if both count. */
static int only_way_of(const struct search *search, struct cb_pair control)
{
    const struct cb_cell *cell = cb_cell_of(search->inquiry->matrix, control);
    return search->sound_count == 1 && cell ? cell->mb_per_s[1] > cell->mb_per_s[0] : -1;
}

static int count_waiting(const struct search *search)
{
    int waiting = 0;
    for (int i = 0; i < search->count; i++)
        waiting += search->suspects[i].waits;
    return waiting;
}

static bool control_is_due(const struct search *search)
{
    int waiting = count_waiting(search);
    return search->controls.count < cb_max(search->suspects[0].samples.count, 2) ||
           (search->inquiry->few_pairs > 4 && search->sound_count > 8) || waiting == search->count ||
           (waiting > 0 && search->rounds_without_control >= LONGEST_WAIT);
}

/* One round, of the first suspects and a control if that is due or the trial is closing. False if there is
 * nothing to test. */
static bool take_samples(struct search *search, bool closing)
{
    struct cb_inquiry *inquiry = search->inquiry;
    int most = inquiry->few_pairs, count = 0, free_nodes = search->sound_count;
    struct cb_pair *pairs = cb_alloc(most, sizeof *pairs);
    struct cb_outcome *outcomes = cb_alloc(most, sizeof *outcomes);
    struct suspect **owners = cb_alloc(most, sizeof(struct suspect *));
    int *leaving = cb_alloc(search->nodes, sizeof *leaving);
    bool *barred = memcpy(cb_alloc(search->nodes, sizeof *barred), search->unfit,
                          (size_t)search->nodes * sizeof *barred);
    bool *taken = cb_alloc(search->nodes, sizeof *taken);
    bool has_control = (closing || control_is_due(search)) && choose_control(search, barred, &pairs[0]);
    if (has_control) {
        count++;
        free_nodes -= 2;
        taken[pairs[0].a] = taken[pairs[0].b] = true;
    }
    for (int i = 0; i < search->count && count < most && free_nodes > 0; i++) {
        struct suspect *suspect = &search->suspects[i];
        int partner =
            taken[suspect->node] || suspect->waits ? -1 : partner_for(search, suspect, barred, taken);
        if (partner < 0 || !may_join(inquiry->switches, suspect->node, partner, leaving))
            continue;
        free_nodes -= !barred[partner];
        barred[partner] = taken[partner] = taken[suspect->node] = true;
        owners[count] = suspect;
        suspect->last_pair = pairs[count++] = cb_pair_of(suspect->node, partner);
    }
    int way = has_control ? only_way_of(search, pairs[0]) : -1;
    bool tested = count > 0 && cb_inquiry_test(inquiry, pairs, count, most, outcomes);
    if (way >= 0)
        outcomes[0].mb_per_s[!way] = outcomes[0].mb_per_s[way];
    for (int i = 0; i < count && tested; i++)
        cb_samples_add(owners[i] ? &owners[i]->samples : &search->controls, search->standard.measure,
                       &pairs[i], &outcomes[i], owners[i] ? &owners[i]->node : &pairs[i].a, 1);
    search->rounds_without_control = tested && has_control ? 0 : search->rounds_without_control + 1;
    free(pairs);
    free(outcomes);
    free(owners);
    free(leaving);
    free(barred);
    free(taken);
    return tested;
}

static void rule(struct search *search, bool last)
{
    struct cb_inquiry *inquiry = search->inquiry;
    bool has_failure = last && cb_inquiry_has_failure(inquiry);
    int open = 0;
    for (struct suspect *suspect = search->suspects; suspect < search->suspects + search->count; suspect++) {
        struct cb_finding finding = {0};
        int node = suspect->node;
        enum cb_ruling ruling =
            cb_trial_rule(&suspect->samples, &search->controls, search->standard, last, &finding);
        /* If a control has just been slow, the suspect goes on too, or its trial would never end. */
        suspect->waits = ruling == CB_NEEDS_CONTROL && search->rounds_without_control > 0;
        if (cb_ruling_is_open(ruling)) {
            search->suspects[open++] = *suspect;
        } else if (ruling == CB_CLEARED) {
            search->unfit[node] = false;
            search->sound_count++;
        } else {
            inquiry->blamed[node].node = true;
            finding.scope = CB_OF_NODE;
            finding.node = node;
            finding.links = inquiry->matrix->best[node].links;
            finding.pair =
                suspect->samples.count ? suspect->last_pair : cb_pair_of(node, (node + 1) % search->nodes);
            if (has_failure && finding.retests < CB_PROOFS)
                inquiry->verdict->unsettled++;
            else
                cb_verdict_find(inquiry->verdict, finding);
        }
    }
    search->count = open;
}

/* Replaces the findings from `first` on by one for a leaf, where they cover all its nodes. */
static void merge_leaves(struct cb_verdict *verdict, int first, const struct cb_level *leaves)
{
    int *slow = cb_alloc(leaves->count, sizeof *slow), kept = first;
    for (int i = first; i < verdict->finding_count; i++)
        slow[leaves->of[verdict->findings[i].node]] +=
            cb_finding_status(&verdict->findings[i]) == CB_UNEXPECTED;
    for (int i = first; i < verdict->finding_count; i++) {
        struct cb_finding finding = verdict->findings[i];
        int leaf = leaves->of[finding.node], size = cb_switch_size(leaves, leaf);
        if (size > 2 && slow[leaf] == size) {
            if (finding.node != leaves->nodes[leaves->first[leaf]])
                continue;
            finding.scope = CB_OF_SWITCH;
            finding.index = leaf;
        }
        verdict->findings[kept++] = finding;
    }
    verdict->finding_count = kept;
    free(slow);
}

void cb_judge_nodes(struct cb_inquiry *inquiry, enum cb_measure measure)
{
    int nodes = inquiry->matrix->nodes, first = inquiry->verdict->finding_count;
    struct search search = {inquiry,
                            {measure, inquiry->rules->keep[measure], .ceiling = INFINITY},
                            nodes,
                            cb_alloc(nodes, sizeof(bool)),
                            .suspects = cb_alloc(nodes, sizeof(struct suspect))};
    find_suspects(&search);
    for (int turn = 0, before = nodes;
         turn < 3 && search.count > cb_max(search.sound_count, inquiry->few_pairs) && search.count < before;
         turn++) {
        before = search.count;
        pair_suspects(&search, turn);
        find_suspects(&search);
    }
    /* Once something has failed, the other judges are left a few rounds. */
    int reserve = inquiry->rounds_left / 4;
    while (search.count > 0 && (inquiry->rounds_left > reserve || inquiry->verdict->finding_count == first) &&
           take_samples(&search, false))
        rule(&search, false);
    if (count_waiting(&search) > 0)
        take_samples(&search, true);
    rule(&search, true);
    if (inquiry->switches->levels > 0)
        merge_leaves(inquiry->verdict, first, &inquiry->switches->level[0]);
    free(search.unfit);
    free(search.suspects);
}

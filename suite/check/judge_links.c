/* A link is suspect if it is slow beside most links that climb as far in the tree. Pairs of the sweep share
 * uplinks, so most suspects are sound when few run at a time. The others are tried against the links beside
 * them: from a node near each end to the other end. No tree of switches makes both of those faster. */
#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/watchdog.h"
#include "suite/check/judges.h"
#include "suite/check/quantiles.h"
#include "suite/check/trial.h"

#include <math.h>

enum { MOST_SUSPECTS = 1 << 22, PASSES = 3, ENOUGH_ACQUITTALS = 4 };

/* The worst links may all share an uplink, so trials run even fewer at a time. */
enum { MOST_AT_ONCE = 4 };

struct suspect {
    uint16_t a, b;
    float standing; /* its speed over its bar */
};

struct search {
    struct cb_inquiry *inquiry;
    enum cb_measure measure;
    bool by_peers, by_limit;
    float usual[CB_MAX_LEVELS + 1]; /* by height */
    struct suspect *suspects;
    int count;
    int64_t left_out;
};

static struct cb_pair pair_of(const struct suspect *suspect)
{
    return (struct cb_pair){suspect->a, suspect->b};
}

static float limit_of(const struct search *search, const struct cb_cell *cell)
{
    const struct cb_inquiry *inquiry = search->inquiry;
    return search->by_limit ? cb_limit_of(inquiry->rules, search->measure, inquiry->matrix->rates[cell->rate])
                            : 0;
}

static float standing(const struct search *search, struct cb_pair pair, const struct cb_cell *cell)
{
    float peers = search->by_peers ? search->usual[cb_link_height(search->inquiry->switches, pair)] : 0;
    float bar = fmaxf(peers * (float)search->inquiry->rules->keep[search->measure], limit_of(search, cell));
    return bar > 0 ? cb_link_speed(cell, search->measure) / bar : INFINITY;
}

/* The upper quartile, since the sweep may have slowed half the links. */
static void find_usual_speeds(struct search *search)
{
    struct cb_inquiry *inquiry = search->inquiry;
    int top = inquiry->switches->levels;
    struct cb_quantiles *speeds = cb_alloc(top + 1, sizeof *speeds);
    struct cb_pair example = {0};
    for (struct cb_walk walk = {0}; cb_matrix_next(inquiry->matrix, &walk);) {
        int height = cb_link_height(inquiry->switches, walk.pair);
        if (!cb_link_is_blameless(inquiry, walk.pair, height))
            continue;
        cb_quantiles_add(&speeds[height], cb_link_speed(walk.cell, search->measure));
        example = height == top && !example.b ? walk.pair : example;
    }
    for (int height = 0; height <= top; height++)
        search->usual[height] = cb_quantile(&speeds[height], 0.75);
    float far = cb_quantile(&speeds[top], 0.5);
    if (top > 0 && far > 0 && far < search->usual[0] * inquiry->rules->keep[search->measure])
        inquiry->verdict->steps[search->measure] =
            (struct cb_step){speeds[top].count, example, cb_speed_figure(search->measure, far),
                             cb_speed_figure(search->measure, search->usual[0])};
    free(speeds);
}

/* Equals are scattered, so that those retested together seldom share an uplink. */
static int worst_first(const void *one, const void *other)
{
    const struct suspect *x = one, *y = other;
    if (x->standing != y->standing)
        return x->standing < y->standing ? -1 : 1;
    uint64_t first = cb_mix((uint64_t)x->a << 16 | x->b), second = cb_mix((uint64_t)y->a << 16 | y->b);
    return (first > second) - (first < second);
}

static void keep_worst(struct search *search, int64_t most)
{
    cb_watchdog_feed();
    if (search->count > 0)
        qsort(search->suspects, (size_t)search->count, sizeof *search->suspects, worst_first);
    search->left_out += cb_max(search->count - most, 0);
    search->count = (int)cb_min(search->count, most);
}

/* No more than one pass can retest, in a part of the rounds that are left. */
static void find_suspects(struct search *search)
{
    const struct cb_inquiry *inquiry = search->inquiry;
    int64_t most =
        cb_clamp((int64_t)inquiry->rounds_left / (inquiry->matrix->sparse ? 4 : 2) * inquiry->few_pairs, 1,
                 MOST_SUSPECTS);
    search->suspects = cb_alloc(2 * most, sizeof *search->suspects);
    for (struct cb_walk walk = {0}; cb_matrix_next(inquiry->matrix, &walk);) {
        struct suspect suspect = {(uint16_t)walk.pair.a, (uint16_t)walk.pair.b,
                                  standing(search, walk.pair, walk.cell)};
        if (suspect.standing >= 1 ||
            !cb_link_is_blameless(inquiry, walk.pair, cb_link_height(inquiry->switches, walk.pair)))
            continue;
        search->suspects[search->count++] = suspect;
        if (search->count == 2 * most)
            keep_worst(search, most);
    }
    keep_worst(search, most);
}

/* Retests all once, and keeps those that stay slow. */
static void thin_out(struct search *search)
{
    struct cb_inquiry *inquiry = search->inquiry;
    int batch = 16 * inquiry->few_pairs, kept = 0;
    struct cb_pair *pairs = cb_alloc(batch, sizeof *pairs);
    struct cb_outcome *outcomes = cb_alloc(batch, sizeof *outcomes);
    for (int first = 0; first < search->count; first += batch) {
        int count = (int)cb_min(batch, search->count - first);
        for (int i = 0; i < count; i++)
            pairs[i] = pair_of(&search->suspects[first + i]);
        cb_inquiry_test(inquiry, pairs, count, inquiry->few_pairs, outcomes);
        for (int i = 0; i < count; i++) {
            struct suspect suspect = search->suspects[first + i];
            suspect.standing = standing(search, pairs[i], cb_cell_of(inquiry->matrix, pairs[i]));
            if (suspect.standing < 1)
                search->suspects[kept++] = suspect;
        }
    }
    search->count = kept;
    keep_worst(search, kept);
    free(pairs);
    free(outcomes);
}

/* The link, and the two beside it. */
struct trial {
    struct cb_pair pairs[3];
    int senders[3];
    struct cb_samples samples[3];
    enum cb_ruling ruling;
};

static struct trial open_trial(const struct search *search, struct cb_pair pair, bool *barred)
{
    barred[pair.a] = barred[pair.b] = true;
    int near_a = cb_near_node(search->inquiry, pair.a, search->measure, 0, barred);
    int near_b = cb_near_node(search->inquiry, pair.b, search->measure, 0, barred);
    barred[pair.a] = barred[pair.b] = false;
    if (near_a < 0)
        return (struct trial){{pair}, {pair.a, -1, -1}, .ruling = CB_OPEN};
    return (struct trial){{pair, cb_pair_of(near_a, pair.b), cb_pair_of(pair.a, near_b)},
                          {pair.a, near_a, pair.a},
                          .ruling = CB_OPEN};
}

static bool misses_limit(const struct search *search, const struct trial *trial)
{
    const struct cb_cell *cell = cb_cell_of(search->inquiry->matrix, trial->pairs[0]);
    return cb_link_speed(cell, search->measure) < limit_of(search, cell);
}

static enum cb_ruling rule_by_limit(const struct search *search, const struct trial *trial, bool last,
                                    struct cb_finding *finding)
{
    const struct cb_samples *samples = &trial->samples[0];
    if (samples->count < CB_PROOFS && !last)
        return CB_OPEN;
    enum cb_measure measure = search->measure;
    const struct cb_cell *cell = cb_cell_of(search->inquiry->matrix, trial->pairs[0]);
    float limit = limit_of(search, cell), there = cb_cell_speed(cell, measure, 0),
          back = cb_cell_speed(cell, measure, 1);
    *finding = (struct cb_finding){.fault = samples->count < CB_PROOFS ? CB_TOO_NOISY
                                            : cb_samples_are_contested(samples, NULL, measure)
                                                ? CB_BUSY_CPU
                                                : cb_fault_of(measure),
                                   .links = 1,
                                   .retests = samples->count,
                                   .busy_node = samples->busy_node,
                                   .lost_pct = samples->most_lost_pct,
                                   .measure = measure,
                                   .way = fmaxf(there, back) < limit ? CB_BOTH_WAYS
                                          : there < limit            ? CB_SENDING
                                                                     : CB_RECEIVING,
                                   .figure = cb_speed_figure(measure, cb_slower(there, back)),
                                   .limit = cb_speed_figure(measure, limit)};
    return CB_CHARGED;
}

static enum cb_ruling rule_by_peers(const struct search *search, const struct trial *trial, bool last,
                                    struct cb_finding *finding)
{
    if (!search->by_peers || trial->senders[1] < 0)
        return CB_CLEARED;
    struct cb_standard standard = {search->measure, search->inquiry->rules->keep[search->measure], INFINITY,
                                   search->usual[cb_link_height(search->inquiry->switches, trial->pairs[0])]};
    struct cb_finding other = {0};
    enum cb_ruling first = cb_trial_rule(&trial->samples[0], &trial->samples[1], standard, last, finding);
    enum cb_ruling second = cb_trial_rule(&trial->samples[0], &trial->samples[2], standard, last, &other);
    if (second == CB_CHARGED && other.fault > finding->fault)
        *finding = other;
    return first < second ? first : second;
}

static bool take_samples(const struct search *search, struct trial *trials, int count)
{
    struct cb_pair pairs[3 * MOST_AT_ONCE];
    struct cb_outcome outcomes[CB_LENGTH(pairs)];
    int owners[CB_LENGTH(pairs)], total = 0;
    for (int side = 0; side < 3; side++) {
        for (int i = 0; i < count; i++) {
            if (!cb_ruling_is_open(trials[i].ruling) ||
                (side > 0 && (trials[i].senders[side] < 0 || misses_limit(search, &trials[i]))))
                continue;
            owners[total] = 3 * i + side;
            pairs[total++] = trials[i].pairs[side];
        }
    }
    bool all = total > 0 && cb_inquiry_test(search->inquiry, pairs, total,
                                            (int)cb_min(search->inquiry->few_pairs, MOST_AT_ONCE), outcomes);
    for (int i = 0; i < total; i++) {
        struct trial *trial = &trials[owners[i] / 3];
        cb_samples_add(&trial->samples[owners[i] % 3], search->measure, &pairs[i], &outcomes[i],
                       &trial->senders[owners[i] % 3], 1);
    }
    return all;
}

/* Returns how many are charged. */
static int try_batch(const struct search *search, const struct suspect *suspects, int count, bool *barred)
{
    struct trial trials[MOST_AT_ONCE];
    for (int i = 0; i < count; i++)
        trials[i] = open_trial(search, pair_of(&suspects[i]), barred);
    int charged = 0;
    for (bool last = false; !last;) {
        last = !take_samples(search, trials, count);
        for (struct trial *trial = trials; trial < trials + count; trial++) {
            if (!cb_ruling_is_open(trial->ruling))
                continue;
            struct cb_finding finding = {0};
            trial->ruling =
                (misses_limit(search, trial) ? rule_by_limit : rule_by_peers)(search, trial, last, &finding);
            if (trial->ruling != CB_CHARGED)
                continue;
            finding.scope = CB_OF_LINK;
            finding.pair = trial->pairs[0];
            charged++;
            if (finding.retests < CB_PROOFS && cb_inquiry_has_failure(search->inquiry))
                search->inquiry->verdict->unsettled++;
            else
                cb_verdict_find(search->inquiry->verdict, finding);
        }
    }
    return charged;
}

static void try_suspects(const struct search *search)
{
    struct cb_inquiry *inquiry = search->inquiry;
    bool *barred = cb_alloc(inquiry->matrix->nodes, sizeof *barred);
    for (int node = 0; node < inquiry->matrix->nodes; node++)
        barred[node] = inquiry->blamed[node].node;
    int batch = (int)cb_clamp(inquiry->few_pairs / 2, 1, MOST_AT_ONCE), tried = 0, charged = 0;
    /* If the worst are as fast as the links beside them, the rest are part of that pattern. */
    int acquittals = inquiry->matrix->sparse ? ENOUGH_ACQUITTALS : CB_ENOUGH_LINKS;
    while (tried < search->count && charged < CB_ENOUGH_LINKS && tried - charged < acquittals &&
           (tried == 0 || inquiry->rounds_left >= 6 * CB_PROOFS)) {
        int count = (int)cb_min(batch, search->count - tried);
        charged += try_batch(search, search->suspects + tried, count, barred);
        tried += count;
    }
    *(charged ? &inquiry->verdict->unsettled : &inquiry->verdict->crowded) += search->count - tried;
    free(barred);
}

void cb_judge_links(struct cb_inquiry *inquiry, enum cb_measure measure, bool with_limit)
{
    struct search search = {inquiry, measure, inquiry->matrix->nodes > 2, with_limit, .count = 0};
    find_usual_speeds(&search);
    find_suspects(&search);
    for (int pass = 0, before = INT32_MAX;
         pass < PASSES && search.count > 0 &&
         (search.count <= before / 2 || (pass == 1 && !inquiry->matrix->sparse));
         pass++) {
        before = search.count;
        thin_out(&search);
    }
    try_suspects(&search);
    inquiry->verdict->crowded += search.left_out;
    free(search.suspects);
}

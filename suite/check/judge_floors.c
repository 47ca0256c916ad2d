/* Holds the fabric and its nodes against speeds that are known beforehand: a limit, or an earlier check's.
 * What reaches its floor once has shown that it can. */
#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/judges.h"
#include "suite/check/quantiles.h"
#include "suite/check/trial.h"

#include <math.h>

float cb_limit_of(const struct cb_rules *rules, enum cb_measure measure, float gbit_per_s)
{
    return (float)fmax(rules->limit[measure],
                       measure == CB_BY_BANDWIDTH ? rules->least_share * cb_mb_per_s_of(gbit_per_s) : 0);
}

struct hearing {
    struct cb_inquiry *inquiry;
    enum cb_measure measure;
    float *floors; /* by node */
    struct accused {
        int node;
        struct cb_pair pair;
        struct cb_samples samples;
    } * accused;
    int count;
};

static struct hearing open_hearing(struct cb_inquiry *inquiry, enum cb_measure measure)
{
    int nodes = inquiry->matrix->nodes;
    return (struct hearing){inquiry, measure, cb_alloc(nodes, sizeof(float)),
                            cb_alloc(nodes, sizeof(struct accused)), 0};
}

static void close_hearing(struct hearing *hearing)
{
    free(hearing->floors);
    free(hearing->accused);
}

static bool is_below(const struct hearing *hearing, int node)
{
    return cb_node_speed(&hearing->inquiry->matrix->best[node], hearing->measure) < hearing->floors[node];
}

/* Retests the accused with partners that are not, if there are any, and keeps those that stay below. */
static void hear(struct hearing *hearing)
{
    struct cb_inquiry *inquiry = hearing->inquiry;
    int nodes = inquiry->matrix->nodes;
    bool *barred = cb_alloc(nodes, sizeof *barred), any_partner = false;
    for (int node = 0; node < nodes; node++) {
        barred[node] = inquiry->blamed[node].node || is_below(hearing, node);
        any_partner |= !barred[node];
    }
    struct cb_pair *pairs = cb_alloc(hearing->count, sizeof *pairs);
    struct cb_outcome *outcomes = cb_alloc(hearing->count, sizeof *outcomes);
    /* No more than can be heard to the end. */
    int heard = (int)cb_min(hearing->count,
                            (int64_t)cb_max(inquiry->rounds_left / (2 * CB_PROOFS), 1) * inquiry->few_pairs);
    for (int turn = 0; turn < CB_PROOFS; turn++) {
        for (int i = 0; i < heard; i++) {
            int node = hearing->accused[i].node;
            int partner = any_partner ? cb_near_node(inquiry, node, hearing->measure, turn, barred)
                                      : inquiry->matrix->best[node].partners[hearing->measure][0].node;
            pairs[i] = hearing->accused[i].pair =
                cb_pair_of(node, partner < 0 || partner == node ? (node + 1) % nodes : partner);
        }
        cb_inquiry_test(inquiry, pairs, heard, inquiry->few_pairs, outcomes);
        for (int i = 0; i < heard; i++)
            cb_samples_add(&hearing->accused[i].samples, hearing->measure, &pairs[i], &outcomes[i],
                           &hearing->accused[i].node, 1);
    }
    int kept = 0;
    for (int i = 0; i < hearing->count; i++)
        if (is_below(hearing, hearing->accused[i].node))
            hearing->accused[kept++] = hearing->accused[i];
    hearing->count = kept;
    free(barred);
    free(pairs);
    free(outcomes);
}

static void accuse(struct hearing *hearing, int node)
{
    int nodes = hearing->inquiry->matrix->nodes;
    hearing->accused[hearing->count++] = (struct accused){node, .pair = cb_pair_of(node, (node + 1) % nodes)};
}

static struct cb_finding charge(const struct hearing *hearing, const struct accused *accused,
                                bool by_baseline)
{
    enum cb_measure measure = hearing->measure;
    const struct cb_node_best *best = &hearing->inquiry->matrix->best[accused->node];
    const float *speeds = best->speed[measure], floor = hearing->floors[accused->node];
    return (struct cb_finding){
        .fault = accused->samples.count < CB_PROOFS                           ? CB_TOO_NOISY
                 : cb_samples_are_contested(&accused->samples, NULL, measure) ? CB_BUSY_CPU
                                                                              : cb_fault_of(measure),
        .node = accused->node,
        .pair = accused->pair,
        .links = best->links,
        .retests = accused->samples.count,
        .busy_node = accused->samples.busy_node,
        .lost_pct = accused->samples.most_lost_pct,
        .measure = measure,
        .way = fmaxf(speeds[0], speeds[1]) < floor ? CB_BOTH_WAYS
               : speeds[0] < floor                 ? CB_SENDING
                                                   : CB_RECEIVING,
        .figure = cb_speed_figure(measure, cb_node_speed(best, measure)),
        .limit = by_baseline ? 0 : cb_speed_figure(measure, floor),
        .baseline =
            by_baseline ? cb_speed_figure(measure, floor / hearing->inquiry->rules->keep[measure]) : 0,
    };
}

/* False if the one node that stands for all stays below its floor. */
static bool judge_whole(struct hearing *hearing, int node, bool by_baseline)
{
    const struct cb_matrix *matrix = hearing->inquiry->matrix;
    hearing->count = 0;
    if (is_below(hearing, node)) {
        accuse(hearing, node);
        hear(hearing);
    }
    if (hearing->count == 0)
        return true;
    struct cb_finding finding = charge(hearing, &hearing->accused[0], by_baseline);
    finding.scope = matrix->nodes > 2 ? CB_OF_FABRIC : CB_OF_LINK;
    finding.links = 0;
    for (int other = 0; other < matrix->nodes; other++)
        finding.links += matrix->best[other].links;
    finding.links /= 2;
    if (node == finding.pair.b && finding.way != CB_BOTH_WAYS)
        finding.way = finding.way == CB_SENDING ? CB_RECEIVING : CB_SENDING;
    cb_verdict_find(hearing->inquiry->verdict, finding);
    return false;
}

static void judge_each(struct hearing *hearing, bool by_baseline)
{
    struct cb_inquiry *inquiry = hearing->inquiry;
    hearing->count = 0;
    for (int node = 0; node < inquiry->matrix->nodes; node++)
        if (!inquiry->blamed[node].node && is_below(hearing, node))
            accuse(hearing, node);
    if (hearing->count > 0)
        hear(hearing);
    bool has_failure = false;
    for (const struct accused *accused = hearing->accused; accused < hearing->accused + hearing->count;
         accused++) {
        struct cb_finding finding = charge(hearing, accused, by_baseline);
        inquiry->blamed[accused->node].node = true;
        if (has_failure && finding.fault == CB_TOO_NOISY)
            inquiry->verdict->unsettled++;
        else
            cb_verdict_find(inquiry->verdict, finding);
        has_failure |= cb_finding_status(&finding) == CB_UNEXPECTED;
    }
}

bool cb_judge_limit(struct cb_inquiry *inquiry, enum cb_measure measure)
{
    const struct cb_matrix *matrix = inquiry->matrix;
    struct hearing hearing = open_hearing(inquiry, measure);
    int best = 0, unrated = 0, example = 0;
    for (int node = 0; node < matrix->nodes; node++) {
        hearing.floors[node] = cb_limit_of(inquiry->rules, measure, matrix->best[node].gbit_per_s);
        if (cb_node_speed(&matrix->best[node], measure) * hearing.floors[best] >
            cb_node_speed(&matrix->best[best], measure) * hearing.floors[node])
            best = node;
        if (matrix->best[node].gbit_per_s == 0 && unrated++ == 0)
            example = node;
    }
    if (measure == CB_BY_BANDWIDTH && inquiry->rules->least_share > 0 && unrated > 0)
        cb_verdict_find(inquiry->verdict,
                        (struct cb_finding){CB_UNKNOWN_RATE, unrated > 1 ? CB_OF_FABRIC : CB_OF_NODE, example,
                                            .pair = cb_pair_of(example, (example + 1) % matrix->nodes),
                                            .links = unrated});
    bool met = judge_whole(&hearing, best, false);
    if (met)
        judge_each(&hearing, false);
    close_hearing(&hearing);
    return met;
}

void cb_judge_baseline(struct cb_inquiry *inquiry, enum cb_measure measure)
{
    const struct cb_earlier *earlier = inquiry->rules->baseline;
    int nodes = inquiry->matrix->nodes, middle = 0;
    float keep = (float)inquiry->rules->keep[measure], *speeds = cb_alloc(nodes, sizeof *speeds);
    struct hearing hearing = open_hearing(inquiry, measure);
    for (int node = 0; node < nodes; node++) {
        hearing.floors[node] = keep * earlier->usual[measure];
        speeds[node] = cb_node_speed(&inquiry->matrix->best[node], measure);
    }
    cb_median_of(speeds, nodes);
    while (middle + 1 < nodes && cb_node_speed(&inquiry->matrix->best[middle], measure) != speeds[nodes / 2])
        middle++;
    free(speeds);
    /* Where the usual node is blamed already, the whole says nothing new. */
    if (inquiry->blamed[middle].node || judge_whole(&hearing, middle, true)) {
        for (int node = 0; node < nodes; node++)
            hearing.floors[node] = keep * earlier->nodes[node][measure];
        judge_each(&hearing, true);
    }
    close_hearing(&hearing);
}

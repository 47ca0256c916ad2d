#include "suite/check/verdict.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/judges.h"
#include "suite/check/quantiles.h"

#include <math.h>

enum { QUICK_ROUNDS_A_BIT = 8, FEWEST_QUICK_ROUNDS = 48, NODES_A_PAIR = 8 };

struct cb_pair cb_ordinary_link(const struct cb_matrix *matrix)
{
    float *speeds = cb_alloc(matrix->nodes, sizeof *speeds);
    for (int node = 0; node < matrix->nodes; node++)
        speeds[node] = cb_node_speed(&matrix->best[node], CB_BY_BANDWIDTH);
    cb_median_of(speeds, matrix->nodes);
    int node = 0;
    while (node + 1 < matrix->nodes &&
           cb_node_speed(&matrix->best[node], CB_BY_BANDWIDTH) != speeds[matrix->nodes / 2])
        node++;
    free(speeds);
    int partner = matrix->best[node].partners[CB_BY_BANDWIDTH][0].node;
    return cb_pair_of(node, partner < 0 ? (node + 1) % matrix->nodes : partner);
}

/* A full check has the rounds to retest every link once. */
static int rounds_for_retests(const struct cb_matrix *matrix)
{
    int nodes = matrix->nodes;
    int quick = (int)fmax(QUICK_ROUNDS_A_BIT * log2(nodes), FEWEST_QUICK_ROUNDS);
    return matrix->sparse ? quick - cb_schedule_rounds(nodes, true) : 8 * quick + NODES_A_PAIR * nodes;
}

/* Noise and gaps in a quick sweep can split a leaf. Its parts mostly adjoin in the host list, so the links
 * that seem to leave a leaf there are tested again. */
static void infer_switches(struct cb_inquiry *inquiry, struct cb_switches *switches)
{
    int nodes = inquiry->matrix->nodes;
    struct cb_pair *pairs = cb_alloc(nodes, sizeof *pairs);
    struct cb_outcome *outcomes = cb_alloc(nodes, sizeof *outcomes);
    cb_switches_infer(switches, inquiry->matrix);
    for (int pass = 0; pass < 2 && switches->levels > 0; pass++) {
        int count = 0;
        const int *of = switches->level[0].of;
        for (int node = 1; node < nodes; node++) {
            if (of[node - 1] == of[node])
                continue;
            pairs[count++] = (struct cb_pair){node - 1, node};
            /* That link may be a bad one. */
            if (pass > 0 && node > 1 && of[node - 2] == of[node - 1])
                pairs[count++] =
                    (struct cb_pair){node - 2, node + (node + 1 < nodes && of[node + 1] == of[node])};
        }
        cb_inquiry_test(inquiry, pairs, count, nodes / 2, outcomes);
        cb_switches_free(switches);
        cb_switches_infer(switches, inquiry->matrix);
    }
    free(pairs);
    free(outcomes);
}

void cb_verdict_reach(struct cb_verdict *verdict, struct cb_matrix *matrix, struct cb_switches *switches,
                      const struct cb_rules *rules, cb_retester *retest, void *context)
{
    int nodes = matrix->nodes;
    *verdict = (struct cb_verdict){0};
    struct cb_inquiry inquiry = {verdict,
                                 matrix,
                                 switches,
                                 rules,
                                 retest,
                                 context,
                                 .rounds_left = rounds_for_retests(matrix),
                                 .few_pairs = (int)cb_max(nodes / NODES_A_PAIR, cb_clamp(nodes / 4, 1, 4)),
                                 .blamed = cb_alloc(nodes, sizeof *inquiry.blamed)};
    /* Alone, links show what the fabric can do, even if the sweep slowed them all. */
    for (int i = 0; i < 3 && nodes > 2; i++) {
        struct cb_pair control = cb_pair_of(i * nodes / 3, (i * nodes / 3 + 1) % nodes);
        cb_inquiry_test(&inquiry, &control, 1, 1, &(struct cb_outcome){0});
    }
    if (switches->levels == 0)
        infer_switches(&inquiry, switches);

    /* What is larger comes first, and explains what is slow within it. */
    bool meets_limit[CB_MEASURES];
    for (int measure = 0; measure < CB_MEASURES; measure++) {
        if (nodes > 2)
            cb_judge_nodes(&inquiry, measure);
        meets_limit[measure] = cb_judge_limit(&inquiry, measure);
        if (rules->baseline)
            cb_judge_baseline(&inquiry, measure);
    }
    for (int level = 0; level < switches->levels; level++)
        cb_judge_uplinks(&inquiry, level);
    for (int measure = 0; measure < CB_MEASURES; measure++)
        cb_judge_links(&inquiry, measure, meets_limit[measure]);
    cb_judge_marks(&inquiry);
    free(inquiry.blamed);
}

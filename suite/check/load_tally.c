#include "suite/check/load_tally.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/quantiles.h"

#include <math.h>

/* Below this share of its usual rate, a node sags. */
#define SAG 0.6
enum { BINS_AN_OCTAVE = 16, LOWEST_OCTAVE = -4, CONTESTED_PCT = 15, FEWEST_SAGS = 3 };

int cb_load_bin(double value)
{
    return (int)fmin(fmax(BINS_AN_OCTAVE * (log2(value) - LOWEST_OCTAVE), 0), CB_LOAD_BINS - 1);
}

double cb_load_quantile(const int64_t bins[CB_LOAD_BINS], double share)
{
    int64_t count = 0;
    for (int bin = 0; bin < CB_LOAD_BINS; bin++)
        count += bins[bin];
    int bin = 0;
    for (int64_t below = llround(share * (double)(count - 1)); count > 0 && (below -= bins[bin]) >= 0;)
        bin++;
    return count ? exp2((bin + 0.5) / BINS_AN_OCTAVE + LOWEST_OCTAVE) : 0;
}

void cb_load_tally_init(struct cb_load_tally *tally, int nodes, double seconds)
{
    *tally = (struct cb_load_tally){nodes, seconds, .node = cb_alloc(nodes, sizeof *tally->node)};
}

void cb_load_tally_add(struct cb_load_tally *tally, const struct cb_load_report *report, double at_s)
{
    struct cb_load_node *node = &tally->node[report->node];
    node->ranks = report->ranks;
    node->wrong_bytes += report->wrong_bytes;
    if (report->mb_per_s == 0)
        return;
    node->least = node->pairings++ ? fmin(node->least, report->mb_per_s) : report->mb_per_s;
    node->sum += report->mb_per_s;
    node->lost_sum += report->lost_pct;
    if (report->lost_pct >= node->lost_sum / (double)node->pairings + CONTESTED_PCT)
        node->contested++;
    else
        node->rates[cb_load_bin(report->mb_per_s)]++;
    struct cb_load_period *period =
        &node->periods[(int)fmin(at_s / tally->seconds * CB_LOAD_PERIODS, CB_LOAD_PERIODS - 1)];
    period->least = period->count++ ? fminf(period->least, (float)report->mb_per_s) : (float)report->mb_per_s;
    period->sum += (float)report->mb_per_s;
}

double cb_load_total(const struct cb_load_tally *tally)
{
    double total = 0;
    for (int node = 0; node < tally->nodes; node++)
        total += tally->node[node].sum;
    return tally->pairings ? total / (double)tally->pairings : 0;
}

static void count_sags(struct cb_load_node *node)
{
    int64_t bins[CB_LOAD_BINS];
    for (int bin = 0; bin < CB_LOAD_BINS; bin++)
        bins[bin] = node->rates[bin];
    node->usual = cb_load_quantile(bins, 0.5);
    node->sags = 0;
    for (int bin = 0; node->usual > 0 && bin < cb_load_bin(SAG * node->usual); bin++)
        node->sags += bins[bin];
}

static struct cb_finding finding_of(const struct cb_load_tally *tally, int index, enum cb_fault fault)
{
    bool can_tell = tally->nodes > 2 || fault == CB_CORRUPTS;
    return (struct cb_finding){fault, can_tell ? CB_OF_NODE : CB_OF_LINK, index, .under_load = true,
                               .pair = cb_pair_of(index, (index + 1) % tally->nodes)};
}

static void find_sagging(const struct cb_load_tally *tally, int index, struct cb_verdict *verdict)
{
    const struct cb_load_node *node = &tally->node[index];
    struct cb_finding finding = finding_of(tally, index, CB_SAGS);
    finding.links = node->sags;
    finding.retests = (int)cb_min(node->pairings, INT32_MAX);
    finding.figure = node->least;
    finding.peers = node->usual;
    cb_verdict_find(verdict, finding);
}

/* By Chernoff's bound on a Poisson count: one of so many nodes would get there in under 1% of checks. */
static bool is_beyond_chance(double sags, double expected, int nodes)
{
    return sags >= FEWEST_SAGS && sags > 2 * expected &&
           (expected <= 0 || sags * log(sags / expected) - (sags - expected) > log(100.0 * nodes));
}

/* A sag is also the partner's, and shared uplinks make some everywhere. The worst node goes first, and
 * explains its partners' sags. */
static void judge_sags(const struct cb_load_tally *tally, struct cb_verdict *verdict)
{
    int nodes = tally->nodes;
    int64_t *order = cb_alloc(nodes, sizeof *order);
    float *counts = cb_alloc(nodes, sizeof *counts);
    for (int node = 0; node < nodes; node++) {
        order[node] = tally->node[node].sags * nodes + node;
        counts[node] = (float)tally->node[node].sags;
    }
    cb_sort(order, nodes);
    cb_median_of(counts, nodes);
    double usual = counts[(nodes - 1) / 2], blamed = 0;
    for (int i = nodes - 1; i > 0; i--) {
        int node = (int)(order[i] % nodes);
        double sags = (double)tally->node[node].sags;
        double expected = fmax(usual - (blamed > 0 ? 0 : sags / (nodes - 1)), blamed / (nodes - 1));
        if (!is_beyond_chance(sags, expected, nodes))
            break;
        find_sagging(tally, node, verdict);
        blamed += sags;
    }
    free(order);
    free(counts);
}

/* Rates add up over ranks, so only nodes with as many ranks as the first are compared. */
static void judge_usual_rates(const struct cb_load_tally *tally, struct cb_verdict *verdict)
{
    float *rates = cb_alloc(tally->nodes, sizeof *rates);
    int count = 0;
    for (int node = 0; node < tally->nodes; node++)
        if (tally->node[node].ranks == tally->node[0].ranks)
            rates[count++] = (float)tally->node[node].usual;
    double peers = cb_median_of(rates, count);
    free(rates);
    for (int index = 0; index < tally->nodes; index++) {
        const struct cb_load_node *node = &tally->node[index];
        if (node->ranks != tally->node[0].ranks || node->usual == 0 || node->usual >= SAG * peers)
            continue;
        int lost_pct = (int)(node->lost_sum / (double)node->pairings);
        struct cb_finding finding =
            finding_of(tally, index, lost_pct >= CONTESTED_PCT ? CB_BUSY_CPU : CB_LOW_BANDWIDTH);
        finding.busy_node = index;
        finding.lost_pct = lost_pct;
        finding.figure = node->usual;
        finding.peers = peers;
        cb_verdict_find(verdict, finding);
    }
}

void cb_load_judge(struct cb_load_tally *tally, struct cb_verdict *verdict)
{
    for (int index = 0; index < tally->nodes; index++) {
        count_sags(&tally->node[index]);
        struct cb_finding finding = finding_of(tally, index, CB_CORRUPTS);
        finding.links = tally->node[index].wrong_bytes;
        if (finding.links > 0)
            cb_verdict_find(verdict, finding);
    }
    judge_usual_rates(tally, verdict);
    judge_sags(tally, verdict);
}

#include "suite/check/load_tally.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/stats/median.h"

#include <math.h>

/* A pairing is short and noisy, so the tolerance of the sweep would be too strict. This still shows a link at
 * half speed. */
#define DROP_BELOW 0.7

/* A slow node slows half the pairs of four nodes, so the controls' speed is their upper quartile and not
 * their median. */
#define CONTROL_QUANTILE 0.75

#define CHANCE_TO_FAIL 0.01
#define CHANCE_TO_SUSPECT 0.05

/* One or two drops are an everyday disturbance, however unlikely their place is. */
enum { MIN_DROPS = 3 };

/* This keeps a list of pairs within 32 MiB. */
enum { MAX_LISTED = 1 << 22 };

void cb_load_tally_init(struct cb_load_tally *tally, int nodes, double seconds)
{
    *tally = (struct cb_load_tally){nodes, seconds, .latencies.unit = 1e-3,
                                    .node = cb_alloc(nodes, sizeof *tally->node)};
    for (int height = 0; height < CB_LENGTH(tally->rates); height++)
        tally->rates[height] = (struct cb_histogram){.unit = 1e-3, .bins = 64};
}

void cb_load_tally_free(struct cb_load_tally *tally)
{
    cb_histogram_free(&tally->latencies);
    for (int height = 0; height < CB_LENGTH(tally->rates); height++)
        cb_histogram_free(&tally->rates[height]);
    free(tally->node);
    free(tally->drops.pairs);
    free(tally->corruptions.pairs);
}

struct control {
    double mb_per_s, lost_pct;
};

/* The pairs of this pairing. If they are all unusually fast, or there is only one, it is all pairs so far. */
static struct control control_at(struct cb_load_tally *tally, const struct cb_load_pair *pairs, int count,
                                 int height)
{
    double *rates = cb_alloc(2 * (int64_t)count, sizeof *rates), *lost = rates + count;
    struct cb_histogram *history = &tally->rates[height];
    int alike = 0;
    for (int i = 0; i < count; i++) {
        if (pairs[i].height == height) {
            lost[alike] = pairs[i].lost_pct;
            rates[alike++] = pairs[i].mb_per_s;
            cb_histogram_add(history, pairs[i].mb_per_s);
        }
    }
    struct control control = {
        cb_histogram_kth(history, (int64_t)ceil(CONTROL_QUANTILE * (double)history->total)), 0};
    if (alike > 1) {
        control.mb_per_s =
            fmin(control.mb_per_s, cb_select(rates, alike, lround(CONTROL_QUANTILE * (alike - 1))));
        control.lost_pct = cb_select(lost, alike, (alike - 1) / 2);
    }
    free(rates);
    return control;
}

static void add_to_node(struct cb_load_node *node, double mb_per_s, int period_index)
{
    node->min = node->pairings++ ? fmin(node->min, mb_per_s) : mb_per_s;
    node->sum += mb_per_s;
    struct cb_load_period *period = &node->periods[period_index];
    period->min = period->count++ ? fminf(period->min, (float)mb_per_s) : (float)mb_per_s;
    period->sum += (float)mb_per_s;
}

static void add_to_list(struct cb_pair_log *list, struct cb_pair pair)
{
    list->pairs = cb_room_for_one_more(list->pairs, list->count, sizeof pair);
    list->pairs[list->count++] = pair;
}

void cb_load_tally_add(struct cb_load_tally *tally, const struct cb_load_pair *pairs, int count, double at_s)
{
    struct control controls[CB_LENGTH(tally->rates)];
    for (int height = 0; height < CB_LENGTH(controls); height++)
        controls[height] = control_at(tally, pairs, count, height);
    tally->pairings++;
    for (const struct cb_load_pair *each = pairs; each < pairs + count; each++) {
        bool judged = each->height >= 0 && tally->drops.count < MAX_LISTED;
        struct control control = judged ? controls[each->height] : (struct control){0};
        bool slow = each->mb_per_s < DROP_BELOW * control.mb_per_s;
        bool contended = slow && each->mb_per_s * (100 - control.lost_pct) >=
                                     DROP_BELOW * control.mb_per_s * (100 - each->lost_pct);
        for (int end = 0; end < 2; end++) {
            struct cb_load_node *node = &tally->node[end ? each->pair.b : each->pair.a];
            add_to_node(node, each->mb_per_s,
                        (int)fmin(at_s / tally->seconds * CB_LOAD_PERIODS, CB_LOAD_PERIODS - 1));
            node->judged += judged;
            node->controls_sum += control.mb_per_s;
            node->contended += contended;
            node->drops += slow && !contended;
        }
        tally->judged_pairs += judged;
        if (slow && !contended)
            add_to_list(&tally->drops, each->pair);
        if (each->corrupt && tally->corruptions.count < MAX_LISTED)
            add_to_list(&tally->corruptions, each->pair);
    }
}

double cb_load_total(const struct cb_load_tally *tally)
{
    double total = 0;
    for (int node = 0; node < tally->nodes; node++)
        total += tally->node[node].sum;
    return tally->pairings ? total / (double)tally->pairings : 0;
}

struct cb_load_latencies cb_load_latencies(const struct cb_load_tally *tally)
{
    const struct cb_histogram *all = &tally->latencies;
    return (struct cb_load_latencies){cb_histogram_median(all),
                                      cb_histogram_kth(all, cb_percentile_index(all->total, 99)),
                                      cb_histogram_kth(all, all->total)};
}

/* The chance of at least `hits` in `trials`, each of which hits with chance `p`. */
static double binomial_tail(int64_t hits, int64_t trials, double p)
{
    double tail = p >= 1, n = (double)trials;
    for (int64_t hit = hits; hit <= trials && p < 1; hit++) {
        double k = (double)hit;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) + (n - k) * log1p(-p));
    }
    return tail;
}

static struct cb_pair_log copy_of_list(struct cb_pair_log list)
{
    struct cb_pair_log copy = {list.count, cb_alloc(list.count, sizeof *list.pairs)};
    for (int i = 0; i < list.count; i++)
        copy.pairs[i] = list.pairs[i];
    return copy;
}

/* Takes the pairs of the node that is listed most often out of the list. Returns a finding on that node, or
 * on its link if it was always with the same partner. */
static struct cb_finding take_worst(const struct cb_load_tally *tally, struct cb_pair_log *list,
                                    enum cb_fault fault)
{
    int64_t *of_node = cb_alloc(tally->nodes, sizeof *of_node);
    int worst = 0, partner = -1, left = 0;
    for (int i = 0; i < 2 * list->count; i++) {
        int node = i % 2 ? list->pairs[i / 2].a : list->pairs[i / 2].b;
        worst = ++of_node[node] > of_node[worst] ? node : worst;
    }
    free(of_node);
    bool one_partner = true;
    for (int i = 0; i < list->count; i++) {
        struct cb_pair pair = list->pairs[i];
        if (pair.a == worst || pair.b == worst) {
            one_partner &= partner < 0 || partner == pair.a + pair.b - worst;
            partner = pair.a + pair.b - worst;
        } else {
            list->pairs[left++] = pair;
        }
    }
    struct cb_finding finding = {fault,
                                 one_partner ? CB_OF_LINK : CB_OF_NODE,
                                 worst,
                                 .pair = cb_pair_of(worst, partner),
                                 .links = list->count - left,
                                 .under_load = true};
    list->count = left;
    return finding;
}

/* Takes the finding on the node with the most drops. Returns the chance that any node gets as many by luck.
 */
static double judge_worst(const struct cb_load_tally *tally, struct cb_pair_log *drops,
                          struct cb_finding *finding)
{
    int count = drops->count;
    *finding = take_worst(tally, drops, CB_THROUGHPUT_DROPS);
    if (finding->links < MIN_DROPS)
        return 1;
    const struct cb_load_node *node = &tally->node[finding->node];
    finding->retests = (int)cb_min(node->judged, INT32_MAX);
    finding->value = node->min;
    finding->peers = node->controls_sum / (double)node->judged;
    if (finding->scope == CB_OF_NODE && 4 * finding->links > 3 * node->judged) {
        finding->fault = CB_LOW_BANDWIDTH;
        finding->value = cb_load_mean(node);
    }
    return tally->nodes *
           binomial_tail(finding->links, count, (double)node->judged / (double)tally->judged_pairs);
}

/* Reports the findings if `found` is not NULL. Returns the chance of the worst node that has not failed. */
static double judge(const struct cb_load_tally *tally, void (*found)(void *, const struct cb_finding *),
                    void *context)
{
    struct cb_pair_log drops = copy_of_list(tally->drops);
    struct cb_finding finding;
    double chance;
    while ((chance = judge_worst(tally, &drops, &finding)) < CHANCE_TO_FAIL)
        if (found)
            found(context, &finding);
    if (found && chance < CHANCE_TO_SUSPECT) {
        finding.fault = CB_TOO_NOISY;
        found(context, &finding);
    }
    free(drops.pairs);
    return chance;
}

bool cb_load_is_undecided(const struct cb_load_tally *tally)
{
    /* A node that is merely unlucky gets back under five times the suspicious chance within a few pairings.
     */
    return judge(tally, NULL, NULL) < 5 * CHANCE_TO_SUSPECT;
}

void cb_load_judge(const struct cb_load_tally *tally,
                   void (*found)(void *context, const struct cb_finding *finding), void *context)
{
    struct cb_pair_log corruptions = copy_of_list(tally->corruptions);
    while (corruptions.count > 0) {
        struct cb_finding finding = take_worst(tally, &corruptions, CB_CORRUPTS);
        found(context, &finding);
    }
    free(corruptions.pairs);
    judge(tally, found, context);
}

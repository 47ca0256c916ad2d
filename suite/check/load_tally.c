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
enum { MIN_DROPS = 3, MAX_DROPS = 1 << 22 };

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
    free(tally->drops);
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

void cb_load_tally_add(struct cb_load_tally *tally, const struct cb_load_pair *pairs, int count, double at_s)
{
    struct control controls[CB_LENGTH(tally->rates)];
    for (int height = 0; height < CB_LENGTH(controls); height++)
        controls[height] = control_at(tally, pairs, count, height);
    tally->pairings++;
    for (const struct cb_load_pair *each = pairs; each < pairs + count; each++) {
        bool judged = each->height >= 0 && tally->drop_count < MAX_DROPS;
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
        if (slow && !contended) {
            tally->drops = cb_room_for_one_more(tally->drops, tally->drop_count, sizeof *tally->drops);
            tally->drops[tally->drop_count++] = each->pair;
        }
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

/* The finding on the node with the most drops among drops[], and the chance that any node gets as many by
 * luck. */
static double judge_worst(const struct cb_load_tally *tally, const struct cb_pair *drops, int count,
                          struct cb_finding *finding)
{
    int64_t *of_node = cb_alloc(tally->nodes, sizeof *of_node);
    int worst = 0, partner = -1;
    for (int i = 0; i < 2 * count; i++) {
        int node = i % 2 ? drops[i / 2].a : drops[i / 2].b;
        worst = ++of_node[node] > of_node[worst] ? node : worst;
    }
    bool one_partner = true;
    for (int i = 0; i < count; i++) {
        if (drops[i].a == worst || drops[i].b == worst) {
            one_partner &= partner < 0 || partner == drops[i].a + drops[i].b - worst;
            partner = drops[i].a + drops[i].b - worst;
        }
    }
    const struct cb_load_node *node = &tally->node[worst];
    int64_t own = of_node[worst];
    free(of_node);
    if (own < MIN_DROPS)
        return 1;
    *finding = (struct cb_finding){CB_THROUGHPUT_DROPS,
                                   one_partner ? CB_OF_LINK : CB_OF_NODE,
                                   worst,
                                   .pair = cb_pair_of(worst, partner),
                                   .links = own,
                                   .retests = (int)cb_min(node->judged, INT32_MAX),
                                   .under_load = true,
                                   .value = node->min,
                                   .peers = node->controls_sum / (double)node->judged};
    if (!one_partner && 4 * own > 3 * node->judged) {
        finding->fault = CB_LOW_BANDWIDTH;
        finding->value = cb_load_mean(node);
    }
    return tally->nodes * binomial_tail(own, count, (double)node->judged / (double)tally->judged_pairs);
}

/* Reports the findings if `found` is not NULL. Returns the chance of the worst node that has not failed. */
static double judge(const struct cb_load_tally *tally, void (*found)(void *, const struct cb_finding *),
                    void *context)
{
    struct cb_pair *drops = cb_alloc(tally->drop_count, sizeof *drops);
    int count = tally->drop_count;
    for (int i = 0; i < count; i++)
        drops[i] = tally->drops[i];
    struct cb_finding finding;
    double chance;
    while ((chance = judge_worst(tally, drops, count, &finding)) < CHANCE_TO_FAIL) {
        if (found)
            found(context, &finding);
        int left = 0;
        for (int i = 0; i < count; i++)
            if (drops[i].a != finding.node && drops[i].b != finding.node)
                drops[left++] = drops[i];
        count = left;
    }
    if (found && chance < CHANCE_TO_SUSPECT) {
        finding.fault = CB_TOO_NOISY;
        found(context, &finding);
    }
    free(drops);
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
    for (int node = 0; node < tally->nodes; node++)
        if (tally->node[node].wrong_bytes > 0)
            found(context,
                  &(struct cb_finding){CB_CORRUPTS, CB_OF_NODE, node, .pair = cb_pair_of(node, node == 0),
                                       .links = tally->node[node].wrong_bytes, .under_load = true});
    judge(tally, found, context);
}

/* Finds slow nodes and links. Both speeds are turned into a cost, of which less is better.
 *
 * A node is slow if even its best link is. A link is slow if some third node is much nearer to both its ends
 * than they are to each other. No tree of switches brings that about, however steep its steps. */
#include "common/base/alloc.h"
#include "pt2pt/check/judges.h"

#include <math.h>

/* How much dearer than its peers a suspect is. Distance alone can double a latency. */
#define BANDWIDTH_TOLERANCE (1 / 0.75)
#define LATENCY_TOLERANCE 3.0

/* A suspect must be slow in this many tests alone; a node, with as many partners. */
enum { PROOFS = 3 };

struct node {
    double send, receive;   /* the least cost over its links */
    struct cb_pair nearest; /* the best of those */
    bool suspect;
};

struct inquiry {
    struct cb_verdict *verdict;
    const struct cb_matrix *matrix;
    enum cb_fault fault;
    double tolerance, limit;
    struct node *nodes;
    double top; /* the best link of a good node */
};

/* Its own inverse. */
static double convert(const struct inquiry *inquiry, double value)
{
    return inquiry->fault == CB_LOW_BANDWIDTH ? 1 / value : value;
}

static double cost(const struct inquiry *inquiry, int from, int to)
{
    const struct cb_cell *cell = cb_cell_of(inquiry->matrix, from, to);
    if (cell->tests == 0)
        return INFINITY;
    return inquiry->fault == CB_LOW_BANDWIDTH ? 1 / cell->best.mb_per_s[from > to] : cell->best.latency_us;
}

static double link_cost(const struct inquiry *inquiry, struct cb_pair pair)
{
    return fmax(cost(inquiry, pair.a, pair.b), cost(inquiry, pair.b, pair.a));
}

static double node_cost(const struct node *node)
{
    return fmax(node->send, node->receive);
}

static int compare_costs(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

/* The cost that a `part`th of the list lies below. Frees the list. */
static double take_quantile(double *costs, int64_t count, int part)
{
    qsort(costs, (size_t)count, sizeof *costs, compare_costs);
    double quantile = count ? costs[(count - 1) / part] : INFINITY;
    free(costs);
    return quantile;
}

static double quantile_of_nodes(const struct inquiry *inquiry, int part)
{
    double *costs = cb_alloc(inquiry->matrix->nodes, sizeof *costs);
    for (int node = 0; node < inquiry->matrix->nodes; node++)
        costs[node] = node_cost(&inquiry->nodes[node]);
    return take_quantile(costs, inquiry->matrix->nodes, part);
}

static bool is_between_peers(const struct inquiry *inquiry, struct cb_pair pair)
{
    return !inquiry->nodes[pair.a].suspect && !inquiry->nodes[pair.b].suspect;
}

static double median_link(const struct inquiry *inquiry)
{
    double *costs = cb_alloc(cb_matrix_size(inquiry->matrix), sizeof *costs);
    int64_t count = 0;
    for (struct cb_pair pair = {0}; cb_matrix_next(inquiry->matrix, &pair);)
        if (is_between_peers(inquiry, pair))
            costs[count++] = link_cost(inquiry, pair);
    double median = take_quantile(costs, count, 2);
    return count ? median : inquiry->top;
}

static void rate_nodes(struct inquiry *inquiry)
{
    int count = inquiry->matrix->nodes;
    inquiry->nodes = cb_alloc(count, sizeof *inquiry->nodes);
    for (int i = 0; i < count; i++) {
        struct node *node = &inquiry->nodes[i];
        *node = (struct node){INFINITY, INFINITY, cb_pair_of(i, (i + 1) % count), false};
        for (int other = 0; other < count; other++) {
            if (other == i)
                continue;
            node->send = fmin(node->send, cost(inquiry, i, other));
            node->receive = fmin(node->receive, cost(inquiry, other, i));
            if (link_cost(inquiry, cb_pair_of(i, other)) < link_cost(inquiry, node->nearest))
                node->nearest = cb_pair_of(i, other);
        }
    }
}

static void suspect_nodes_above(struct inquiry *inquiry, double bar)
{
    for (int node = 0; node < inquiry->matrix->nodes; node++)
        inquiry->nodes[node].suspect = node_cost(&inquiry->nodes[node]) > bar;
}

/* `there` and `back` are the costs of the two directions, and `peers` is infinite if there are none. */
static struct cb_finding describe(const struct inquiry *inquiry, double there, double back, double peers)
{
    double bar = fmin(peers * inquiry->tolerance, inquiry->limit), worse = fmax(there, back);
    return (struct cb_finding){
        .fault = inquiry->fault,
        .node = -1,
        .links = 1,
        .way = fmin(there, back) > bar ? CB_BOTH_WAYS
               : there > back          ? CB_SENDING
                                       : CB_RECEIVING,
        .figure = convert(inquiry, worse),
        .peers = isfinite(peers) ? convert(inquiry, peers) : 0,
        .limit = worse > inquiry->limit ? convert(inquiry, inquiry->limit) : 0,
    };
}

static struct cb_finding describe_link(const struct inquiry *inquiry, struct cb_pair pair, double peers)
{
    struct cb_finding finding =
        describe(inquiry, cost(inquiry, pair.a, pair.b), cost(inquiry, pair.b, pair.a), peers);
    finding.scope = CB_OF_LINK;
    finding.pair = pair;
    finding.retests = cb_cell_of(inquiry->matrix, pair.a, pair.b)->tests_alone;
    return finding;
}

/* If even the best link misses the limit, no part is more to blame than another. */
static bool judge_fabric(const struct inquiry *inquiry)
{
    struct cb_pair best = inquiry->nodes[0].nearest;
    int links = 0;
    for (struct cb_pair pair = {0}; cb_matrix_next(inquiry->matrix, &pair); links++)
        if (link_cost(inquiry, pair) < link_cost(inquiry, best))
            best = pair;
    if (link_cost(inquiry, best) <= inquiry->limit)
        return false;
    struct cb_finding finding = describe_link(inquiry, best, INFINITY);
    finding.scope = links > 1 ? CB_OF_FABRIC : CB_OF_LINK;
    finding.links = links;
    if (finding.retests < PROOFS)
        cb_verdict_retest(inquiry->verdict, best);
    else
        cb_verdict_find(inquiry->verdict, finding);
    return true;
}

/* Nodes that follow each other mostly share a switch. The sweep may have spoilt just those few fast links. */
static bool retest_with_neighbour(const struct inquiry *inquiry, int node)
{
    for (int other = node - 1; other <= node + 1; other += 2) {
        if (other < 0 || other == inquiry->matrix->nodes || (other < node && inquiry->nodes[other].suspect))
            continue; /* a suspect before it asks for that test itself */
        if (cb_cell_of(inquiry->matrix, node, other)->tests_alone < CB_WITNESS_TESTS) {
            cb_verdict_retest(inquiry->verdict, cb_pair_of(node, other));
            return true;
        }
    }
    return false;
}

/* Gives a suspect its best chances: with good partners, in turn, and the most promising first. */
static void judge_node(const struct inquiry *inquiry, int node, double peers)
{
    struct cb_finding finding =
        describe(inquiry, inquiry->nodes[node].send, inquiry->nodes[node].receive, peers);
    struct cb_pair next = {0};
    int least = 0, partners = 0, tried = 0;
    finding.links = 0;
    for (int other = 0; other < inquiry->matrix->nodes; other++) {
        if (inquiry->nodes[other].suspect)
            continue;
        struct cb_pair pair = cb_pair_of(node, other);
        const struct cb_cell *cell = cb_cell_of(inquiry->matrix, node, other);
        if (partners++ == 0 || cell->tests_alone < least ||
            (cell->tests_alone == least && link_cost(inquiry, pair) < link_cost(inquiry, next))) {
            next = pair;
            least = cell->tests_alone;
        }
        tried += cell->tests_alone > 0;
        finding.links += cell->tests > 0;
        finding.retests += cell->tests_alone;
    }
    finding.scope = CB_OF_NODE;
    finding.node = node;
    finding.pair = inquiry->nodes[node].nearest;
    bool heard = partners > PROOFS ? tried >= PROOFS : least >= CB_WITNESS_TESTS;
    if (partners > 0 && (finding.retests < PROOFS || !heard))
        cb_verdict_retest(inquiry->verdict, next);
    else if (!retest_with_neighbour(inquiry, node))
        cb_verdict_find(inquiry->verdict, finding);
}

static void judge_nodes(struct inquiry *inquiry)
{
    /* A node that is alone on its switch has no near link, so it is held to the usual latency, not the best.
     * The usual bandwidth is no yardstick: where uplinks are shared, the sweep itself lowers it. */
    double peers = inquiry->top;
    if (inquiry->fault == CB_HIGH_LATENCY) {
        suspect_nodes_above(inquiry, inquiry->top * inquiry->tolerance);
        peers = fmax(peers, median_link(inquiry));
    }
    suspect_nodes_above(inquiry, fmin(peers * inquiry->tolerance, inquiry->limit));
    for (int node = 0; node < inquiry->matrix->nodes; node++)
        if (inquiry->nodes[node].suspect)
            judge_node(inquiry, node, peers);
}

/* The best way round a link, in its slower direction. */
struct detour {
    bool exists;
    double cost;        /* of its dearer leg; infinite if that was never measured */
    struct cb_pair leg; /* that one */
};

static struct detour find_detour(const struct inquiry *inquiry, struct cb_pair pair)
{
    bool forth = cost(inquiry, pair.a, pair.b) >= cost(inquiry, pair.b, pair.a);
    int from = forth ? pair.a : pair.b, to = forth ? pair.b : pair.a;
    struct detour best = {0};
    double best_cheaper = INFINITY;
    for (int via = 0; via < inquiry->matrix->nodes; via++) {
        if (via == from || via == to || inquiry->nodes[via].suspect)
            continue;
        double first = cost(inquiry, from, via), second = cost(inquiry, via, to);
        double dearer = first > second ? first : second, cheaper = first > second ? second : first;
        if (!best.exists || dearer < best.cost || (dearer == best.cost && cheaper < best_cheaper)) {
            best = (struct detour){true, dearer, cb_pair_of(via, first > second ? from : to)};
            best_cheaper = cheaper;
        }
    }
    return best;
}

/* Links that are slow, but no slower than the ways round them. */
struct slope {
    struct cb_step step;
    double proven_cost, doubtful_cost; /* the worst of each sort; 0 if there is none */
    struct cb_pair doubtful;           /* the test that would settle the worst doubt */
};

/* Noise can slow a link and the ways round it alike, and so fake a step or hide a bad link in one. */
static void add_to_slope(const struct inquiry *inquiry, struct slope *slope, struct cb_pair pair,
                         struct cb_pair leg)
{
    double worse = link_cost(inquiry, pair);
    bool link_proven = cb_cell_of(inquiry->matrix, pair.a, pair.b)->tests_alone > 0;
    bool proven = link_proven && cb_cell_of(inquiry->matrix, leg.a, leg.b)->tests_alone >= CB_WITNESS_TESTS;
    slope->step.links++;
    if (proven && worse > slope->proven_cost) {
        slope->proven_cost = worse;
        slope->step.example = pair;
        slope->step.figure = convert(inquiry, worse);
        slope->step.within = convert(inquiry, inquiry->top);
    } else if (!proven && worse > slope->doubtful_cost) {
        slope->doubtful_cost = worse;
        slope->doubtful = link_proven ? leg : pair;
    }
}

/* Gathers the suspects as the findings of a scratch verdict. */
static void suspect_links(const struct inquiry *inquiry, struct cb_verdict *suspects, struct slope *slope)
{
    for (struct cb_pair pair = {0}; cb_matrix_next(inquiry->matrix, &pair);) {
        double worse = link_cost(inquiry, pair);
        if (!is_between_peers(inquiry, pair) ||
            worse <= fmin(inquiry->top * inquiry->tolerance, inquiry->limit))
            continue;
        struct detour detour = find_detour(inquiry, pair);
        double peers = fmax(inquiry->top, detour.cost);
        if (!detour.exists || worse > fmin(peers * inquiry->tolerance, inquiry->limit))
            cb_verdict_find(suspects, describe_link(inquiry, pair, peers));
        else if (isinf(detour.cost))
            cb_verdict_retest(inquiry->verdict, detour.leg); /* a quick sweep left it out */
        else
            add_to_slope(inquiry, slope, pair, detour.leg);
    }
}

/* Those whose retests have begun, then the slowest. */
static int most_pressing_first(const void *one, const void *other)
{
    const struct cb_finding *a = one, *b = other;
    int progress = (b->retests > 0) - (a->retests > 0), order = compare_costs(&a->figure, &b->figure);
    return progress ? progress : a->fault == CB_LOW_BANDWIDTH ? order : -order;
}

/* Pairs that share an uplink slow each other down in the sweep, which can make most links suspects. Retesting
 * a few at a time clears those much sooner than one by one. */
static bool thin_out(const struct inquiry *inquiry, const struct cb_verdict *suspects)
{
    struct cb_verdict *verdict = inquiry->verdict;
    for (int i = 0; i < suspects->finding_count; i++) {
        struct cb_pair pair = suspects->findings[i].pair;
        if (cb_cell_of(inquiry->matrix, pair.a, pair.b)->tests == 1)
            cb_verdict_retest(verdict, pair);
    }
    if (verdict->retest_count > CB_ENOUGH_LINKS && inquiry->matrix->nodes >= 2 * CB_NODES_A_THIN_PAIR)
        verdict->company = CB_AMONG_FEW;
    else
        verdict->retest_count = 0;
    return verdict->retest_count > 0;
}

static void try_links(const struct inquiry *inquiry, struct cb_verdict *suspects)
{
    qsort(suspects->findings, (size_t)suspects->finding_count, sizeof *suspects->findings,
          most_pressing_first);
    for (int i = 0; i < suspects->finding_count; i++) {
        if (suspects->findings[i].retests >= PROOFS)
            cb_verdict_find(inquiry->verdict, suspects->findings[i]);
        else if (i < CB_ENOUGH_LINKS)
            cb_verdict_retest(inquiry->verdict, suspects->findings[i].pair);
        else
            inquiry->verdict->unsettled++;
    }
}

static void judge_links(const struct inquiry *inquiry)
{
    struct cb_verdict *verdict = inquiry->verdict, suspects = {0};
    struct slope slope = {0};
    suspect_links(inquiry, &suspects, &slope);
    if (verdict->retest_count == 0 && suspects.finding_count > 0 && !thin_out(inquiry, &suspects))
        try_links(inquiry, &suspects);
    cb_verdict_free(&suspects);

    bool in_doubt = slope.doubtful_cost > slope.proven_cost * inquiry->tolerance;
    if (verdict->retest_count == 0 && in_doubt)
        cb_verdict_retest(verdict, slope.doubtful);
    *(inquiry->fault == CB_LOW_BANDWIDTH ? &verdict->bandwidth_step : &verdict->latency_step) = slope.step;
}

void cb_judge_speed(struct cb_verdict *verdict, const struct cb_matrix *matrix, enum cb_fault fault,
                    struct cb_pair control, double limit)
{
    struct inquiry inquiry = {.verdict = verdict, .matrix = matrix, .fault = fault};
    inquiry.tolerance = fault == CB_LOW_BANDWIDTH ? BANDWIDTH_TOLERANCE : LATENCY_TOLERANCE;
    inquiry.limit = limit > 0 ? convert(&inquiry, limit) : INFINITY;
    rate_nodes(&inquiry);

    /* Not the median: most nodes may be slow. The control counts in case the sweep slowed them all. */
    inquiry.top = fmin(quantile_of_nodes(&inquiry, 4), link_cost(&inquiry, control));
    if (!judge_fabric(&inquiry) && matrix->nodes > 2) {
        judge_nodes(&inquiry);
        if (verdict->retest_count == 0)
            judge_links(&inquiry);
    }
    free(inquiry.nodes);
}

struct cb_pair cb_verdict_control(const struct cb_matrix *matrix)
{
    struct inquiry inquiry = {.matrix = matrix, .fault = CB_LOW_BANDWIDTH};
    rate_nodes(&inquiry);
    double median = quantile_of_nodes(&inquiry, 2);
    int node = 0;
    while (node + 1 < matrix->nodes && node_cost(&inquiry.nodes[node]) != median)
        node++;
    struct cb_pair control = inquiry.nodes[node].nearest;
    free(inquiry.nodes);
    return control;
}

/* Finds slow nodes and links. Both speeds are turned into a cost, of which less is better.
 *
 * A node is slow if even its best link is. A link is slow if some third node is much nearer to both its ends
 * than they are to each other. No tree of switches brings that about, however steep its steps. */
#include "common/base/alloc.h"
#include "suite/check/judges.h"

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

struct search {
    struct cb_verdict *verdict;
    const struct cb_matrix *matrix;
    enum cb_fault fault;
    double tolerance, limit;
    struct node *nodes;
    double top; /* the best link of a good node */
};

/* Its own inverse. */
static double convert(const struct search *search, double value)
{
    return search->fault == CB_LOW_BANDWIDTH ? 1 / value : value;
}

static double cost(const struct search *search, int from, int to)
{
    const struct cb_cell *cell = cb_cell_of(search->matrix, from, to);
    if (cell->tests == 0)
        return INFINITY;
    return search->fault == CB_LOW_BANDWIDTH ? 1 / cell->best.mb_per_s[from > to] : cell->best.latency_us;
}

static double link_cost(const struct search *search, struct cb_pair pair)
{
    return fmax(cost(search, pair.a, pair.b), cost(search, pair.b, pair.a));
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

static double quantile_of_nodes(const struct search *search, int part)
{
    double *costs = cb_alloc(search->matrix->nodes, sizeof *costs);
    for (int node = 0; node < search->matrix->nodes; node++)
        costs[node] = node_cost(&search->nodes[node]);
    return take_quantile(costs, search->matrix->nodes, part);
}

static bool is_between_peers(const struct search *search, struct cb_pair pair)
{
    return !search->nodes[pair.a].suspect && !search->nodes[pair.b].suspect;
}

static double median_link(const struct search *search)
{
    double *costs = cb_alloc(cb_matrix_size(search->matrix), sizeof *costs);
    int64_t count = 0;
    for (struct cb_pair pair = {0}; cb_matrix_next(search->matrix, &pair);)
        if (is_between_peers(search, pair))
            costs[count++] = link_cost(search, pair);
    double median = take_quantile(costs, count, 2);
    return count ? median : search->top;
}

static void rate_nodes(struct search *search)
{
    int count = search->matrix->nodes;
    search->nodes = cb_alloc(count, sizeof *search->nodes);
    for (int i = 0; i < count; i++) {
        struct node *node = &search->nodes[i];
        *node = (struct node){INFINITY, INFINITY, cb_pair_of(i, (i + 1) % count), false};
        for (int other = 0; other < count; other++) {
            if (other == i)
                continue;
            node->send = fmin(node->send, cost(search, i, other));
            node->receive = fmin(node->receive, cost(search, other, i));
            if (link_cost(search, cb_pair_of(i, other)) < link_cost(search, node->nearest))
                node->nearest = cb_pair_of(i, other);
        }
    }
}

static void suspect_nodes_above(struct search *search, double bar)
{
    for (int node = 0; node < search->matrix->nodes; node++)
        search->nodes[node].suspect = node_cost(&search->nodes[node]) > bar;
}

/* `there` and `back` are the costs of the two directions, and `peers` is infinite if there are none. */
static struct cb_finding describe(const struct search *search, double there, double back, double peers)
{
    double bar = fmin(peers * search->tolerance, search->limit), worse = fmax(there, back);
    return (struct cb_finding){
        .fault = search->fault,
        .node = -1,
        .links = 1,
        .way = fmin(there, back) > bar ? CB_BOTH_WAYS
               : there > back          ? CB_SENDING
                                       : CB_RECEIVING,
        .figure = convert(search, worse),
        .peers = isfinite(peers) ? convert(search, peers) : 0,
        .limit = worse > search->limit ? convert(search, search->limit) : 0,
    };
}

static struct cb_finding describe_link(const struct search *search, struct cb_pair pair, double peers)
{
    struct cb_finding finding =
        describe(search, cost(search, pair.a, pair.b), cost(search, pair.b, pair.a), peers);
    finding.scope = CB_OF_LINK;
    finding.pair = pair;
    finding.retests = cb_cell_of(search->matrix, pair.a, pair.b)->tests_alone;
    return finding;
}

/* If even the best link misses the limit, no part is more to blame than another. */
static bool judge_fabric(const struct search *search)
{
    struct cb_pair best = search->nodes[0].nearest;
    int links = 0;
    for (struct cb_pair pair = {0}; cb_matrix_next(search->matrix, &pair); links++)
        if (link_cost(search, pair) < link_cost(search, best))
            best = pair;
    if (link_cost(search, best) <= search->limit)
        return false;
    struct cb_finding finding = describe_link(search, best, INFINITY);
    finding.scope = links > 1 ? CB_OF_FABRIC : CB_OF_LINK;
    finding.links = links;
    if (finding.retests < PROOFS)
        cb_verdict_retest(search->verdict, best);
    else
        cb_verdict_find(search->verdict, finding);
    return true;
}

/* Nodes that follow each other mostly share a switch. The sweep may have spoilt just those few fast links. */
static bool retest_with_neighbour(const struct search *search, int node)
{
    for (int other = node - 1; other <= node + 1; other += 2) {
        if (other < 0 || other == search->matrix->nodes || (other < node && search->nodes[other].suspect))
            continue; /* a suspect before it asks for that test itself */
        if (cb_cell_of(search->matrix, node, other)->tests_alone < CB_REFERENCE_TESTS) {
            cb_verdict_retest(search->verdict, cb_pair_of(node, other));
            return true;
        }
    }
    return false;
}

/* Gives a suspect its best chances: with good partners, in turn, and the most promising first. */
static void judge_node(const struct search *search, int node, double peers)
{
    struct cb_finding finding =
        describe(search, search->nodes[node].send, search->nodes[node].receive, peers);
    struct cb_pair next = {0};
    int least = 0, partners = 0, tried = 0;
    finding.links = 0;
    for (int other = 0; other < search->matrix->nodes; other++) {
        if (search->nodes[other].suspect)
            continue;
        struct cb_pair pair = cb_pair_of(node, other);
        const struct cb_cell *cell = cb_cell_of(search->matrix, node, other);
        if (partners++ == 0 || cell->tests_alone < least ||
            (cell->tests_alone == least && link_cost(search, pair) < link_cost(search, next))) {
            next = pair;
            least = cell->tests_alone;
        }
        tried += cell->tests_alone > 0;
        finding.links += cell->tests > 0;
        finding.retests += cell->tests_alone;
    }
    finding.scope = CB_OF_NODE;
    finding.node = node;
    finding.pair = search->nodes[node].nearest;
    bool heard = partners > PROOFS ? tried >= PROOFS : least >= CB_REFERENCE_TESTS;
    if (partners > 0 && (finding.retests < PROOFS || !heard))
        cb_verdict_retest(search->verdict, next);
    else if (!retest_with_neighbour(search, node))
        cb_verdict_find(search->verdict, finding);
}

static void judge_nodes(struct search *search)
{
    /* A node that is alone on its switch has no near link, so it is held to the usual latency, not the best.
     * The usual bandwidth is no yardstick: where uplinks are shared, the sweep itself lowers it. */
    double peers = search->top;
    if (search->fault == CB_HIGH_LATENCY) {
        suspect_nodes_above(search, search->top * search->tolerance);
        peers = fmax(peers, median_link(search));
    }
    suspect_nodes_above(search, fmin(peers * search->tolerance, search->limit));
    for (int node = 0; node < search->matrix->nodes; node++)
        if (search->nodes[node].suspect)
            judge_node(search, node, peers);
}

/* The best way round a link, in its slower direction. */
struct detour {
    bool exists;
    double cost;        /* of its dearer leg; infinite if that was never measured */
    struct cb_pair leg; /* that one */
};

static struct detour find_detour(const struct search *search, struct cb_pair pair)
{
    bool forth = cost(search, pair.a, pair.b) >= cost(search, pair.b, pair.a);
    int from = forth ? pair.a : pair.b, to = forth ? pair.b : pair.a;
    struct detour best = {0};
    double best_cheaper = INFINITY;
    for (int via = 0; via < search->matrix->nodes; via++) {
        if (via == from || via == to || search->nodes[via].suspect)
            continue;
        double first = cost(search, from, via), second = cost(search, via, to);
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
static void add_to_slope(const struct search *search, struct slope *slope, struct cb_pair pair,
                         struct cb_pair leg)
{
    double worse = link_cost(search, pair);
    bool link_proven = cb_cell_of(search->matrix, pair.a, pair.b)->tests_alone > 0;
    bool proven = link_proven && cb_cell_of(search->matrix, leg.a, leg.b)->tests_alone >= CB_REFERENCE_TESTS;
    slope->step.links++;
    if (proven && worse > slope->proven_cost) {
        slope->proven_cost = worse;
        slope->step.example = pair;
        slope->step.figure = convert(search, worse);
        slope->step.within = convert(search, search->top);
    } else if (!proven && worse > slope->doubtful_cost) {
        slope->doubtful_cost = worse;
        slope->doubtful = link_proven ? leg : pair;
    }
}

/* Gathers the suspects as the findings of a scratch verdict. */
static void suspect_links(const struct search *search, struct cb_verdict *suspects, struct slope *slope)
{
    for (struct cb_pair pair = {0}; cb_matrix_next(search->matrix, &pair);) {
        double worse = link_cost(search, pair);
        if (!is_between_peers(search, pair) || worse <= fmin(search->top * search->tolerance, search->limit))
            continue;
        struct detour detour = find_detour(search, pair);
        double peers = fmax(search->top, detour.cost);
        if (!detour.exists || worse > fmin(peers * search->tolerance, search->limit))
            cb_verdict_find(suspects, describe_link(search, pair, peers));
        else if (isinf(detour.cost))
            cb_verdict_retest(search->verdict, detour.leg); /* a quick sweep left it out */
        else
            add_to_slope(search, slope, pair, detour.leg);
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
static bool thin_out(const struct search *search, const struct cb_verdict *suspects)
{
    struct cb_verdict *verdict = search->verdict;
    for (int i = 0; i < suspects->finding_count; i++) {
        struct cb_pair pair = suspects->findings[i].pair;
        if (cb_cell_of(search->matrix, pair.a, pair.b)->tests == 1)
            cb_verdict_retest(verdict, pair);
    }
    if (verdict->retest_count > CB_ENOUGH_LINKS && search->matrix->nodes >= 2 * CB_NODES_A_THIN_PAIR)
        verdict->load = CB_AMONG_FEW;
    else
        verdict->retest_count = 0;
    return verdict->retest_count > 0;
}

static void try_links(const struct search *search, struct cb_verdict *suspects)
{
    qsort(suspects->findings, (size_t)suspects->finding_count, sizeof *suspects->findings,
          most_pressing_first);
    for (int i = 0; i < suspects->finding_count; i++) {
        if (suspects->findings[i].retests >= PROOFS)
            cb_verdict_find(search->verdict, suspects->findings[i]);
        else if (i < CB_ENOUGH_LINKS)
            cb_verdict_retest(search->verdict, suspects->findings[i].pair);
        else
            search->verdict->unsettled++;
    }
}

static void judge_links(const struct search *search)
{
    struct cb_verdict *verdict = search->verdict, suspects = {0};
    struct slope slope = {0};
    suspect_links(search, &suspects, &slope);
    if (verdict->retest_count == 0 && suspects.finding_count > 0 && !thin_out(search, &suspects))
        try_links(search, &suspects);
    cb_verdict_free(&suspects);

    bool in_doubt = slope.doubtful_cost > slope.proven_cost * search->tolerance;
    if (verdict->retest_count == 0 && in_doubt)
        cb_verdict_retest(verdict, slope.doubtful);
    *(search->fault == CB_LOW_BANDWIDTH ? &verdict->bandwidth_step : &verdict->latency_step) = slope.step;
}

void cb_judge_speed(struct cb_verdict *verdict, const struct cb_matrix *matrix, enum cb_fault fault,
                    struct cb_pair control, double limit)
{
    struct search search = {.verdict = verdict, .matrix = matrix, .fault = fault};
    search.tolerance = fault == CB_LOW_BANDWIDTH ? BANDWIDTH_TOLERANCE : LATENCY_TOLERANCE;
    search.limit = limit > 0 ? convert(&search, limit) : INFINITY;
    rate_nodes(&search);

    /* Not the median: most nodes may be slow. The control counts in case the sweep slowed them all. */
    search.top = fmin(quantile_of_nodes(&search, 4), link_cost(&search, control));
    if (!judge_fabric(&search) && matrix->nodes > 2) {
        judge_nodes(&search);
        if (verdict->retest_count == 0)
            judge_links(&search);
    }
    free(search.nodes);
}

struct cb_pair cb_verdict_control(const struct cb_matrix *matrix)
{
    struct search search = {.matrix = matrix, .fault = CB_LOW_BANDWIDTH};
    rate_nodes(&search);
    double median = quantile_of_nodes(&search, 2);
    int node = 0;
    while (node + 1 < matrix->nodes && node_cost(&search.nodes[node]) != median)
        node++;
    struct cb_pair control = search.nodes[node].nearest;
    free(search.nodes);
    return control;
}

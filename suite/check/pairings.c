#include "suite/check/pairings.h"

#include "common/base/alloc.h"
#include "common/stats/median.h"
#include "suite/check/rounds.h"
#include "suite/check/statements.h"
#include "suite/check/summary.h"

/* In trial times of 20 ms: a pairing takes an eighth of a second, and the default load 3 s. That is long
 * enough to show a link that is slow for a second or two, and short beside the rest of a check. */
enum { TRIALS_PER_PAIRING = 6, TRIALS_PER_DEFAULT_LOAD = 150, MAX_EXTENSION = 3, MIN_PAIRINGS = 8 };

struct load {
    struct cb_check *check;
    int count, *nodes; /* those that take part */
    int usual_ranks;   /* of the median node */
    struct cb_assignment *assignments;
};

static int ranks_on(const struct load *load, int node)
{
    return cb_node_size(&load->check->workers.own.by_node, node);
}

static struct cb_assignment assign(const struct load *load, int node, int partner, enum cb_task task)
{
    const struct cb_check *check = load->check;
    struct cb_check_order *order = cb_workers_new_order(&check->workers, task, 0);
    order->peer = partner;
    order->on_gpu = check->results.gpu_count > 0;
    order->seconds =
        fmin(TRIALS_PER_PAIRING * check->own->trial_ms / 1e3, check->results.load.seconds / MIN_PAIRINGS);
    return (struct cb_assignment){cb_node_rank(&check->workers.own.by_node, node, 0), order,
                                  .partner_node = partner};
}

/* A node that has failed would only slow its partners. */
static void choose_nodes(struct load *load)
{
    const struct cb_check_results *results = &load->check->results;
    double *ranks = cb_alloc(results->nodes.count, sizeof *ranks);
    for (int node = 0; node < results->nodes.count; node++) {
        if (!results->bad[node] && !results->lost[node]) {
            ranks[load->count] = ranks_on(load, node);
            load->nodes[load->count++] = node;
        }
    }
    load->usual_ranks = load->count ? (int)cb_select(ranks, load->count, (load->count - 1) / 2) : 0;
    free(ranks);
}

/* Every other pairing crosses the middle of the host list, which fills the top of a tree. The rest are at
 * random. */
static void order_nodes(int *order, int count, int64_t pairing)
{
    int half = count / 2;
    if (pairing % 2)
        cb_shuffle(order, count, (uint64_t)pairing);
    for (int i = 0; i < count && pairing % 2 == 0; i++)
        order[i] = i < half ? i : half + (int)((i + pairing / 2) % (count - half));
}

/* Returns whether any pair could run. */
static bool run_pairing(const struct load *load, double at_s)
{
    struct cb_check_results *results = &load->check->results;
    struct cb_load_tally *tally = &results->load;
    int *order = cb_alloc(load->count, sizeof *order), half = load->count / 2, assigned = 0, finished = 0;
    order_nodes(order, load->count, tally->pairings);
    for (int i = 0; i < half; i++) {
        struct cb_pair pair = cb_pair_of(load->nodes[order[i]], load->nodes[order[half + i]]);
        for (int end = 0; end < 2 && cb_can_test(load->check, pair); end++)
            load->assignments[assigned++] =
                assign(load, end ? pair.b : pair.a, end ? pair.a : pair.b, CB_RUN_LOAD);
    }
    cb_run_round(load->check, load->assignments, assigned, "under load");
    struct cb_load_pair *pairs = cb_alloc(half, sizeof *pairs);
    for (const struct cb_assignment *a = load->assignments, *b = a + 1; a < load->assignments + assigned;
         a += 2, b += 2) {
        struct cb_pair pair = {b->partner_node, a->partner_node};
        if (a->reply.kind != CB_DONE || b->reply.kind != CB_DONE)
            continue;
        bool is_usual = cb_min(ranks_on(load, pair.a), ranks_on(load, pair.b)) == load->usual_ranks;
        pairs[finished++] = (struct cb_load_pair){
            pair, is_usual ? cb_link_height(&results->switches, pair) : -1, a->reply.load.mb_per_s,
            a->reply.load.lost_pct, a->reply.load.wrong_bytes + b->reply.load.wrong_bytes > 0};
        tally->node[pair.a].wrong_bytes += a->reply.load.wrong_bytes;
        tally->node[pair.b].wrong_bytes += b->reply.load.wrong_bytes;
        for (int i = 0; i < a->reply.load.latency_count; i++)
            cb_histogram_add(&tally->latencies, a->reply.load.latencies_us[i]);
    }
    cb_load_tally_add(tally, pairs, finished, at_s);
    free(pairs);
    free(order);
    int alive = 0;
    for (int i = 0; i < load->count; i++)
        alive += !results->lost[load->nodes[i]];
    return alive > 2 || assigned > 0;
}

static void watch_ports(const struct load *load, enum cb_task task)
{
    struct cb_check_results *results = &load->check->results;
    int assigned = 0;
    for (int i = 0; i < load->count && !cb_check_must_end(load->check); i++)
        if (!results->lost[load->nodes[i]])
            load->assignments[assigned++] = assign(load, load->nodes[i], load->nodes[i], task);
    cb_run_round(load->check, load->assignments, assigned, "reading the counters");
    for (const struct cb_assignment *each = load->assignments; each < load->assignments + assigned; each++)
        if (each->reply.kind == CB_DONE)
            cb_nodes_add_growths(&results->nodes, each->partner_node, &each->reply.end.growths);
}

/* Drops that an outage has caused are explained by it. */
static void state_unless_explained(void *context, const struct cb_finding *finding)
{
    struct cb_check *check = context;
    if (finding->fault == CB_CORRUPTS || !check->results.nodes.node[finding->node].had_outage)
        cb_state_finding(check, finding);
}

void cb_check_load(struct cb_check *check)
{
    struct cb_check_results *results = &check->results;
    const struct cb_timer *timer = &check->job->timer;
    int nodes = results->nodes.count;
    bool is_default = check->own->load_s == CB_UNSET;
    double seconds = is_default ? TRIALS_PER_DEFAULT_LOAD * check->own->trial_ms / 1e3 : check->own->load_s,
           at_s = 0;
    struct load load = {check, .nodes = cb_alloc(nodes, sizeof(int)),
                        .assignments = cb_alloc(nodes, sizeof *load.assignments)};
    choose_nodes(&load);
    if (seconds > 0 && load.count > 1 && !cb_check_must_end(check)) {
        cb_load_tally_init(&results->load, nodes, seconds);
        watch_ports(&load, CB_WATCH_PORTS);
        int64_t began_ns = cb_timer_ns(timer);
        while ((at_s < seconds ||
                (is_default && at_s < MAX_EXTENSION * seconds && cb_load_is_undecided(&results->load))) &&
               !cb_check_must_end(check) && run_pairing(&load, at_s))
            at_s = (double)(cb_timer_ns(timer) - began_ns) / CB_SECOND;
        watch_ports(&load, CB_READ_PORTS);
        results->load.ran_s = at_s;
        cb_load_judge(&results->load, state_unless_explained, check);
    }
    if (results->load.latencies.total > 0)
        cb_summary_load(stdout, results);
    free(load.assignments);
    free(load.nodes);
}

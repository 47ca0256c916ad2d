#include "suite/check/rails.h"

#include "common/base/alloc.h"
#include "suite/check/rounds.h"

enum { MAX_RAILS = 64 };

struct search {
    struct cb_nodes *nodes;
    int *ranks;              /* by node: those being probed */
    int (*found)[MAX_RAILS]; /* by node and port: the first rank whose new ports begin there, plus one */
};

static void take_ends(void *context, struct cb_pair pair, int index, const struct cb_end ends[2])
{
    (void)index;
    struct search *search = context;
    for (int end = 0; end < 2; end++) {
        int node = end ? pair.b : pair.a;
        uint64_t new_rails = ends[end].found.rails & ~search->nodes->node[node].rails;
        if (new_rails)
            search->found[node][__builtin_ctzll(new_rails)] = search->ranks[node] + 1;
        cb_nodes_add_end(search->nodes, node, &ends[end]);
    }
}

static bool has_more(const struct cb_by_node *by_node, const struct cb_nodes *nodes, int index, int turn)
{
    const struct cb_node *node = &nodes->node[index];
    int ranks = cb_node_size(by_node, index);
    return turn == 0 ? ranks > 1 && node->active_ports > 1 : turn < ranks && cb_node_untested_ports(node) > 0;
}

/* Neighbours probe each other, and an odd last node its neighbour afterwards. False if no node needs it. */
static bool probe_turn(struct search *search, struct cb_check *check, int turn)
{
    const struct cb_by_node *by_node = &check->workers.own.by_node;
    int count = search->nodes->count, pair_count = 0;
    struct cb_pair *pairs = cb_alloc(count / 2, sizeof *pairs), last = {count - 2, count - 1};
    bool any = false;
    for (int node = 0; node < count; node++) {
        any |= has_more(by_node, search->nodes, node, turn);
        search->ranks[node] = cb_node_rank(by_node, node, turn % cb_node_size(by_node, node));
        if (node % 2)
            pairs[pair_count++] = (struct cb_pair){node - 1, node};
    }
    struct cb_pair_round round = {search->ranks, .probes = true, .stage = "finding the rails",
                                  .visit = take_ends, .context = search};
    if (any)
        cb_run_pairs(check, &round, pairs, pair_count);
    if (any && count % 2)
        cb_run_pairs(check, &round, &last, 1);
    free(pairs);
    return any;
}

struct cb_rail_ranks cb_rails_find(struct cb_check *check)
{
    const struct cb_by_node *by_node = &check->workers.own.by_node;
    struct cb_nodes *nodes = &check->results.nodes;
    struct search search = {nodes, cb_alloc(nodes->count, sizeof(int)),
                            cb_alloc(nodes->count, sizeof *search.found)};
    for (int turn = 0; !cb_check_must_end(check) && probe_turn(&search, check, turn);)
        turn++;

    /* In the order of the ports, so that a rail has the same port on nodes that are alike. */
    struct cb_rail_ranks rails = {.count = 1};
    int *counts = search.ranks;
    for (int node = 0; node < nodes->count; node++) {
        counts[node] = 0;
        for (int port = 0; port < MAX_RAILS; port++)
            if (search.found[node][port])
                search.found[node][counts[node]++] = search.found[node][port];
        rails.count = (int)cb_max(rails.count, counts[node]);
    }
    rails.ranks = cb_alloc((int64_t)rails.count * nodes->count, sizeof *rails.ranks);
    for (int rail = 0; rail < rails.count; rail++)
        for (int node = 0; node < nodes->count; node++)
            rails.ranks[rail * nodes->count + node] =
                counts[node] ? search.found[node][rail % counts[node]] - 1 : cb_node_rank(by_node, node, 0);
    free(search.ranks);
    free(search.found);
    return rails;
}

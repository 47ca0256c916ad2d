/* The verdict on made-up pairings of the load. */
#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/load_tally.h"
#include "tests/unit/check.h"

enum { MAX_NODES = 64, TRIALS = 300 };

static struct cb_finding findings[MAX_NODES];
static int finding_count;

struct made_up_load {
    int nodes, pairings;
    double collisions;         /* the share of all pairs that get half their speed by chance */
    int slow_node;             /* has half its speed */
    int slow_from, slow_until; /* in these pairings */
    int lost_pct;              /* by the slow node, meanwhile */
    bool corrupts;             /* the slow node's pairs have corrupt data instead */
};

static void note_finding(void *context, const struct cb_finding *finding)
{
    (void)context;
    findings[finding_count++] = *finding;
}

static void play(struct made_up_load load)
{
    struct cb_load_tally tally;
    cb_load_tally_init(&tally, load.nodes, load.pairings);
    for (int pairing = 0; pairing < load.pairings; pairing++) {
        int order[MAX_NODES];
        struct cb_load_pair pairs[MAX_NODES / 2];
        cb_shuffle(order, load.nodes, (uint64_t)random_below(INT32_MAX));
        for (int i = 0; i < load.nodes / 2; i++) {
            struct cb_pair pair = cb_pair_of(order[i], order[load.nodes / 2 + i]);
            bool slow = (pair.a == load.slow_node || pair.b == load.slow_node) && load.slow_from <= pairing &&
                        pairing < load.slow_until;
            double mb_per_s = ((slow && !load.corrupts) || random_unit() < load.collisions ? 6000 : 12000) *
                              exp(0.05 * random_normal());
            pairs[i] =
                (struct cb_load_pair){pair, 0, mb_per_s, slow ? load.lost_pct : 0, slow && load.corrupts};
        }
        cb_load_tally_add(&tally, pairs, load.nodes / 2, pairing);
    }
    finding_count = 0;
    cb_load_judge(&tally, note_finding, NULL);
    cb_load_tally_free(&tally);
}

static bool names_only(enum cb_fault fault, int node)
{
    return finding_count == 1 && findings[0].fault == fault && findings[0].scope == CB_OF_NODE &&
           findings[0].node == node;
}

static void a_node_whose_bandwidth_halves_now_and_then_is_named_and_not_its_partners(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        int nodes = 4 + 2 * (int)random_below(31), node = (int)random_below(nodes);
        play((struct made_up_load){nodes, 80, .slow_node = node, .slow_from = 20, .slow_until = 36});
        CHECK(names_only(CB_THROUGHPUT_DROPS, node));
    }
}

static void a_node_that_is_always_slow_under_load_is_named_and_not_its_partners(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        play((struct made_up_load){4 + 2 * (int)random_below(31), 24, .slow_node = 2, .slow_until = 24});
        CHECK(names_only(CB_LOW_BANDWIDTH, 2));
    }
}

static void drops_that_a_busy_cpu_explains_fail_nothing(void)
{
    play((struct made_up_load){8, 80, .slow_node = 2, .slow_until = 30, .lost_pct = 50});
    CHECK(finding_count == 0);
}

static void drops_that_hit_all_nodes_alike_seldom_fail_one(void)
{
    int failed = 0;
    for (int trial = 0; trial < 10 * TRIALS; trial++) {
        play((struct made_up_load){4 + (int)random_below(61), 24, .collisions = 0.4 * random_unit()});
        failed += finding_count > 0 && cb_finding_status(&findings[0]) == CB_UNEXPECTED;
    }
    CHECK(failed <= 10 * TRIALS / 200);
}

static void a_node_that_corrupts_data_is_named_and_not_its_partners(void)
{
    play((struct made_up_load){16, 24, .slow_node = 3, .slow_until = 6, .corrupts = true});
    CHECK(names_only(CB_CORRUPTS, 3));
    play((struct made_up_load){16, 24, .slow_node = 3, .slow_until = 1, .corrupts = true});
    CHECK(finding_count == 1 && findings[0].scope == CB_OF_LINK);
}

int main(void)
{
    RUN(a_node_that_corrupts_data_is_named_and_not_its_partners);
    RUN(a_node_whose_bandwidth_halves_now_and_then_is_named_and_not_its_partners);
    RUN(a_node_that_is_always_slow_under_load_is_named_and_not_its_partners);
    RUN(drops_that_a_busy_cpu_explains_fail_nothing);
    RUN(drops_that_hit_all_nodes_alike_seldom_fail_one);
    return failures > 0;
}

/* Whole checks of tapered trees, and of fabrics with 3% noise. With arguments, it plays one tree and prints
 * its costs: NODES quick|full healthy|faulty. */
#include "tests/unit/made_up_fabric.h"

#include <sys/resource.h>

static struct flaw *node_flaws;

static struct flaw *flaw_of_ends(int sender, int receiver)
{
    static struct flaw flaw;
    flaw = node_flaws[sender];
    flaw.bandwidth_loss = fmax(flaw.bandwidth_loss, node_flaws[receiver].bandwidth_loss);
    return &flaw;
}

/* Leaves of 32 with half as many uplinks. */
static void build_tree(int nodes, bool quick)
{
    free(node_flaws);
    node_flaws = cb_alloc(nodes, sizeof *node_flaws);
    fabric = (struct fabric){nodes,
                             32,
                             quick,
                             .far_latency = 1.3,
                             .far_bandwidth = 1,
                             .uplink = 16,
                             .noise = 0.03,
                             .rules = usual_rules,
                             .flaw_of = flaw_of_ends};
}

/* From 4 to 200 nodes, on one switch or on leaves of any size that share their uplinks or are simply slow. */
static void build_any(void)
{
    build_tree(4 + (int)random_below(197) / (1 + (int)random_below(8)), random_below(2));
    fabric.leaf = random_below(3) ? 8 + (int)random_below(25) : fabric.nodes;
    fabric.nodes -= fabric.nodes % fabric.leaf < 3 ? fabric.nodes % fabric.leaf : 0;
    fabric.uplink = fabric.leaf / 2.0;
    fabric.switches_given = random_below(2);
    if (random_below(3) == 0) {
        fabric.uplink = 0;
        fabric.far_bandwidth = 0.5;
    }
}

static int count_findings(enum cb_fault fault, enum cb_scope scope)
{
    int count = 0;
    for (int i = 0; i < verdict.finding_count; i++)
        count += verdict.findings[i].fault == fault && verdict.findings[i].scope == scope;
    return count;
}

static bool finds_only(enum cb_fault fault, enum cb_scope scope, int count)
{
    play();
    return verdict.finding_count == count && count_findings(fault, scope) == count;
}

static bool is_leaf_of(const struct cb_finding *finding, int leaf)
{
    return finding->level == 0 && finding->index == switches.level[0].of[leaf * fabric.leaf + 1];
}

static void a_node_15_percent_slow_is_named_and_health_is_not(void)
{
    enum { TRIALS = 1000 };
    int named = 0, failed = 0, doubted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build_any();
        enum cb_status status = play();
        failed += status == CB_UNEXPECTED;
        doubted += status == CB_UNCONFIRMED;
        int node = (int)random_below(fabric.nodes);
        node_flaws[node].bandwidth_loss = 0.15;
        named += finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 1) && verdict.findings[0].node == node;
    }
    printf("# of %d: a slow node is named, and nothing else, in %d; a healthy fabric fails in %d, is "
           "unconfirmed in %d\n",
           TRIALS, named, failed, doubted);
    CHECK(named >= TRIALS * 99 / 100 && failed + doubted <= TRIALS / 100);
}

static void most_nodes_can_be_slow(void)
{
    for (int trial = 0; trial < 20; trial++) {
        build_tree(16, trial % 2);
        fabric.noise = 0.01;
        for (int node = 0; node < 13; node++)
            node_flaws[(node + trial) % 16].bandwidth_loss = 0.75;
        CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 13));
        for (int i = 0; i < verdict.finding_count; i++)
            CHECK(node_flaws[verdict.findings[i].node].bandwidth_loss > 0);
    }
}

static void the_tolerance_decides_on_a_node_at_80_percent(void)
{
    build_tree(4, false);
    fabric.noise = 0.005;
    node_flaws[2].bandwidth_loss = 0.2;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 1) && verdict.findings[0].node == 2);
    fabric.rules.keep[CB_BY_BANDWIDTH] = 0.75;
    CHECK(play() == CB_OK);
}

static void a_share_of_the_rate_is_a_limit(void)
{
    build_tree(96, true);
    fabric.rules.least_share = 0.8;
    CHECK(play() == CB_OK);
    for (int node = 0; node < fabric.nodes; node++)
        node_flaws[node].bandwidth_loss = 0.78;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_FABRIC, 1));
}

static void a_busy_cpu_is_no_fault_of_the_fabric(void)
{
    for (int trial = 0; trial < 50; trial++) {
        build_any();
        int node = (int)random_below(fabric.nodes);
        node_flaws[node] = (struct flaw){.bandwidth_loss = trial % 2 / 2.0, .extra_us = 2000, .lost_pct = 50};
        CHECK(play() == CB_UNCONFIRMED && verdict.findings[0].fault == CB_BUSY_CPU &&
              verdict.findings[0].busy_node == node);
    }
}

static void great_noise_is_seldom_a_failure(void)
{
    int failed = 0, doubted = 0;
    for (int trial = 0; trial < 200; trial++) {
        build_tree(8, false);
        fabric.noise = 0.25;
        enum cb_status status = play();
        failed += status == CB_UNEXPECTED;
        doubted += status == CB_UNCONFIRMED;
    }
    printf("# of 200 healthy fabrics with 25%% noise, %d fail and %d are unconfirmed\n", failed, doubted);
    CHECK(failed <= 4 && doubted > 0);
}

static void a_slow_uplink_or_leaf_is_named_as_that(void)
{
    for (int trial = 0; trial < 40; trial++) {
        build_tree(96 + 32 * (int)random_below(6), trial % 2);
        fabric.switches_given = random_below(2);
        fabric.slow_leaf = (int)random_below(fabric.nodes / 32);
        fabric.uplink_loss = 0.25;
        CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_UPLINK, 1) &&
              is_leaf_of(&verdict.findings[0], fabric.slow_leaf));
        fabric.uplink_loss = 0;
        for (int node = 0; node < 32; node++)
            node_flaws[32 * fabric.slow_leaf + node].bandwidth_loss = 0.5;
        CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_SWITCH, 1) &&
              is_leaf_of(&verdict.findings[0], fabric.slow_leaf));
    }
}

static void a_tree_that_slows_during_the_retests_seldom_fails_an_uplink(void)
{
    enum { TRIALS = 3000 };
    int failed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build_tree(4 * (3 + (int)random_below(6)), false);
        fabric.leaf = 4;
        fabric.uplink = 2;
        fabric.switches_given = true;
        fabric.noise = 0.05;
        fabric.unrest = 0.3;
        fabric.slump_round = cb_schedule_rounds(fabric.nodes, fabric.quick) + (int)random_below(20);
        play();
        failed += count_findings(CB_LOW_BANDWIDTH, CB_OF_UPLINK);
    }
    /* An uplink that is disturbed in every retest cannot be told from a slow one. */
    CHECK(failed <= TRIALS / 300);
}

static void a_baseline_fails_the_whole_or_a_node(void)
{
    float nodes[8][CB_MEASURES] = {{0}};
    struct cb_earlier earlier = {{LINK_MB_PER_S, 1}, nodes};
    build_tree(8, false);
    fabric.noise = 0.01;
    fabric.rules.baseline = &earlier;
    CHECK(play() == CB_OK);
    nodes[5][CB_BY_BANDWIDTH] = 1.25F * LINK_MB_PER_S;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 1) && verdict.findings[0].node == 5);
    earlier.usual[CB_BY_BANDWIDTH] *= 1.25F;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_FABRIC, 1) && verdict.findings[0].baseline > 0);
}

static void add_faults(void)
{
    for (int node = 7; node < fabric.nodes; node += 100)
        node_flaws[node].bandwidth_loss = 0.3;
    fabric.slow_leaf = 2;
    fabric.uplink_loss = 0.5;
}

static bool finds_those_faults(void)
{
    int slow = (fabric.nodes + 92) / 100;
    return play() == CB_UNEXPECTED && verdict.finding_count == slow + 1 &&
           count_findings(CB_LOW_BANDWIDTH, CB_OF_NODE) == slow &&
           count_findings(CB_LOW_BANDWIDTH, CB_OF_UPLINK) == 1;
}

static void quick_checks_take_few_rounds(void)
{
    for (int nodes = 128; nodes <= 3000; nodes += nodes / 2) {
        for (int shared = 0; shared < 2; shared++) {
            build_tree(nodes, true);
            fabric.far_bandwidth = shared ? 1 : 0.5;
            CHECK(play() == CB_OK && rounds <= 8 * log2(nodes));
            add_faults();
            CHECK(finds_those_faults() && rounds <= 8 * log2(nodes));
        }
    }
}

static void a_few_freak_links_hide_no_switch(void)
{
    build_tree(3300, false);
    fabric.noise = 0.036;
    add_faults();
    CHECK(finds_those_faults());
}

static int print_costs(char **argv)
{
    build_tree((int)strtol(argv[1], NULL, 10), strcmp(argv[2], "quick") == 0);
    bool faulty = strcmp(argv[3], "faulty") == 0;
    if (faulty)
        add_faults();
    bool right = faulty ? finds_those_faults() : play() == CB_OK;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"right\": %s, \"rounds\": %d, \"verdict_s\": %.3f, \"mib\": %ld}\n", right ? "true" : "false",
           rounds, verdict_s, usage.ru_maxrss / 1024);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 4)
        return print_costs(argv);
    RUN(a_node_15_percent_slow_is_named_and_health_is_not);
    RUN(most_nodes_can_be_slow);
    RUN(the_tolerance_decides_on_a_node_at_80_percent);
    RUN(a_share_of_the_rate_is_a_limit);
    RUN(a_busy_cpu_is_no_fault_of_the_fabric);
    RUN(great_noise_is_seldom_a_failure);
    RUN(a_slow_uplink_or_leaf_is_named_as_that);
    RUN(a_tree_that_slows_during_the_retests_seldom_fails_an_uplink);
    RUN(a_baseline_fails_the_whole_or_a_node);
    RUN(quick_checks_take_few_rounds);
    RUN(a_few_freak_links_hide_no_switch);
    forget_check();
    free(node_flaws);
    return failures > 0;
}

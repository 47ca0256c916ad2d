/* Whole checks of tapered trees, and of fabrics with 3% noise. With arguments, it plays one tree and prints
 * its costs: NODES quick|full healthy|faulty. */
#include "tests/unit/made_up_fabric.h"

#include <sys/resource.h>

static struct flaw *node_flaws;

enum { MAX_FAULTS = 3 };
static struct fault {
    enum cb_fault fault;
    enum cb_scope scope;
    int index; /* of the node or leaf */
    struct cb_pair pair;
    struct flaw flaw; /* of a link */
} faults[MAX_FAULTS];
static int fault_count;

static struct flaw *flaw_of_ends(int sender, int receiver)
{
    static struct flaw flaw;
    flaw = node_flaws[sender];
    flaw.bandwidth_loss = fmax(flaw.bandwidth_loss, node_flaws[receiver].bandwidth_loss);
    for (struct fault *fault = faults; fault < faults + fault_count; fault++)
        if (fault->scope == CB_OF_LINK && cb_same_pair(fault->pair, cb_pair_of(sender, receiver)))
            return &fault->flaw;
    return &flaw;
}

/* Leaves of 32 with half as many uplinks. */
static void build_tree(int nodes, bool quick)
{
    fault_count = 0;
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
    for (int i = 0; i < finding_count; i++)
        count += findings[i].fault == fault && findings[i].scope == scope;
    return count;
}

static bool finds_only(enum cb_fault fault, enum cb_scope scope, int count)
{
    play();
    return finding_count == count && count_findings(fault, scope) == count;
}

static bool is_leaf_of(const struct cb_finding *finding, int leaf)
{
    return finding->level == 0 && finding->index == switches.level[0].of[leaf * fabric.leaf + 1];
}

static void a_node_15_percent_slow_is_named_and_health_is_not(void)
{
    enum { TRIALS = 1000 };
    int named = 0, failed = 0, unconfirmed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build_any();
        enum cb_status status = play();
        failed += status == CB_UNEXPECTED;
        unconfirmed += status == CB_UNCONFIRMED;
        int node = (int)random_below(fabric.nodes);
        node_flaws[node].bandwidth_loss = 0.15;
        named += finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 1) && findings[0].node == node;
    }
    printf("# of %d: a slow node is named, and nothing else, in %d; a healthy fabric fails in %d, is "
           "unconfirmed in %d\n",
           TRIALS, named, failed, unconfirmed);
    CHECK(named >= TRIALS * 99 / 100 && failed + unconfirmed <= TRIALS / 100);
}

static void most_nodes_can_be_slow(void)
{
    for (int trial = 0; trial < 20; trial++) {
        build_tree(16, trial % 2);
        fabric.noise = 0.01;
        for (int node = 0; node < 13; node++)
            node_flaws[(node + trial) % 16].bandwidth_loss = 0.75;
        CHECK(play() == CB_UNEXPECTED);
        /* A quick check runs out of rounds, and leaves some of them unconfirmed. */
        int named = 0;
        for (int i = 0; i < finding_count; i++) {
            bool is_slow = findings[i].scope == CB_OF_NODE && node_flaws[findings[i].node].bandwidth_loss > 0;
            CHECK(fabric.quick ? is_slow || findings[i].fault == CB_TOO_NOISY
                               : is_slow && findings[i].fault == CB_LOW_BANDWIDTH);
            named += is_slow;
        }
        CHECK(named == 13);
    }
}

static void the_tolerance_decides_on_a_node_at_80_percent(void)
{
    build_tree(4, false);
    fabric.noise = 0.005;
    node_flaws[2].bandwidth_loss = 0.2;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 1) && findings[0].node == 2);
    fabric.rules.threshold[CB_BY_BANDWIDTH] = 0.75;
    CHECK(play() == CB_OK);
}

static void a_share_of_the_rate_is_a_limit(void)
{
    build_tree(96, true);
    fabric.rules.min_share = 0.8;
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
        CHECK(play() == CB_UNCONFIRMED && findings[0].fault == CB_BUSY_CPU && findings[0].busy_node == node);
    }
}

static void great_noise_is_seldom_a_failure(void)
{
    int failed = 0, unconfirmed = 0;
    for (int trial = 0; trial < 200; trial++) {
        build_tree(8, false);
        fabric.noise = 0.25;
        enum cb_status status = play();
        failed += status == CB_UNEXPECTED;
        unconfirmed += status == CB_UNCONFIRMED;
    }
    printf("# of 200 healthy fabrics with 25%% noise, %d fail and %d are unconfirmed\n", failed, unconfirmed);
    CHECK(failed <= 4 && unconfirmed > 0);
}

static void a_slow_uplink_or_leaf_is_named_as_that(void)
{
    for (int trial = 0; trial < 40; trial++) {
        build_tree(96 + 32 * (int)random_below(6), trial % 2);
        fabric.switches_given = random_below(2);
        int slow_leaf = (int)random_below(fabric.nodes / 32);
        fabric.uplink_loss[slow_leaf] = 0.25;
        CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_UPLINK, 1) && is_leaf_of(&findings[0], slow_leaf));
        fabric.uplink_loss[slow_leaf] = 0;
        for (int node = 0; node < 32; node++)
            node_flaws[32 * slow_leaf + node].bandwidth_loss = 0.5;
        CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_SWITCH, 1) && is_leaf_of(&findings[0], slow_leaf));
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
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 1) && findings[0].node == 5);
    earlier.usual[CB_BY_BANDWIDTH] *= 1.25F;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_FABRIC, 1) && findings[0].baseline > 0);
}

static void add_faults(void)
{
    for (int node = 7; node < fabric.nodes; node += 100)
        node_flaws[node].bandwidth_loss = 0.3;
    fabric.uplink_loss[2] = 0.5;
}

static bool finds_those_faults(void)
{
    int slow = (fabric.nodes + 92) / 100;
    return play() == CB_UNEXPECTED && finding_count == slow + 1 &&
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

/* A tree of 4 to 1,024 nodes, with small ones as likely as large ones on a logarithmic scale. It is one
 * switch, or has leaves of 4 to 32 nodes whose uplinks carry all of them or half. */
static void build_seeded_tree(double noise)
{
    int nodes = (int)lround(exp2(2 + 8 * random_unit())), leaf = 4 << random_below(4);
    build_tree(nodes < 2 * leaf ? nodes : nodes - nodes % leaf, nodes > 200 || random_below(2));
    fabric.leaf = nodes < 2 * leaf ? nodes : leaf;
    fabric.uplink = random_below(2) ? fabric.leaf : fabric.leaf / 2.0;
    fabric.switches_given = fabric.leaf < fabric.nodes;
    fabric.noise = noise;
}

static bool has_fault_in_leaf(int leaf)
{
    for (const struct fault *fault = faults; fault < faults + fault_count; fault++)
        if (fault->scope == CB_OF_UPLINK && fault->index == leaf)
            return true;
    return false;
}

static bool has_fault_at(int node)
{
    for (const struct fault *fault = faults; fault < faults + fault_count; fault++)
        if (fault->scope == CB_OF_LINK ? fault->pair.a == node || fault->pair.b == node
                                       : fault->scope == CB_OF_NODE && fault->index == node)
            return true;
    return false;
}

/* Adds a fault that a check can tell from the others: it shares no node or uplink with them, and leaves most
 * leaves healthy. A link is one that --quick tests too. With a `loss`, the fault is that much less bandwidth.
 */
static void add_any_fault(double loss)
{
    int leaves = fabric.nodes / fabric.leaf, node = (int)random_below(fabric.nodes),
        other = node ^ (1 + (int)random_below(3));
    static const enum cb_fault kinds[] = {CB_LOW_BANDWIDTH, CB_LOW_BANDWIDTH, CB_LOW_BANDWIDTH,
                                          CB_HIGH_LATENCY,  CB_COUNTS_ERRORS, CB_CORRUPTS};
    struct fault fault = {loss > 0 ? CB_LOW_BANDWIDTH : kinds[random_below(CB_LENGTH(kinds))],
                          random_below(2) ? CB_OF_NODE : CB_OF_LINK, node, .pair = cb_pair_of(node, other)};
    loss = loss > 0 ? loss : 0.25 + 0.5 * random_unit();
    fault.flaw = (struct flaw){.bandwidth_loss = fault.fault == CB_LOW_BANDWIDTH ? loss : 0,
                               .extra_us = fault.fault == CB_HIGH_LATENCY ? 10 : 0,
                               .erring_tests = fault.fault == CB_COUNTS_ERRORS ? 1000 : 0,
                               .corrupt_tests = fault.fault == CB_CORRUPTS ? 1000 : 0};
    if (fault.fault == CB_LOW_BANDWIDTH && leaves >= 3 + 2 * fault_count && random_below(3) == 0 &&
        !has_fault_in_leaf(node / fabric.leaf)) {
        fault.scope = CB_OF_UPLINK;
        fault.index = node / fabric.leaf;
        fabric.uplink_loss[fault.index] = loss;
    } else if (other >= fabric.nodes || has_fault_at(node) || has_fault_at(other)) {
        add_any_fault(loss == 0.5 ? loss : 0);
        return;
    } else if (fault.scope == CB_OF_NODE) {
        node_flaws[node] = fault.flaw;
    }
    faults[fault_count++] = fault;
}

static bool names_exactly_the_faults(void)
{
    int named = 0;
    for (const struct fault *fault = faults; findings && fault < faults + fault_count; fault++)
        for (const struct cb_finding *found = findings; found < findings + finding_count; found++)
            named += found->fault == fault->fault && found->scope == fault->scope &&
                     (fault->scope == CB_OF_LINK
                          ? cb_same_pair(found->pair, fault->pair)
                          : fault->index == (fault->scope == CB_OF_NODE ? found->node : found->index));
    return named == fault_count && finding_count == fault_count;
}

static void with_3_percent_noise_exactly_the_faulty_parts_are_named(void)
{
    enum { TRIALS = 2000 };
    int right = 0, healthy = 0, healthy_failed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build_seeded_tree(0.03);
        for (int64_t wanted = cb_min(trial % 4, fabric.nodes / 4); fault_count < wanted;)
            add_any_fault(0);
        enum cb_status status = play();
        CHECK(!fabric.quick || rounds <= fmax(8 * log2(fabric.nodes), 48));
        right += names_exactly_the_faults();
        healthy += fault_count == 0;
        healthy_failed += fault_count == 0 && status == CB_UNEXPECTED;
    }
    printf("# of %d trees with 3%% noise and up to three faults, exactly the faulty parts are named in %d; "
           "%d of the %d healthy ones fail\n",
           TRIALS, right, healthy_failed, healthy);
    CHECK(right >= TRIALS * 99 / 100 && healthy_failed <= healthy / 200);
}

static void with_25_percent_noise_health_seldom_fails_and_half_speed_never_passes(void)
{
    enum { TRIALS = 600 };
    int healthy_failed = 0, faulty_passed = 0, faulty_failed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build_seeded_tree(0.25);
        healthy_failed += play() == CB_UNEXPECTED;
        add_any_fault(0.5);
        enum cb_status status = play();
        faulty_passed += status == CB_OK;
        faulty_failed += status == CB_UNEXPECTED;
    }
    printf("# of %d trees with 25%% noise, %d healthy ones fail; with a part at half speed, %d pass and %d "
           "fail\n",
           TRIALS, healthy_failed, faulty_passed, faulty_failed);
    CHECK(healthy_failed <= TRIALS / 100 && faulty_passed == 0);
}

/* Twelve nodes on four leaves: a single pair does not notice that the third uplink carries only one and a
 * half. */
static void an_uplink_that_only_several_pairs_can_fill_is_named(void)
{
    build_tree(12, true);
    fabric.uplink = fabric.leaf = 3;
    fabric.switches_given = true;
    fabric.uplink_loss[2] = 0.5;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_UPLINK, 1) && findings[0].index == 2 &&
          verdict.uplinks_judged == 4);
    fabric.nodes = 6;
    CHECK(play() == CB_OK && verdict.uplinks == 2 && verdict.uplinks_judged == 0);
}

/* A job seldom has all nodes of its leaves. */
static void leaves_of_unlike_sizes_pass_and_hide_no_slow_uplink(void)
{
    for (int trial = 0; trial < 100; trial++) {
        build_tree(16 * (5 + (int)random_below(20)), true);
        fabric.leaf = 16;
        fabric.uplink = trial % 2 ? 16 : 8;
        fabric.switches_given = true;
        for (int node = 3 * fabric.leaf; node < fabric.nodes; node++)
            lost[node] = node % fabric.leaf >= 2 + (int)(cb_mix((uint64_t)node / fabric.leaf + trial) % 15);
        CHECK(play() == CB_OK);
        fabric.uplink_loss[1] = 0.5;
        CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_UPLINK, 1) && findings[0].index == 1);
        memset(lost, 0, sizeof lost);
    }
}

static void a_slow_node_that_is_alone_on_its_leaf_is_named_with_its_uplink(void)
{
    build_tree(13, false);
    fabric.uplink = fabric.leaf = 4;
    fabric.switches_given = true;
    node_flaws[12].bandwidth_loss = 0.5;
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_NODE, 1) && findings[0].node == 12 &&
          findings[0].alone_on_switch);
}

static void a_slow_link_among_shared_uplinks_is_found_or_listed_as_not_judged(void)
{
    for (int trial = 0; trial < 40; trial++) {
        build_tree(16 << trial % 4, false);
        fabric.leaf = 8;
        fabric.uplink = 4;
        fabric.switches_given = true;
        faults[fault_count++] =
            (struct fault){CB_LOW_BANDWIDTH, CB_OF_LINK,
                           .pair = {(int)random_below(8), 8 + (int)random_below(fabric.nodes - 8)},
                           .flaw.bandwidth_loss = 0.4};
        play();
        CHECK(names_exactly_the_faults() || (finding_count == 0 && verdict.crowded > 0 && fabric.nodes > 32));
    }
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
    RUN(with_3_percent_noise_exactly_the_faulty_parts_are_named);
    RUN(with_25_percent_noise_health_seldom_fails_and_half_speed_never_passes);
    RUN(an_uplink_that_only_several_pairs_can_fill_is_named);
    RUN(leaves_of_unlike_sizes_pass_and_hide_no_slow_uplink);
    RUN(a_slow_node_that_is_alone_on_its_leaf_is_named_with_its_uplink);
    RUN(a_slow_link_among_shared_uplinks_is_found_or_listed_as_not_judged);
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

/* Plays whole checks, retests and all, on made-up fabrics. */
#include "tests/unit/made_up_fabric.h"

enum { MAX_NODES = 64, TRIALS = 150 };

static struct flaw flaws[MAX_NODES][MAX_NODES]; /* by sender and receiver */

static struct flaw *listed_flaw(int sender, int receiver)
{
    return &flaws[sender][receiver];
}

static void build(int min_nodes)
{
    memset(flaws, 0, sizeof flaws);
    fabric = (struct fabric){.flaw_of = listed_flaw,
                             .rules = usual_rules,
                             .noise = 0.02,
                             .nodes = min_nodes + (int)random_below(MAX_NODES - min_nodes + 1) /
                                                      (1 + (int)random_below(6)),
                             .leaf = 2 + (int)random_below(15),
                             .quick = random_below(2),
                             .far_latency = 1 + random_unit(),
                             .far_bandwidth = 1,
                             .crowding = random_below(2) ? 0.05 : 0.5};
}

/* In a crowded fabric, other traffic also slows down one retest in twenty. That can mislead a check, or use
 * up its rounds. So tests on such fabrics count their wrong results, and allow 2%. */
static int results, wrong_results;

static bool tally(bool right)
{
    results++;
    wrong_results += !right;
    return right;
}

static bool were_seldom_wrong(void)
{
    bool seldom = wrong_results <= results / 50;
    results = wrong_results = 0;
    return seldom;
}

static int any_node(void)
{
    return (int)random_below(fabric.nodes);
}

static struct cb_pair any_pair(void)
{
    int a = any_node();
    return cb_pair_of(a, (a + 1 + (int)random_below(fabric.nodes - 1)) % fabric.nodes);
}

static void spoil_node(int node, enum cb_way way, struct flaw flaw)
{
    for (int other = 0; other < fabric.nodes; other++) {
        if (way != CB_RECEIVING)
            flaws[node][other] = flaw;
        if (way != CB_SENDING)
            flaws[other][node] = flaw;
    }
}

static void set_limits(double mb_per_s, double latency_us)
{
    fabric.rules.limit[CB_BY_BANDWIDTH] = mb_per_s;
    fabric.rules.limit[CB_BY_LATENCY] = cb_value_of_speed(CB_BY_LATENCY, latency_us);
}

static bool finds_only(enum cb_fault fault, enum cb_scope scope)
{
    return play() != CB_OK && finding_count == 1 && findings[0].fault == fault && findings[0].scope == scope;
}

static bool names_node(enum cb_fault fault, int node)
{
    return finds_only(fault, CB_OF_NODE) && findings[0].node == node;
}

static bool names_link(enum cb_fault fault, struct cb_pair pair)
{
    return finds_only(fault, CB_OF_LINK) && findings[0].pair.a == pair.a && findings[0].pair.b == pair.b;
}

static void a_healthy_fabric_passes_however_crowded(void)
{
    for (int trial = 0; trial < 4 * TRIALS; trial++) {
        build(2);
        tally(play() == CB_OK);
    }
    CHECK(were_seldom_wrong());
}

/* A crowded sweep can hide the switches, which leaves the check unconfirmed. */
static void steep_steps_between_switches_are_noted_not_failed(void)
{
    int noted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build(4);
        fabric.leaf = 4 << random_below(3);
        fabric.nodes = fabric.leaf * (2 + (int)random_below(3));
        fabric.far_latency = 5;
        fabric.far_bandwidth = 0.5;
        CHECK(play() != CB_UNEXPECTED);
        noted += finding_count == 0 &&
                 fabs(verdict.usual[1][CB_BY_BANDWIDTH] / verdict.usual[0][CB_BY_BANDWIDTH] - 0.5) < 0.05;
    }
    CHECK(noted >= TRIALS * 98 / 100);
}

static void a_slow_node_is_named_with_its_direction(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        enum cb_way way = (enum cb_way)random_below(3);
        fabric.crowding = fabric.nodes < 6 ? 0 : fabric.crowding;
        spoil_node(node, way, (struct flaw){.bandwidth_loss = 0.5});
        if (tally(names_node(CB_LOW_BANDWIDTH, node))) {
            const struct cb_finding *finding = &findings[0];
            tally(finding->way == way && finding->retests >= 4 && fabs(finding->value - 6000) < 400 &&
                  fabs(finding->peers - 12000) < 800);
        }
    }
    CHECK(were_seldom_wrong());
}

/* A quick check can then run out of rounds, but it must not pass. */
static void a_slow_node_is_found_when_the_sweep_slows_everyone(void)
{
    int named = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        fabric.crowding = 1;
        int node = any_node();
        spoil_node(node, CB_BOTH_WAYS, (struct flaw){.bandwidth_loss = 0.5});
        named += names_node(CB_LOW_BANDWIDTH, node);
        CHECK(finding_count > 0);
    }
    CHECK(named >= TRIALS * 95 / 100);
}

static void half_the_nodes_can_be_slow(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(4);
        fabric.quick = false;
        fabric.crowding = 0;
        for (int node = 0; node < fabric.nodes / 2; node++)
            spoil_node(2 * node, CB_BOTH_WAYS, (struct flaw){.bandwidth_loss = 0.5});
        CHECK(play() == CB_UNEXPECTED && finding_count == fabric.nodes / 2);
        for (int i = 0; i < finding_count; i++)
            CHECK(findings[i].scope == CB_OF_NODE && findings[i].node % 2 == 0);
    }
}

static void a_fabric_that_slows_during_the_retests_fails_no_part(void)
{
    int failed = 0;
    for (int trial = 0; trial < 3000; trial++) {
        build(4);
        fabric.nodes = 4 + (int)random_below(13);
        fabric.crowding = 0.9;
        fabric.noise = 0.05;
        fabric.slump_round = cb_schedule_rounds(fabric.nodes, fabric.quick) + (int)random_below(30);
        failed += play() == CB_UNEXPECTED;
    }
    printf("# of 3000 fabrics that slow down as a whole, %d fail\n", failed);
    /* A part whose retests are nearly all disturbed cannot be told from a slow one. */
    CHECK(failed <= 6);
}

static void one_healthy_node_is_enough_to_prevent_a_pass(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        fabric.nodes = 3 + (int)random_below(6);
        fabric.crowding = 0;
        int healthy = any_node();
        for (int i = 1; i < fabric.nodes; i++)
            spoil_node((healthy + i) % fabric.nodes, i % 2 ? CB_SENDING : CB_RECEIVING,
                       (struct flaw){.bandwidth_loss = 0.5});
        CHECK(play() != CB_OK);
        for (int i = 0; i < finding_count; i++)
            CHECK(cb_finding_status(&findings[i]) != CB_UNEXPECTED || findings[i].scope != CB_OF_NODE ||
                  findings[i].node != healthy);
    }
}

static void a_slow_link_is_not_attributed_to_its_nodes(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        fabric.quick = false;
        fabric.crowding = fabric.nodes < 6 ? 0 : fabric.crowding;
        struct cb_pair pair = any_pair();
        bool latency = random_below(2);
        flaws[pair.b][pair.a] =
            latency ? (struct flaw){.extra_us = 30} : (struct flaw){.bandwidth_loss = 0.5};
        tally(names_link(latency ? CB_HIGH_LATENCY : CB_LOW_BANDWIDTH, pair));
        CHECK(finding_count > 0);
    }
    CHECK(were_seldom_wrong());
}

/* It can still mislead where the sweep slowed the links around the bad one too. */
static void a_disturbed_retest_fails_nobody_and_seldom_misleads(void)
{
    int misjudged = 0;
    for (int trial = 0; trial < 4 * TRIALS; trial++) {
        build(3);
        fabric.nodes = 3 + fabric.nodes % 8;
        fabric.quick = false;
        fabric.spoilt_round = cb_schedule_rounds(fabric.nodes, false) + (int)random_below(16);
        CHECK(play() == CB_OK);
        struct cb_pair pair = any_pair();
        flaws[pair.b][pair.a].bandwidth_loss = 0.5;
        misjudged += !names_link(CB_LOW_BANDWIDTH, pair);
    }
    CHECK(misjudged <= 4 * TRIALS / 50);
}

static void a_slow_link_is_seldom_taken_for_the_edge_of_a_switch(void)
{
    int passed = 0;
    for (int trial = 0; trial < 10 * TRIALS; trial++) {
        build(4);
        fabric.nodes = fabric.leaf = 4;
        fabric.quick = false;
        fabric.crowding = 0.5;
        flaws[2][1].bandwidth_loss = 0.5;
        passed += play() == CB_OK;
    }
    CHECK(passed <= 10 * TRIALS / 50);
}

static void a_late_node_is_named(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        spoil_node(node, CB_SENDING, (struct flaw){.extra_us = 30});
        tally(names_node(CB_HIGH_LATENCY, node));
        CHECK(finding_count > 0);
    }
    CHECK(were_seldom_wrong());
}

static void limits_hold_without_peers_or_differences(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(2);
        fabric.crowding = 0;
        enum cb_scope all = fabric.nodes == 2 ? CB_OF_LINK : CB_OF_FABRIC;
        set_limits(14000, 0);
        CHECK(finds_only(CB_LOW_BANDWIDTH, all));
        set_limits(0, 0.8);
        CHECK(finds_only(CB_HIGH_LATENCY, all));
        set_limits(10000, 2.5);
        CHECK(play() == CB_OK);
    }
}

static void a_limit_fails_a_step_after_a_bounded_number_of_retests(void)
{
    build(MAX_NODES);
    fabric.quick = false;
    fabric.leaf = 8;
    fabric.crowding = 0;
    fabric.far_bandwidth = 0.5;
    set_limits(10000, 0);
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_FABRIC) && findings[0].level == 1 && rounds < 2 * MAX_NODES);
}

static void corruption_fails_even_once(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        spoil_node(node, CB_RECEIVING, (struct flaw){.corrupt_tests = 100});
        tally(names_node(CB_CORRUPTS, node));
        CHECK(status_of_findings() == CB_UNEXPECTED);

        build(2);
        fabric.quick = false;
        struct cb_pair pair = any_pair();
        flaws[pair.a][pair.b].corrupt_tests = 1;
        tally(names_link(CB_CORRUPTS, pair));
        CHECK(status_of_findings() == CB_UNEXPECTED);
    }
    CHECK(were_seldom_wrong());
}

static void errors_fail_only_if_they_recur_and_single_someone_out(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        spoil_node(node, CB_SENDING, (struct flaw){.erring_tests = 100});
        tally(names_node(CB_COUNTS_ERRORS, node));
        /* The sweep of a quick check leaves links whose first test is a retest. */
        spoil_node(node, CB_SENDING, (struct flaw){.erring_tests = !fabric.quick});
        flaws[node][(node + 1) % fabric.nodes].erring_tests = 1;
        tally(play() == CB_OK);
        for (node = 0; node < fabric.nodes; node++)
            spoil_node(node, CB_SENDING, (struct flaw){.erring_tests = 100});
        tally(finds_only(CB_COUNTS_ERRORS, CB_OF_FABRIC) && status_of_findings() == CB_UNCONFIRMED);
    }
    CHECK(were_seldom_wrong());
}

static void a_wrong_path_names_its_node_and_an_unconfirmed_one_never_passes(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        spoil_node(node, CB_BOTH_WAYS, (struct flaw){.tcp = true});
        tally(names_node(CB_WRONG_PATH, node) && status_of_findings() == CB_UNEXPECTED);
        CHECK(finding_count > 0);
        spoil_node(node, CB_BOTH_WAYS, (struct flaw){.expectation = CB_UNCONFIRMED});
        tally(names_node(CB_UNCONFIRMED_PATH, node) && status_of_findings() == CB_UNCONFIRMED);
        CHECK(finding_count > 0);
        for (node = 0; node < fabric.nodes; node++)
            spoil_node(node, CB_BOTH_WAYS, (struct flaw){.tcp = true, .expectation = CB_UNEXPECTED});
        tally(finds_only(CB_WRONG_PATH, CB_OF_FABRIC));
    }
    CHECK(were_seldom_wrong());
}

static void retransmit_everywhere(double share_of_tests)
{
    for (int node = 0; node < fabric.nodes; node++)
        spoil_node(node, CB_SENDING, (struct flaw){.retransmits = share_of_tests});
}

static void healthy_links_that_retransmit_pass(void)
{
    int failed = 0, unconfirmed = 0;
    for (int trial = 0; trial < 1000; trial++) {
        build(2);
        fabric.nodes = fabric.leaf = trial % 2 ? 4 : 16;
        fabric.crowding = 0;
        retransmit_everywhere(random_unit());
        enum cb_status status = play();
        failed += status == CB_UNEXPECTED;
        unconfirmed += status == CB_UNCONFIRMED;
    }
    printf("# of 1000 fabrics that retransmit, %d fail and %d are unconfirmed\n", failed, unconfirmed);
    CHECK(failed <= 5 && unconfirmed <= 20);
}

static void a_node_that_retransmits_far_more_than_its_peers_is_named(void)
{
    int named = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        build(4);
        fabric.crowding = 0;
        retransmit_everywhere(0.05);
        int node = any_node();
        spoil_node(node, CB_SENDING, (struct flaw){.retransmits = 1});
        named += names_node(CB_COUNTS_ERRORS, node);
    }
    CHECK(named >= TRIALS * 95 / 100);
}

/* The many slow nodes use up the rounds of a quick check. */
static void a_counter_that_grew_once_is_retested_or_unconfirmed(void)
{
    build(MAX_NODES);
    fabric.quick = true;
    for (int node = 4; node < fabric.nodes; node++)
        spoil_node(node, CB_BOTH_WAYS, (struct flaw){.bandwidth_loss = 0.1});
    flaws[0][1].erring_tests = 1;
    play();
    for (int i = 0; i < finding_count; i++)
        CHECK(findings[i].fault != CB_COUNTS_ERRORS);
    CHECK(flaws[0][1].erring_tests < 0 || status_of_findings() != CB_OK);
}

static void the_only_link_fails_a_limit_that_one_direction_misses(void)
{
    fabric = (struct fabric){2, 2, .flaw_of = listed_flaw, .rules = usual_rules, .noise = 0.02};
    flaws[0][1] = (struct flaw){0};
    flaws[1][0] = (struct flaw){.bandwidth_loss = 0.9};
    set_limits(LINK_MB_PER_S / 4, 100);
    CHECK(finds_only(CB_LOW_BANDWIDTH, CB_OF_LINK) && findings[0].way == CB_RECEIVING);
}

static void a_rail_at_half_speed_fails_unless_its_rate_is_lower(void)
{
    build(4);
    fabric.crowding = 0;
    fabric.slow_rail = 1;
    CHECK(play() == CB_OK);
    struct cb_verdict rails[] = {verdict, verdict};
    rails[1].ordinary_mb_per_s /= 2;
    for (int rail = 0; rail < 2; rail++) {
        cb_verdict_compare_rail(rails, 2, rail, fabric.nodes, &fabric.rules, &tester);
        CHECK(finding_count == rail);
    }
    CHECK(status_of_findings() == CB_UNEXPECTED && fabs(findings[0].value / findings[0].peers - 0.5) < 0.05);
    rails[1].gbit_per_s /= 2;
    cb_verdict_compare_rail(rails, 2, 1, fabric.nodes, &fabric.rules, &tester);
    CHECK(finding_count == 1);
}

static void no_switches_are_inferred_from_noise(void)
{
    int inferred = 0;
    for (int trial = 0; trial < 1000; trial++) {
        build(4);
        fabric.nodes = fabric.leaf = 4 + (int)random_below(13);
        fabric.noise = 0.02 + 0.08 * random_unit();
        play();
        inferred += switches.levels > 0;
    }
    CHECK(inferred <= 5);
}

int main(void)
{
    RUN(a_healthy_fabric_passes_however_crowded);
    RUN(steep_steps_between_switches_are_noted_not_failed);
    RUN(a_slow_node_is_named_with_its_direction);
    RUN(a_slow_node_is_found_when_the_sweep_slows_everyone);
    RUN(half_the_nodes_can_be_slow);
    RUN(a_fabric_that_slows_during_the_retests_fails_no_part);
    RUN(one_healthy_node_is_enough_to_prevent_a_pass);
    RUN(a_slow_link_is_not_attributed_to_its_nodes);
    RUN(a_disturbed_retest_fails_nobody_and_seldom_misleads);
    RUN(healthy_links_that_retransmit_pass);
    RUN(a_node_that_retransmits_far_more_than_its_peers_is_named);
    RUN(a_counter_that_grew_once_is_retested_or_unconfirmed);
    RUN(the_only_link_fails_a_limit_that_one_direction_misses);
    RUN(a_rail_at_half_speed_fails_unless_its_rate_is_lower);
    RUN(no_switches_are_inferred_from_noise);
    RUN(a_slow_link_is_seldom_taken_for_the_edge_of_a_switch);
    RUN(a_late_node_is_named);
    RUN(limits_hold_without_peers_or_differences);
    RUN(a_limit_fails_a_step_after_a_bounded_number_of_retests);
    RUN(corruption_fails_even_once);
    RUN(errors_fail_only_if_they_recur_and_single_someone_out);
    RUN(a_wrong_path_names_its_node_and_an_unconfirmed_one_never_passes);
    forget_check();
    return failures > 0;
}

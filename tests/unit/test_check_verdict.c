/* Plays whole checks, retests and all, on made-up fabrics. */
#include "suite/check/trial.h"
#include "tests/unit/made_up_fabric.h"

enum { MOST = 64, TRIALS = 150 };

static struct flaw flaws[MOST][MOST]; /* by sender and receiver */

static struct flaw *listed_flaw(int sender, int receiver)
{
    return &flaws[sender][receiver];
}

static void build(int least_nodes)
{
    memset(flaws, 0, sizeof flaws);
    fabric = (struct fabric){.flaw_of = listed_flaw,
                             .rules = usual_rules,
                             .noise = 0.02,
                             .nodes = least_nodes +
                                      (int)random_below(MOST - least_nodes + 1) / (1 + (int)random_below(6)),
                             .leaf = 2 + (int)random_below(15),
                             .quick = random_below(2),
                             .far_latency = 1 + random_unit(),
                             .far_bandwidth = 1,
                             .crowding = random_below(2) ? 0.05 : 0.5};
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
    fabric.rules.limit[CB_BY_LATENCY] = cb_speed_figure(CB_BY_LATENCY, latency_us);
}

static bool finds_only(enum cb_fault fault, enum cb_scope scope)
{
    return play() != CB_OK && verdict.finding_count == 1 && verdict.findings[0].fault == fault &&
           verdict.findings[0].scope == scope;
}

static bool names_node(enum cb_fault fault, int node)
{
    return finds_only(fault, CB_OF_NODE) && verdict.findings[0].node == node;
}

static bool names_link(enum cb_fault fault, struct cb_pair pair)
{
    return finds_only(fault, CB_OF_LINK) && verdict.findings[0].pair.a == pair.a &&
           verdict.findings[0].pair.b == pair.b;
}

static void a_sound_fabric_passes_however_crowded(void)
{
    for (int trial = 0; trial < 4 * TRIALS; trial++) {
        build(2);
        CHECK(play() == CB_OK);
    }
}

static void steep_steps_between_switches_are_noted_not_accused(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(4);
        fabric.leaf = 4 << random_below(3);
        fabric.nodes = fabric.leaf * (2 + (int)random_below(3));
        fabric.far_latency = 5;
        fabric.far_bandwidth = 0.5;
        CHECK(play() == CB_OK);
        CHECK(verdict.steps[CB_BY_BANDWIDTH].links > 0 && verdict.steps[CB_BY_LATENCY].links > 0);
    }
}

static void a_slow_node_is_named_with_its_direction(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        enum cb_way way = (enum cb_way)random_below(3);
        fabric.crowding = fabric.nodes < 6 ? 0 : fabric.crowding;
        spoil_node(node, way, (struct flaw){.bandwidth_loss = 0.5});
        if (CHECK(names_node(CB_LOW_BANDWIDTH, node))) {
            const struct cb_finding *finding = &verdict.findings[0];
            CHECK(finding->way == way && finding->retests >= 3);
            CHECK(fabs(finding->figure - 6000) < 400 && fabs(finding->peers - 12000) < 800);
        }
    }
}

static void a_slow_node_is_found_when_the_sweep_slows_everyone(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        fabric.crowding = 1;
        int node = any_node();
        spoil_node(node, CB_BOTH_WAYS, (struct flaw){.bandwidth_loss = 0.5});
        CHECK(names_node(CB_LOW_BANDWIDTH, node));
    }
}

static void half_the_nodes_can_be_slow(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(4);
        fabric.quick = false;
        fabric.crowding = 0;
        for (int node = 0; node < fabric.nodes / 2; node++)
            spoil_node(2 * node, CB_BOTH_WAYS, (struct flaw){.bandwidth_loss = 0.5});
        CHECK(play() == CB_UNEXPECTED && verdict.finding_count == fabric.nodes / 2);
        for (int i = 0; i < verdict.finding_count; i++)
            CHECK(verdict.findings[i].scope == CB_OF_NODE && verdict.findings[i].node % 2 == 0);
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
    /* Two disturbed retests just before the slump mislead about once in 100,000. */
    CHECK(failed <= 1);
}

static void one_sound_node_is_enough_to_judge_by(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        fabric.nodes = 3 + (int)random_below(6);
        fabric.crowding = 0;
        int sound = any_node();
        for (int i = 1; i < fabric.nodes; i++)
            spoil_node((sound + i) % fabric.nodes, i % 2 ? CB_SENDING : CB_RECEIVING,
                       (struct flaw){.bandwidth_loss = 0.5});
        CHECK(play() == CB_UNEXPECTED);
        for (int i = 0; i < verdict.finding_count; i++)
            CHECK(verdict.findings[i].scope != CB_OF_NODE || verdict.findings[i].node != sound);
    }
}

static void a_slow_link_is_not_laid_on_its_nodes(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        fabric.quick = false;
        struct cb_pair pair = any_pair();
        bool latency = random_below(2);
        flaws[pair.b][pair.a] =
            latency ? (struct flaw){.extra_us = 30} : (struct flaw){.bandwidth_loss = 0.5};
        CHECK(names_link(latency ? CB_HIGH_LATENCY : CB_LOW_BANDWIDTH, pair));
    }
}

/* It can still mislead where the sweep slowed the links around the bad one too. */
static void a_disturbed_retest_accuses_nobody_and_seldom_misleads(void)
{
    int misjudged = 0;
    for (int trial = 0; trial < 4 * TRIALS; trial++) {
        build(3);
        fabric.nodes = 3 + fabric.nodes % 8;
        fabric.quick = false;
        fabric.spoilt_once = true;
        CHECK(play() == CB_OK);
        struct cb_pair pair = any_pair();
        flaws[pair.b][pair.a].bandwidth_loss = 0.5;
        misjudged += !names_link(CB_LOW_BANDWIDTH, pair);
    }
    CHECK(misjudged <= 4 * TRIALS / 50);
}

static void two_disturbed_controls_clear_nobody(void)
{
    struct cb_samples half = {2, {{6000, 6000}, {6000, 6000}}, .rounds = {1, 2}};
    struct cb_standard standard = {CB_BY_BANDWIDTH, 0.9, INFINITY, .usual = 6000};
    struct cb_finding finding;
    CHECK(cb_trial_rule(&half, &half, standard, false, &finding) == CB_CLEARED);
    standard.usual = 12000;
    CHECK(cb_trial_rule(&half, &half, standard, false, &finding) == CB_OPEN);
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
        CHECK(names_node(CB_HIGH_LATENCY, node));
    }
}

static void limits_hold_without_peers_or_differences(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(2);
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
    build(MOST);
    fabric.quick = false;
    fabric.leaf = 8;
    fabric.far_bandwidth = 0.5;
    set_limits(10000, 0);
    CHECK(play() == CB_UNEXPECTED && verdict.unsettled > 0 && rounds < 16 * MOST);
    for (int i = 0; i < verdict.finding_count; i++)
        CHECK(verdict.findings[i].scope == CB_OF_LINK &&
              verdict.findings[i].pair.a / 8 != verdict.findings[i].pair.b / 8);
}

static void corruption_fails_even_once(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        spoil_node(node, CB_RECEIVING, (struct flaw){.corrupt_tests = 100});
        CHECK(names_node(CB_CORRUPTS, node));

        build(2);
        fabric.quick = false;
        struct cb_pair pair = any_pair();
        flaws[pair.a][pair.b].corrupt_tests = 1;
        CHECK(names_link(CB_CORRUPTS, pair));
    }
}

static void errors_fail_only_if_they_recur_and_single_someone_out(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        spoil_node(node, CB_SENDING, (struct flaw){.erring_tests = 100});
        CHECK(names_node(CB_COUNTS_ERRORS, node));
        spoil_node(node, CB_SENDING, (struct flaw){.erring_tests = 1});
        CHECK(play() == CB_OK);
        for (node = 0; node < fabric.nodes; node++)
            spoil_node(node, CB_SENDING, (struct flaw){.erring_tests = 100});
        CHECK(finds_only(CB_COUNTS_ERRORS, CB_OF_FABRIC) && cb_verdict_status(&verdict) == CB_UNCONFIRMED);
    }
}

static void a_wrong_path_names_its_node_and_doubt_never_passes(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        build(3);
        int node = any_node();
        spoil_node(node, CB_BOTH_WAYS, (struct flaw){.tcp = true});
        CHECK(names_node(CB_WRONG_PATH, node) && cb_verdict_status(&verdict) == CB_UNEXPECTED);
        spoil_node(node, CB_BOTH_WAYS, (struct flaw){.expectation = CB_UNCONFIRMED});
        CHECK(names_node(CB_UNCONFIRMED_PATH, node) && cb_verdict_status(&verdict) == CB_UNCONFIRMED);
        for (node = 0; node < fabric.nodes; node++)
            spoil_node(node, CB_BOTH_WAYS, (struct flaw){.tcp = true, .expectation = CB_UNEXPECTED});
        CHECK(finds_only(CB_WRONG_PATH, CB_OF_FABRIC));
    }
}

int main(void)
{
    RUN(a_sound_fabric_passes_however_crowded);
    RUN(steep_steps_between_switches_are_noted_not_accused);
    RUN(a_slow_node_is_named_with_its_direction);
    RUN(a_slow_node_is_found_when_the_sweep_slows_everyone);
    RUN(half_the_nodes_can_be_slow);
    RUN(a_fabric_that_slows_during_the_retests_fails_no_part);
    RUN(one_sound_node_is_enough_to_judge_by);
    RUN(a_slow_link_is_not_laid_on_its_nodes);
    RUN(a_disturbed_retest_accuses_nobody_and_seldom_misleads);
    RUN(two_disturbed_controls_clear_nobody);
    RUN(a_slow_link_is_seldom_taken_for_the_edge_of_a_switch);
    RUN(a_late_node_is_named);
    RUN(limits_hold_without_peers_or_differences);
    RUN(a_limit_fails_a_step_after_a_bounded_number_of_retests);
    RUN(corruption_fails_even_once);
    RUN(errors_fail_only_if_they_recur_and_single_someone_out);
    RUN(a_wrong_path_names_its_node_and_doubt_never_passes);
    forget_check();
    return failures > 0;
}

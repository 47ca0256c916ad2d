/* A made-up fabric, on which whole checks are played, retests and all. */
#ifndef CB_TESTS_MADE_UP_FABRIC_H
#define CB_TESTS_MADE_UP_FABRIC_H

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/verdict/verdict.h"
#include "tests/unit/check.h"

#include <string.h>
#include <time.h>

#define LINK_MB_PER_S 12000.0

struct flaw {
    double bandwidth_loss, extra_us;
    int corrupt_tests, erring_tests; /* how many more show it */
    enum cb_status expectation;
    bool tcp;
    int lost_pct;       /* by the sender */
    double retransmits; /* the share of tests in which it retransmits a few packets */
};

static const struct cb_rules usual_rules = {.threshold = {0.9, 1.0 / 3, 1.0 / 3}};

static struct fabric {
    int nodes, leaf; /* nodes in all, and under one switch */
    bool quick, switches_given;
    double far_latency, far_bandwidth; /* between switches, as factors */
    double uplink;                     /* of a leaf, in links; 0 is without limit */
    double uplink_loss[512];           /* by leaf: the share of its uplink that is missing */
    double noise;                      /* the standard deviation of every result, as a share */
    double crowding;                   /* the share of tests in the sweep that others slow down */
    int spoilt_round;                  /* if it is not 0, others slow down every test of this round */
    int slow_rail;                     /* if it is not 0, this rail has half the speed */
    int slump_round;                   /* from this one on, if it is not 0, every link has half its speed */
    double unrest;                     /* the share of the retests before that which others slow down */
    struct cb_rules rules;
    struct flaw *(*flaw_of)(int sender, int receiver);
} fabric;

static struct cb_matrix matrix;
static struct cb_verdict verdict;
static struct cb_finding *findings;
static int finding_count;
static bool lost[CB_MAX_NODES];
static struct cb_switches switches;
static int rounds;
static double verdict_s; /* CPU time, without that of making up the retests */

static inline double share_of_uplink(int leaf, const int *leaving)
{
    double uplink = fabric.uplink * (1 - fabric.uplink_loss[leaf % CB_LENGTH(fabric.uplink_loss)]);
    return fabric.uplink > 0 ? fmin(uplink / leaving[leaf], 1) : 1;
}

static inline struct cb_outcome measure(struct cb_pair pair, double crowding, const int *leaving)
{
    int a = pair.a / fabric.leaf, b = pair.b / fabric.leaf;
    double slowdown = random_unit() < crowding ? 1.5 + 3 * random_unit() : 1;
    slowdown *= fabric.slump_round && rounds >= fabric.slump_round ? 2 : 1;
    double share =
        a == b ? 1 : fabric.far_bandwidth * fmin(share_of_uplink(a, leaving), share_of_uplink(b, leaving));
    struct cb_outcome outcome = {.path = {CB_PATH_RDMA, CB_BY_MEASUREMENT},
                                 .gbit_per_s = 100,
                                 .bytes = 1500000000,
                                 .latency_us = (a == b ? 1 : fabric.far_latency) *
                                               exp(fabric.noise * random_normal()) * slowdown};
    for (int end = 0; end < 2; end++) {
        struct flaw *flaw = end ? fabric.flaw_of(pair.b, pair.a) : fabric.flaw_of(pair.a, pair.b);
        outcome.mb_per_s[end] = LINK_MB_PER_S * fmin(share, 1 - flaw->bandwidth_loss) *
                                exp(fabric.noise * random_normal()) / slowdown;
        outcome.latency_us += flaw->extra_us;
        outcome.wrong_bytes[!end] = flaw->corrupt_tests-- > 0;
        outcome.hard_errors |= flaw->erring_tests > 0;
        outcome.errors[!end] += flaw->erring_tests-- > 0;
        if (flaw->retransmits > 0 && random_unit() < flaw->retransmits)
            outcome.errors[end] += 1 + random_below(20);
        outcome.busy_node = flaw->lost_pct ? end ? pair.b : pair.a : outcome.busy_node;
        outcome.lost_pct[end] = flaw->lost_pct;
        outcome.expectation = flaw->expectation ? flaw->expectation : outcome.expectation;
        outcome.path.kind = flaw->tcp ? CB_PATH_TCP : outcome.path.kind;
    }
    return outcome;
}

/* The context is not NULL in the sweep. */
static inline bool play_round(void *in_sweep, int rail, const struct cb_pair *pairs, int count,
                              struct cb_outcome *outcomes)
{
    clock_t began = clock();
    int *leaving = cb_alloc(fabric.nodes, sizeof *leaving);
    bool *busy = cb_alloc(fabric.nodes, sizeof *busy);
    for (int i = 0; i < count; i++) {
        CHECK(pairs[i].a < pairs[i].b && !busy[pairs[i].a] && !busy[pairs[i].b]);
        busy[pairs[i].a] = busy[pairs[i].b] = true;
        int a = pairs[i].a / fabric.leaf, b = pairs[i].b / fabric.leaf;
        leaving[a] += a != b;
        leaving[b] += a != b;
    }
    for (int i = 0; i < count; i++) {
        double crowding = in_sweep ? fabric.crowding : fabric.crowding == 0 ? 0 : count > 1 ? 0.05 : 0.005;
        crowding = in_sweep || rounds >= fabric.slump_round ? crowding : fmax(crowding, fabric.unrest);
        outcomes[i] = measure(pairs[i], rounds > 0 && rounds == fabric.spoilt_round ? 1 : crowding, leaving);
        outcomes[i].probed = in_sweep;
        for (int end = 0; end < 2 && rail > 0 && rail == fabric.slow_rail; end++)
            outcomes[i].mb_per_s[end] /= 2;
    }
    free(leaving);
    free(busy);
    rounds++;
    verdict_s -= (double)(clock() - began) / CLOCKS_PER_SEC;
    return true;
}

/* A group's pairs move equal amounts in a common period, so its slowest pair decides. Its noise is one
 * test's. */
static inline bool play_groups(void *context, int rail, const struct cb_group_test *tests, int count,
                               struct cb_outcome *outcomes)
{
    (void)context, (void)rail;
    int *leaving = cb_alloc(fabric.nodes, sizeof *leaving);
    for (const struct cb_group_test *test = tests; test < tests + count; test++) {
        for (int i = 0; i < test->count; i++) {
            int a = test->from[i] / fabric.leaf, b = test->to[i] / fabric.leaf;
            leaving[a] += a != b;
            leaving[b] += a != b;
        }
    }
    double noise = fabric.noise;
    fabric.noise = 0;
    for (int group = 0; group < count; group++) {
        const struct cb_group_test *test = &tests[group];
        outcomes[group] = (struct cb_outcome){.mb_per_s = {INFINITY, INFINITY}, .latency_us = 1};
        for (int i = 0; i < test->count; i++) {
            struct cb_outcome one = measure((struct cb_pair){test->from[i], test->to[i]}, 0, leaving);
            for (int way = 0; way < 2; way++)
                outcomes[group].mb_per_s[way] =
                    fmin(outcomes[group].mb_per_s[way], test->count * one.mb_per_s[way]);
        }
        double slowdown =
            rounds < fabric.slump_round && random_unit() < fabric.unrest ? 1.5 + 3 * random_unit() : 1;
        for (int way = 0; way < 2; way++)
            outcomes[group].mb_per_s[way] *= exp(noise * random_normal()) / slowdown;
    }
    fabric.noise = noise;
    free(leaving);
    rounds++;
    return true;
}

static inline void note_finding(void *context, const struct cb_finding *finding)
{
    (void)context;
    findings = cb_room_for_one_more(findings, finding_count, sizeof *finding);
    findings[finding_count++] = *finding;
}

static const struct cb_tester tester = {play_round, play_groups, note_finding, lost, NULL};

static inline enum cb_status status_of_findings(void)
{
    enum cb_status status = CB_OK;
    for (int i = 0; i < finding_count && status != CB_UNEXPECTED; i++)
        status = cb_finding_status(&findings[i]);
    return status;
}

static inline void forget_check(void)
{
    cb_matrix_free(&matrix);
    free(findings);
    findings = NULL;
    finding_count = 0;
    cb_switches_free(&switches);
    matrix = (struct cb_matrix){0};
}

static inline enum cb_status play(void)
{
    forget_check();
    cb_matrix_init(&matrix, fabric.nodes, fabric.quick);
    if (fabric.switches_given) {
        int *of = cb_alloc(fabric.nodes, sizeof *of);
        for (int node = 0; node < fabric.nodes; node++)
            of[node] = node / fabric.leaf;
        cb_switches_add_level(&switches, of, fabric.nodes, (struct cb_hosts){0});
    }
    struct cb_pair *pairs = cb_alloc(fabric.nodes / 2, sizeof *pairs);
    struct cb_outcome *outcomes = cb_alloc(fabric.nodes / 2, sizeof *outcomes);
    rounds = 0;
    for (int round = 0; round < cb_schedule_rounds(fabric.nodes, fabric.quick); round++) {
        int count = cb_schedule_round(fabric.nodes, fabric.quick, round, pairs);
        play_round(&fabric, 0, pairs, count, outcomes);
        for (int i = 0; i < count; i++)
            cb_matrix_add(&matrix, pairs[i], &outcomes[i]);
    }
    free(pairs);
    free(outcomes);
    verdict_s = -(double)clock() / CLOCKS_PER_SEC;
    verdict = cb_verdict_reach(&matrix, &switches, 0, &fabric.rules, &tester);
    verdict_s += (double)clock() / CLOCKS_PER_SEC;
    return status_of_findings();
}

#endif

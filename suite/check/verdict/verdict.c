#include "suite/check/verdict/verdict.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/stats/median.h"
#include "suite/check/verdict/explain.h"
#include "suite/check/verdict/links.h"
#include "suite/check/verdict/units.h"

#include <limits.h>
#include <math.h>

/* --quick promises at most 8 log2(N) rounds. Small fabrics get 48, since a retest takes as many rounds there.
 */
enum { QUICK_ROUNDS_PER_DOUBLING = 8, MIN_QUICK_ROUNDS = 48 };

/* The calibration tests up to 8 healthy links of each height in a round, until each height has 12 tests or 8
 * rounds have run. With fewer tests, two disturbed ones can make a quiet fabric look noisy. */
enum {
    CALIBRATION_PAIRS = 8,
    CALIBRATION_TESTS = 12,
    MAX_CALIBRATION_ROUNDS = 8,
    MAX_SPEEDS = 2 * (CALIBRATION_TESTS + CALIBRATION_PAIRS)
};

static int rounds_for_retests(const struct cb_matrix *matrix)
{
    int quick = (int)fmax(QUICK_ROUNDS_PER_DOUBLING * log2(matrix->nodes), MIN_QUICK_ROUNDS);
    /* A full check may spend as many rounds on second tests of links as on its sweep, and plenty on the rest.
     */
    return matrix->sparse ? quick - cb_schedule_rounds(matrix->nodes, true) : 2 * matrix->nodes + 8 * quick;
}

/* The speeds of healthy links of one height, as logarithms. The two directions alternate. */
struct calibration {
    int count, with_hard_errors;
    double speeds[CB_MEASURES][MAX_SPEEDS];
};

static bool run_calibration_round(struct cb_judging *judging, const struct cb_pool *pool, int turn,
                                  struct calibration heights[CB_HEIGHTS])
{
    struct cb_round round = cb_round_new(judging, pool, CB_CONFIRM_SPACING);
    for (int i = 0; i < CALIBRATION_PAIRS * pool->heights; i++)
        if (heights[(turn + i) % pool->heights].count < 2 * CALIBRATION_TESTS)
            cb_round_add_healthy(&round, (turn + i) % pool->heights, 1);
    bool ran = cb_round_run(&round);
    for (const struct cb_test *test = round.tests; ran && test < round.tests + round.count; test++) {
        int height = cb_pool_height(pool, test->units[0], test->units[1]);
        struct calibration *found = &heights[height];
        for (int way = 0; way < 2 && !test->missing; way++, found->count++)
            for (int measure = 0; measure < CB_MEASURES; measure++)
                found->speeds[measure][found->count] = log(test->speed[measure][way]);
        found->with_hard_errors += 2 * (test->hard_errors && !test->missing);
        if (!test->missing && height == cb_pool_nearest_height(pool, 0))
            judging->verdict.ordinary = test->pair;
    }
    cb_round_free(&round);
    return ran;
}

/* Errors come in a few tests and not in the others, so their median says little. */
static double mean_error_speed(const struct calibration *found)
{
    double sum = 0;
    for (int i = 0; i < found->count; i++)
        sum += exp(-found->speeds[CB_BY_ERRORS][i]);
    return found->count / sum;
}

/* Between two nodes every test is of the same link, and a link that is slow in one direction is not noisy. So
 * each direction then deviates from its own median. */
static void put_deviations(const struct cb_judging *judging, const double *speeds, int count,
                           double *deviations)
{
    int groups = judging->verdict.compared ? 1 : 2;
    for (int group = 0; group < groups; group++) {
        double members[MAX_SPEEDS];
        for (int i = group; i < count; i += groups)
            members[i / groups] = speeds[i];
        double median = cb_median(members, count / groups);
        for (int i = group; i < count; i += groups)
            deviations[i] = speeds[i] - median;
    }
}

/* Finds what a healthy link of each height does with few others at work, and how much its tests scatter.
 * Returns whether every one of those tests counted errors that are no mere retransmissions. */
static bool calibrate(struct cb_judging *judging)
{
    struct cb_pool pool = cb_screened_nodes(judging);
    struct calibration heights[CB_HEIGHTS] = {{0}};
    for (int turn = 0; turn < MAX_CALIBRATION_ROUNDS && run_calibration_round(judging, &pool, turn, heights);)
        turn++;
    int total = 0, with_hard_errors = 0;
    for (int measure = 0; measure < CB_MEASURES; measure++) {
        double deviations[CB_HEIGHTS * MAX_SPEEDS];
        total = with_hard_errors = 0;
        for (int height = 0; height < pool.heights; height++) {
            struct calibration *found = &heights[height];
            put_deviations(judging, found->speeds[measure], found->count, deviations + total);
            total += found->count;
            double median = cb_median(found->speeds[measure], found->count);
            judging->verdict.usual[height][measure] = !found->count             ? 0
                                                      : measure == CB_BY_ERRORS ? mean_error_speed(found)
                                                                                : exp(median);
            with_hard_errors += found->with_hard_errors;
        }
        judging->noise[measure] =
            total ? cb_standard_deviation(measure, deviations, total) : judging->noise[measure];
    }
    judging->noise_samples = (int)cb_max(judging->noise_samples, total);
    judging->calibrated_nodes = pool.at[pool.heights - 1].first[1];
    cb_pool_free(&pool);
    return total > 0 && with_hard_errors == total;
}

/* A crowded sweep can split a leaf in two, and the link between the halves would then pass for a very fast
 * uplink. The nodes of a leaf mostly follow each other, so this tests the neighbours that seem to be on
 * different leaves again. Returns whether some of them are near after all. */
static bool test_edges_of_leaves(struct cb_judging *judging)
{
    struct cb_pool pool = cb_pool_new(judging, CB_NODES, NULL);
    bool near = false;
    for (int turn = 0; turn < 2; turn++) {
        struct cb_round round = cb_round_new(judging, &pool, 1);
        for (int i = 1; i < judging->nodes; i++) {
            int node = turn ? judging->nodes - i : i;
            if (cb_pool_height(&pool, node - 1, node) > 0)
                cb_round_add(&round, node - 1, node, 1);
        }
        for (int i = 0, tests = cb_round_run(&round) ? round.count : 0; i < tests; i++)
            near |= !round.tests[i].missing &&
                    round.tests[i].speed[judging->switches->inferred_by][0] >= judging->switches->near_speed;
        cb_round_free(&round);
    }
    cb_pool_free(&pool);
    return near;
}

/* Noise alone can make groups of nodes look near to each other in the sweep. Real switches show in new tests
 * too: a link that leaves a leaf is then at least 5% slower than one within, and by more than the noise. */
static bool switches_show(const struct cb_judging *judging)
{
    const struct cb_verdict *verdict = &judging->verdict;
    bool shows = false;
    for (int measure = CB_BY_BANDWIDTH; measure <= CB_BY_LATENCY; measure++)
        shows |=
            verdict->usual[1][measure] > 0 && log(verdict->usual[0][measure] / verdict->usual[1][measure]) >
                                                  fmax(0.05, 2 * judging->noise[measure]);
    return shows;
}

/* Holds the healthy links of each height to the limits and the baseline. If they fail one, that explains
 * every node and link that fails it too, so it is dropped from the rules. */
static void judge_fabric(struct cb_judging *judging, enum cb_measure measure)
{
    struct cb_rules *rules = &judging->rules;
    struct cb_pool pool =
        rules->reference ? cb_pool_new(judging, CB_NODES, rules->reference) : cb_screened_nodes(judging);
    double limit = cb_limit_of(rules, measure, judging->verdict.gbit_per_s),
           threshold = rules->threshold[measure];
    for (int height = 0, lowest = cb_pool_nearest_height(&pool, 0); height < pool.heights; height++) {
        struct cb_suspect suspect = {
            {.scope = CB_OF_FABRIC, .measure = measure, .pair = judging->verdict.ordinary, .level = height},
            height,
            .control_rail = -1,
            .limit = limit,
            .baseline = rules->baseline && height == lowest ? rules->baseline->usual[measure] : 0};
        if (!pool.at[height].has_pair || judging->verdict.usual[height][measure] * sqrt(threshold) >=
                                             fmax(limit, threshold * suspect.baseline))
            continue;
        cb_confirm(judging, &pool, &suspect, 1, 1);
        suspect.finding.scope = judging->nodes == 2 ? CB_OF_LINK : CB_OF_FABRIC;
        cb_report_suspect(judging, &suspect);
        if (suspect.decision == CB_PART_PASSED)
            continue;
        if (suspect.finding.baseline > 0)
            rules->baseline = NULL;
        if (suspect.finding.limit > 0) {
            rules->limit[measure] = 0;
            rules->min_share = measure == CB_BY_BANDWIDTH ? 0 : rules->min_share;
        }
        break;
    }
    cb_pool_free(&pool);
}

static void report_of_fabric(const struct cb_judging *judging, enum cb_fault fault, int64_t links,
                             double value)
{
    struct cb_finding finding = {fault, CB_OF_FABRIC, .pair = judging->verdict.ordinary, .links = links,
                                 .value = value};
    judging->tester->found(judging->tester->context, &finding);
}

static int64_t links_with_errors(const struct cb_matrix *matrix)
{
    int64_t links = 0;
    for (struct cb_walk walk = {0}; cb_matrix_next(matrix, &walk);)
        links += walk.cell->erred;
    return links;
}

static struct cb_judging begin_judging(int nodes, const struct cb_switches *switches,
                                       const struct cb_rules *rules, const struct cb_tester *tester)
{
    struct cb_judging judging = {nodes,
                                 .switches = switches,
                                 .rules = *rules,
                                 .tester = tester,
                                 .verdict.ordinary = {0, 1},
                                 .max_height = cb_alloc(nodes, sizeof(int))};
    int alive = 0;
    for (int node = 0; node < nodes; node++) {
        judging.max_height[node] = INT_MAX;
        alive += !tester->lost[node];
    }
    judging.verdict.compared = alive > 2;
    return judging;
}

struct cb_verdict cb_verdict_reach(struct cb_matrix *matrix, struct cb_switches *switches, int rail,
                                   const struct cb_rules *rules, const struct cb_tester *tester)
{
    struct cb_judging judging = begin_judging(matrix->nodes, switches, rules, tester);
    struct cb_verdict *verdict = &judging.verdict;
    judging.matrix = matrix;
    judging.rail = rail;
    judging.rounds_left = rounds_for_retests(matrix);
    cb_explain_recorded_fault(&judging, CB_WRONG_PATH);
    cb_explain_recorded_fault(&judging, CB_UNCONFIRMED_PATH);

    if (switches->levels == 0) {
        cb_switches_infer(switches, matrix);
        if (switches->levels > 0 && test_edges_of_leaves(&judging)) {
            cb_switches_free(switches);
            cb_switches_infer(switches, matrix);
        }
    }
    bool errors_everywhere = calibrate(&judging);
    if (switches->inferred && switches->levels > 0 && !switches_show(&judging)) {
        cb_switches_free(switches);
        errors_everywhere = calibrate(&judging);
    }
    const struct cb_cell *ordinary = cb_cell_of(matrix, verdict->ordinary);
    verdict->gbit_per_s = ordinary ? matrix->rates[ordinary->rate] : 0;
    verdict->ordinary_mb_per_s = verdict->usual[cb_link_height(switches, verdict->ordinary)][CB_BY_BANDWIDTH];

    int without_rate = 0;
    for (int node = 0; node < matrix->nodes; node++)
        without_rate += !tester->lost[node] && matrix->best[node].gbit_per_s == 0;
    if (rules->min_share > 0 && without_rate > 0)
        report_of_fabric(&judging, CB_UNKNOWN_RATE, without_rate, 0);
    if (errors_everywhere)
        report_of_fabric(&judging, CB_COUNTS_ERRORS, links_with_errors(matrix), 0);
    if (verdict->compared && cb_is_too_noisy(&judging))
        report_of_fabric(&judging, CB_TOO_NOISY, 0, 100 * judging.noise[CB_BY_BANDWIDTH]);

    judge_fabric(&judging, CB_BY_BANDWIDTH);
    judge_fabric(&judging, CB_BY_LATENCY);
    for (int measure = 0; measure < CB_MEASURES && (verdict->compared || rules->reference); measure++)
        cb_judge_nodes(&judging, measure);
    bool uplink_failed = false;
    for (int level = 0; level < switches->levels; level++)
        uplink_failed |= cb_judge_uplinks(&judging, level);
    /* The links that served as healthy may have crossed that uplink, or may have been only one link. */
    if (uplink_failed || (verdict->compared && judging.calibrated_nodes == 2))
        calibrate(&judging);
    cb_judge_links(&judging);
    /* Corruption comes last, since any retest may find some. */
    cb_explain_recorded_fault(&judging, CB_CORRUPTS);
    verdict->noise = judging.noise[CB_BY_BANDWIDTH];
    free(judging.max_height);
    return *verdict;
}

void cb_verdict_compare_rail(const struct cb_verdict *rails, int count, int rail, int nodes,
                             const struct cb_rules *rules, const struct cb_tester *tester)
{
    int fastest = rail;
    for (int other = 0; other < count; other++)
        if (rails[other].gbit_per_s == rails[rail].gbit_per_s &&
            rails[other].ordinary_mb_per_s > rails[fastest].ordinary_mb_per_s)
            fastest = other;
    if (rails[rail].ordinary_mb_per_s >=
        sqrt(rules->threshold[CB_BY_BANDWIDTH]) * rails[fastest].ordinary_mb_per_s)
        return;
    const struct cb_switches none = {0};
    struct cb_judging judging = begin_judging(nodes, &none, rules, tester);
    judging.rail = rail;
    judging.rounds_left = MIN_QUICK_ROUNDS;
    judging.noise[CB_BY_BANDWIDTH] = rails[rail].noise;
    judging.noise_samples = 2 * MAX_CALIBRATION_ROUNDS;
    struct cb_pool pool = cb_pool_new(&judging, CB_NODES, NULL);
    struct cb_suspect suspect = {{.scope = CB_OF_FABRIC, .pair = rails[rail].ordinary},
                                 .control_rail = fastest};
    cb_confirm(&judging, &pool, &suspect, 1, 1);
    cb_report_suspect(&judging, &suspect);
    cb_pool_free(&pool);
    free(judging.max_height);
}

#include "suite/check/without_mpi.h"

#include "suite/check/rounds.h"
#include "suite/check/statements.h"

#include <stdio.h>

/* Each test takes about a second, and further slow parts seldom have another cause. */
enum { MAX_RAW_TESTS = 8 };

/* A raw layer may gain this much on a healthy link too. It is also the least by which a part fails by
 * default. */
#define USUAL_GAIN 1.1

static bool is_speed_of_pair(const struct cb_check *check, const struct cb_finding *finding)
{
    bool is_speed = finding->fault == CB_LOW_BANDWIDTH || finding->fault == CB_HIGH_LATENCY ||
                    finding->fault == CB_UNFILLED;
    return is_speed && !finding->under_load && finding->scope != CB_OF_UPLINK &&
           cb_results_gpu(&check->results) < 0;
}

/* MPI is the cause if the raw layer is clearly faster, and makes up most of what the part falls short by. */
static enum cb_cause cause_of(const struct cb_check *check, const struct cb_finding *finding)
{
    /* The raw layer has one rank on each node, so it is compared with the ladder's result for one rank. */
    double slow = finding->of_ladder ? check->results.ladder.mb_per_s[CB_ONE_WINDOW] : finding->value;
    double wanted = finding->peers > 0   ? finding->peers
                    : finding->limit > 0 ? finding->limit
                                         : finding->baseline;
    double raw = finding->raw.value, gain = finding->measure == CB_BY_LATENCY ? slow / raw : raw / slow;
    if (gain <= USUAL_GAIN)
        return CB_CAUSE_FABRIC;
    return (raw - slow) / (wanted - slow) > 0.5 ? CB_CAUSE_MPI : CB_CAUSE_BOTH;
}

struct test {
    struct cb_check *check;
    struct cb_finding *finding;
};

static void take_ends(void *context, struct cb_pair pair, int index, const struct cb_end ends[2])
{
    (void)pair;
    (void)index;
    const struct test *test = context;
    struct cb_finding *finding = test->finding;
    struct cb_check_results *results = &test->check->results;
    const char *why = ends[ends[0].found.why[0] == '\0'].found.why;
    if (*why) {
        snprintf(results->why_no_raw_test, sizeof results->why_no_raw_test, "%s", why);
        return;
    }
    snprintf(finding->raw.layer, sizeof finding->raw.layer, "%.63s", ends[0].found.ports);
    finding->raw.path = ends[0].found.path.kind;
    finding->raw.value =
        finding->measure == CB_BY_LATENCY ? ends[0].latency_us : fmin(ends[0].mb_per_s, ends[1].mb_per_s);
    bool same_path = ends[0].takes_path_of_mpi && ends[1].takes_path_of_mpi;
    finding->raw.cause = same_path ? cause_of(test->check, finding) : CB_CAUSE_OTHER_PATH;
}

void cb_state_after_raw_test(void *context, const struct cb_finding *found)
{
    struct cb_check *check = context;
    struct cb_finding finding = *found;
    if (is_speed_of_pair(check, found) && check->own->raw_layer != CB_RAW_NONE &&
        check->raw_tests++ < MAX_RAW_TESTS) {
        /* List the bad nodes first, in case the library crashes during the test. */
        cb_list_bad_nodes_of(check, found);
        struct cb_pair_round round = {
            check->ranks + (ptrdiff_t)check->results.rail * check->results.nodes.count, .without_mpi = true,
            .stage = "without MPI", .visit = take_ends, .context = &(struct test){check, &finding}};
        cb_run_pairs(check, &round, &found->pair, 1);
    }
    cb_state_finding(check, &finding);
}

#include "suite/check/verdict/confirm.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/stats/median.h"

#include <math.h>

/* Other traffic seldom disturbs three controls in a row, or four tests of the suspect. With 3% noise, 24
 * retests decide a part that is 15% slow. */
enum { MIN_RETESTS_TO_PASS = 3, MIN_RETESTS_TO_FAIL = 4, MAX_RETESTS = 24 };

/* The chance that a healthy part fails, for all the suspects of one kind together. */
#define FALSE_ALARMS 0.01

/* A part passes if it is this many standard errors above what is required, which is one-sided 99%. */
#define Z_TO_PASS 2.33

/* Less lost CPU time than this is common on an idle node, and explains nothing. */
enum { MIN_LOST_PCT = 10 };

/* A rank that keeps less than this share of its CPU time takes turns on its core with another process. */
#define SHARES_CORE_BELOW 0.6

/* A slow link is equally slow in every retest. Retests that vary by more than this may depend on the CPU. */
#define STEADY_DEVIATION 0.1

struct retests {
    int count;
    struct cb_test own[MAX_RETESTS], control[MAX_RETESTS];
    int pairs, height;  /* what the control must be like */
    bool needs_control; /* own[count] has been run, and its control has not */
    bool has_controls;
    int in_round[2]; /* the indexes of its own test and of its control in the present round, or -1 */
};

double cb_standard_deviation(enum cb_measure measure, double *logarithms, int count)
{
    double middle = cb_median(logarithms, count), squares = 0;
    for (int i = 0; i < count; i++) {
        logarithms[i] = fabs(logarithms[i] - middle);
        squares += logarithms[i] * logarithms[i];
    }
    /* The median absolute deviation ignores the odd disturbed test. But errors come in odd tests by nature.
     */
    return count < 2                 ? 0
           : measure == CB_BY_ERRORS ? sqrt(squares / (count - 1))
                                     : 1.4826 * cb_median(logarithms, count);
}

bool cb_is_too_noisy(const struct cb_judging *judging)
{
    /* Half speed is then within four standard deviations of passing at the default tolerance of 10%. A user
     * who tolerates more than that gap tolerates as much noise. */
    return 4 * judging->noise[CB_BY_BANDWIDTH] >
           fmax(log(0.9 / 0.5), -log(judging->rules.threshold[CB_BY_BANDWIDTH]));
}

double cb_limit_of(const struct cb_rules *rules, enum cb_measure measure, double gbit_per_s)
{
    return fmax(rules->limit[measure],
                measure == CB_BY_BANDWIDTH ? rules->min_share * cb_mb_per_s_of(gbit_per_s) : 0);
}

static double control_speed(const struct retests *retests, int index, enum cb_measure measure)
{
    const double *both_ways = retests->control[index].speed[measure];
    return retests->has_controls ? sqrt(both_ways[0] * both_ways[1]) : 0;
}

/* Student's t that is as unlikely as the normal z (Wallace, 1959). It errs on the wide side. */
static double student_t(double z, double freedom)
{
    return sqrt(freedom * expm1(z * z / freedom));
}

/* In logarithms, so that a margin below 0 is a shortfall. */
struct margin {
    double median, deviation, standard_error;
    int short_retests;
};

static struct margin margin_of(const struct cb_judging *judging, const struct cb_suspect *suspect,
                               const struct retests *retests, int way)
{
    enum cb_measure measure = suspect->finding.measure;
    double threshold = judging->rules.threshold[measure], margins[MAX_RETESTS];
    int short_retests = 0;
    for (int i = 0; i < retests->count; i++) {
        double required =
            fmax(suspect->limit, threshold * fmax(suspect->baseline, control_speed(retests, i, measure)));
        margins[i] = log(retests->own[i].speed[measure][way] / required);
        short_retests += margins[i] < 0;
    }
    double median = cb_median(margins, retests->count);
    /* A few retests can agree by luck, so they count as scattering at least as much as healthy links do. The
     * control adds half as much variance again, since it is the mean of two directions. */
    double deviation = fmax(cb_standard_deviation(measure, margins, retests->count),
                            judging->noise[measure] * (retests->has_controls ? sqrt(1.5) : 1));
    /* A median's standard error is 1.25 times a mean's. */
    return (struct margin){median, deviation, 1.25 * deviation / sqrt(retests->count), short_retests};
}

/* Other traffic can slow a test or its control by any amount, so three retests of five prove little even if
 * they agree. */
static bool is_nearly_all(int some, int all)
{
    return 4 * some > 3 * all;
}

static enum cb_part_status decide(const struct cb_judging *judging, const struct cb_suspect *suspect,
                                  const struct retests *retests, int suspects)
{
    /* The more suspects there are, the likelier it is that one looks bad by chance (Bonferroni). */
    double freedom = judging->noise_samples / 2.0 + retests->count;
    double to_fail = student_t(sqrt(2 * log(suspects / FALSE_ALARMS)), freedom);
    double to_pass = student_t(Z_TO_PASS, freedom);
    bool passes = retests->count >= MIN_RETESTS_TO_PASS;
    for (int way = 0; way < 2; way++) {
        struct margin margin = margin_of(judging, suspect, retests, way);
        if (retests->count >= MIN_RETESTS_TO_FAIL && is_nearly_all(margin.short_retests, retests->count) &&
            margin.median + to_fail * margin.standard_error < 0)
            return CB_PART_FAILED;
        /* Some fabrics retransmit by design, so erratically that no confidence interval would ever clear a
         * node. */
        if (suspect->finding.measure == CB_BY_ERRORS)
            passes &= margin.median >= 0;
        else
            passes &= is_nearly_all(retests->count - margin.short_retests, retests->count) &&
                      margin.median - to_pass * margin.standard_error >= 0;
    }
    return passes ? CB_PART_PASSED : CB_UNDECIDED;
}

/* Whether CPU contention, and not the network, may be why the suspect is slow. For bandwidth, the time that
 * it lost must make up the shortfall, unless the rank shared its core: then every message may have waited for
 * a time slice. If the retests are steady, only the loss beyond the controls' counts. For latency any loss
 * will do, if every retest had it, since one wait for the scheduler adds milliseconds to a ping. */
static bool cpu_explains(struct cb_finding *finding, const struct retests *retests, struct margin margin)
{
    double own[MAX_RETESTS], control[MAX_RETESTS];
    for (int i = 0; i < retests->count; i++) {
        own[i] = retests->own[i].lost_pct;
        control[i] =
            retests->has_controls && margin.deviation < STEADY_DEVIATION ? retests->control[i].lost_pct : 0;
        if (retests->own[i].lost_pct > finding->lost_pct) {
            finding->lost_pct = retests->own[i].lost_pct;
            finding->busy_node = retests->own[i].busy_node;
        }
    }
    if (finding->measure != CB_BY_BANDWIDTH)
        return finding->measure == CB_BY_LATENCY && cb_select(own, retests->count, 0) >= MIN_LOST_PCT;
    double lost = cb_median(own, retests->count), lost_by_control = cb_median(control, retests->count);
    double kept = fmax(100 - lost, 1) / fmax(100 - lost_by_control, 1);
    return lost - lost_by_control >= MIN_LOST_PCT && (kept < SHARES_CORE_BELOW || margin.median >= log(kept));
}

static void complete_finding(const struct cb_judging *judging, struct cb_suspect *suspect,
                             const struct retests *retests)
{
    struct cb_finding *finding = &suspect->finding;
    enum cb_measure measure = finding->measure;
    finding->fault = suspect->decision == CB_PART_FAILED ? cb_fault_of(measure) : CB_TOO_NOISY;
    finding->retests = retests->count;
    if (retests->count == 0)
        return;
    struct margin margins[] = {margin_of(judging, suspect, retests, 0),
                               margin_of(judging, suspect, retests, 1)};
    int worse = margins[1].median < margins[0].median;
    double own[MAX_RETESTS], control[MAX_RETESTS];
    for (int i = 0; i < retests->count; i++) {
        own[i] = retests->own[i].speed[measure][worse] / retests->pairs;
        control[i] = control_speed(retests, i, measure) / retests->pairs;
    }
    double speed = cb_median(own, retests->count), peers = cb_median(control, retests->count);
    double threshold = judging->rules.threshold[measure];
    finding->way = margins[!worse].median < 0 ? CB_BOTH_WAYS : worse ? CB_RECEIVING : CB_SENDING;
    finding->pair = retests->own[0].pair;
    finding->links = retests->pairs;
    finding->value = cb_value_of_speed(measure, speed);
    finding->peers = cb_value_of_speed(measure, peers);
    finding->limit = speed < suspect->limit ? cb_value_of_speed(measure, suspect->limit) : 0;
    finding->baseline =
        speed < threshold * suspect->baseline ? cb_value_of_speed(measure, suspect->baseline) : 0;
    if (cpu_explains(finding, retests, margins[worse])) {
        finding->fault = CB_BUSY_CPU;
        suspect->decision = CB_UNDECIDED;
    }
}

static int add_own_test(struct cb_round *round, const struct cb_suspect *suspect)
{
    const struct cb_finding *part = &suspect->finding;
    if (round->count > 0 && round->rail != round->judging->rail)
        return -1;
    round->rail = round->judging->rail;
    if (part->scope == CB_OF_LINK)
        return cb_round_add(round, part->pair.a, part->pair.b, 1);
    if (part->scope == CB_OF_FABRIC)
        return cb_round_add_healthy(round, suspect->height, 1);
    return cb_round_add_with_partner(round, part->scope == CB_OF_NODE ? part->node : part->index,
                                     round->pool->min_count);
}

/* Suspects whose tests are alike share one control in a round. */
static int add_control(struct cb_round *round, const struct cb_suspect *suspect,
                       const struct retests *retests, int shared[CB_HEIGHTS])
{
    if (suspect->control_rail >= 0) {
        const int *units = retests->own[retests->count].units;
        round->rail = round->count == 0 ? suspect->control_rail : round->rail;
        return round->count == 0 ? cb_round_add(round, units[0], units[1], 1) : -1;
    }
    int *control = &shared[retests->height];
    if (*control < 0 || round->tests[*control].pairs != retests->pairs)
        *control = cb_round_add_healthy(round, retests->height, retests->pairs);
    return *control;
}

static void schedule(struct cb_round *round, const struct cb_suspect *suspect, struct retests *retests,
                     int shared[CB_HEIGHTS])
{
    int own = retests->in_round[0] = retests->needs_control ? -1 : add_own_test(round, suspect);
    if (own >= 0) {
        const struct cb_test *test = &round->tests[own];
        retests->pairs = test->pairs;
        retests->height =
            cb_pool_nearest_height(round->pool, cb_pool_height(round->pool, test->units[0], test->units[1]));
    }
    bool wants_control = retests->has_controls && (own >= 0 || retests->needs_control);
    retests->in_round[1] = wants_control ? add_control(round, suspect, retests, shared) : -1;
}

/* Returns whether the round has completed a retest. */
static bool collect(const struct cb_round *round, struct retests *retests)
{
    int own = retests->in_round[0], control = retests->in_round[1];
    if (own >= 0 && !round->tests[own].missing) {
        retests->own[retests->count] = round->tests[own];
        retests->needs_control = true;
    }
    if (!retests->needs_control || (retests->has_controls && (control < 0 || round->tests[control].missing)))
        return false;
    if (retests->has_controls)
        retests->control[retests->count] = round->tests[control];
    retests->needs_control = false;
    retests->count++;
    return true;
}

static int worst_first(const void *one, const void *other)
{
    const struct cb_suspect *a = one, *b = other;
    return (a->shortfall > b->shortfall) - (a->shortfall < b->shortfall);
}

void cb_confirm(struct cb_judging *judging, const struct cb_pool *pool, struct cb_suspect *suspects,
                int count, int enough)
{
    if (count == 0)
        return;
    qsort(suspects, (size_t)count, sizeof *suspects, worst_first);
    struct retests *retests = cb_alloc(count, sizeof *retests);
    for (int i = 0; i < count; i++)
        retests[i].has_controls =
            suspects[i].control_rail >= 0 ||
            (suspects[i].finding.scope != CB_OF_FABRIC && cb_pool_nearest_height(pool, 0) >= 0);

    /* One kind of part may take two thirds of the rounds that are left, so that the later kinds get some too.
     */
    int rounds = (int)cb_max(2 * judging->rounds_left / 3, 2 * (int64_t)MIN_RETESTS_TO_FAIL), failed = 0;
    for (bool ran = true; ran && rounds > 0 && failed < enough; rounds--) {
        struct cb_round round = cb_round_new(judging, pool, CB_CONFIRM_SPACING);
        int shared[CB_HEIGHTS];
        for (int height = 0; height < CB_HEIGHTS; height++)
            shared[height] = -1;
        for (int i = 0; i < count; i++)
            if (suspects[i].decision == CB_UNDECIDED && retests[i].count < MAX_RETESTS)
                schedule(&round, &suspects[i], &retests[i], shared);
        ran = cb_round_run(&round);
        for (int i = 0; ran && i < count; i++) {
            if (suspects[i].decision == CB_UNDECIDED && retests[i].count < MAX_RETESTS &&
                collect(&round, &retests[i])) {
                suspects[i].decision = decide(judging, &suspects[i], &retests[i], count);
                failed += suspects[i].decision == CB_PART_FAILED;
            }
        }
        cb_round_free(&round);
    }
    for (int i = 0; i < count; i++)
        if (suspects[i].decision != CB_PART_PASSED)
            complete_finding(judging, &suspects[i], &retests[i]);
    free(retests);
}

void cb_report_suspect(const struct cb_judging *judging, const struct cb_suspect *suspect)
{
    const struct cb_finding *finding = &suspect->finding;
    const bool *lost = judging->tester->lost;
    bool has_lost_node = finding->scope == CB_OF_NODE ? lost[finding->node]
                                                      : finding->scope == CB_OF_LINK &&
                                                            (lost[finding->pair.a] || lost[finding->pair.b]);
    /* A lost node has its own finding, and so has a fabric that is too noisy as a whole. */
    if (suspect->decision == CB_PART_PASSED || (suspect->decision == CB_UNDECIDED && has_lost_node) ||
        (finding->fault == CB_TOO_NOISY && judging->verdict.compared && cb_is_too_noisy(judging)))
        return;
    judging->tester->found(judging->tester->context, finding);
}

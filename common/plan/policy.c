#include "common/plan/policy.h"

#include "common/base/numbers.h"

#include <math.h>

/* The time budget of one size under the default rule. It trades the time of a run against the width of its
 * confidence intervals: a table of 21 sizes takes about half a second. */
#define ADAPTIVE_BUDGET_NS (25 * CB_MS)

/* The limit of --policy=precision, because noise can put a precision out of reach. */
#define PRECISION_BUDGET_NS (10 * CB_SECOND)

/* The limit of --policy=volume, because a volume that is sent in single bytes would take hours. */
#define VOLUME_MAX_ITERATIONS 1000000

/* A warm-up takes at most a fifth of the time budget, so that most of the time goes into measuring. */
enum { WARMUPS_PER_BUDGET = 5 };

/* Untimed iterations for a new root. The first opens connections and builds the library's tree, and the
 * second fills the caches. */
enum { ROOT_WARMUP = 2 };

/* OSU has one count of iterations for sizes up to this, and another for larger sizes. */
#define OSU_LARGEST_SMALL_BYTES 8192

/* IMB makes all repetitions of an aggregate mode into one aggregate, which gives one time and no confidence
 * interval. So by default we repeat a smaller aggregate. With this volume, the flush or fence that completes
 * it takes about 1% of its time at 400 Gb/s. It needs several accesses to be an aggregate at all, and its
 * budget of iterations is one for each of the controller's cycles. */
#define AGGREGATE_BYTES (10 * CB_MIB)
enum { AGGREGATE_MIN_ACCESSES = 4, AGGREGATE_ITERATIONS = 20 };

static int64_t imb_max_iterations(const struct cb_family *family, const struct cb_policy_settings *policy)
{
    return policy->imb_iterations == CB_UNSET ? family->imb.iterations : policy->imb_iterations;
}

/* IMB's usual count: its maximum, or fewer if they would send more than its volume. For example, 40 MiB allow
 * 1,000 iterations up to 32 KiB, and 40 iterations of 1 MiB. */
static int64_t imb_iterations(const struct cb_table *table, const struct cb_policy_settings *policy,
                              int64_t bytes)
{
    const struct cb_family *family = table->benchmark->family;
    bool exactly_as_imb = table->method.classic || policy->imb_iterations != CB_UNSET;
    int64_t max_iterations = imb_max_iterations(family, policy);
    int64_t volume =
        (policy->imb_volume_mib == CB_UNSET ? family->imb.volume_mib : policy->imb_volume_mib) * CB_MIB;
    if (table->benchmark->mode == CB_NON_AGGREGATE)
        max_iterations = cb_min(max_iterations, policy->imb_non_aggregate_iterations);
    if (family->imb.rounds_to_nearest)
        volume += bytes / 2;
    return bytes ? cb_clamp(volume / bytes, exactly_as_imb ? 1 : CB_MIN_ITERATIONS, max_iterations)
                 : max_iterations;
}

/* IMB's multiple_np: a count that falls as the size grows. It is a multiple of the number of ranks, so that
 * each rank is the root equally often. */
static int64_t imb_multiple_of_ranks(const struct cb_table *table, const struct cb_policy_settings *policy,
                                     int64_t bytes)
{
    int64_t ranks = table->membership.group_size;
    double max_bytes = (double)table->range_max_bytes;
    int64_t iterations = llround((double)imb_max_iterations(table->benchmark->family, policy) * max_bytes /
                                 ((double)ranks * (double)cb_max(bytes, 4) + max_bytes));
    return cb_max(iterations / ranks, 1) * ranks;
}

/* The repetitions under one of IMB's rules, before any limit of time. */
static int64_t imb_repetitions(const struct cb_table *table, const struct cb_policy_settings *policy,
                               enum cb_policy_kind kind, int64_t bytes)
{
    if (kind == CB_POLICY_OFF)
        return imb_max_iterations(table->benchmark->family, policy);
    if (kind == CB_POLICY_MULTIPLE_NP)
        return imb_multiple_of_ranks(table, policy, bytes);
    return imb_iterations(table, policy, bytes);
}

static int64_t imb_budget_ns(const struct cb_family *family, const struct cb_policy_settings *policy)
{
    return llround(1e9 * (policy->imb_seconds == CB_UNSET ? family->imb.seconds : policy->imb_seconds));
}

/* Where IMB's options or rules set the count, all repetitions make one aggregate, as they do in IMB. */
static bool is_one_aggregate(const struct cb_table *table, const struct cb_policy_settings *policy)
{
    return table->benchmark->mode == CB_AGGREGATE &&
           (table->method.policy >= CB_POLICY_DYNAMIC || policy->imb_iterations != CB_UNSET);
}

int64_t cb_policy_aggregate(const struct cb_table *table, const struct cb_policy_settings *policy,
                            int64_t bytes)
{
    if (is_one_aggregate(table, policy))
        return imb_repetitions(table, policy, table->method.policy, bytes);
    return cb_clamp(AGGREGATE_BYTES / cb_max(bytes, 1), AGGREGATE_MIN_ACCESSES,
                    table->benchmark->family->imb.iterations);
}

/* The count that -i gives for this size, or else the count that OSU or IMB would run. */
static int64_t count_for_size(const struct cb_table *table, const struct cb_policy_settings *policy,
                              int64_t bytes)
{
    const struct cb_family *family = table->benchmark->family;
    int64_t given = cb_count_for(&policy->iterations, bytes);
    if (given != CB_UNSET)
        return given;
    if (family->dialect == CB_IMB)
        return table->benchmark->mode == CB_AGGREGATE ? AGGREGATE_ITERATIONS
                                                      : imb_iterations(table, policy, bytes);
    return bytes > OSU_LARGEST_SMALL_BYTES ? family->large.iterations : family->small.iterations;
}

static enum cb_policy_kind kind_at(const struct cb_table *table, const struct cb_policy_settings *policy,
                                   struct cb_point point)
{
    if (point.iterations && policy->kind == CB_POLICY_DEFAULT)
        return CB_POLICY_FIXED;
    if (table->method.policy != CB_POLICY_AUTO)
        return table->method.policy;
    bool rooted_collective = table->benchmark->operation->ranks.rooted && cb_is_collective(table->benchmark);
    return rooted_collective ? CB_POLICY_MULTIPLE_NP : CB_POLICY_DYNAMIC;
}

static struct cb_stopping_rule stopping_rule(const struct cb_table *table,
                                             const struct cb_policy_settings *policy, struct cb_point point,
                                             int64_t smaller_size_iterations)
{
    if (is_one_aggregate(table, policy))
        return (struct cb_stopping_rule){.exact = true, .iterations = 1};

    /* A count that the user gave is an upper limit for the policies that do not run it exactly. */
    int64_t count = point.iterations ? point.iterations : count_for_size(table, policy, point.bytes);
    bool count_is_given = point.iterations || cb_count_for(&policy->iterations, point.bytes) != CB_UNSET ||
                          policy->imb_iterations != CB_UNSET;
    int64_t limit = count_is_given ? count : CB_MAX_ITERATIONS;
    enum cb_policy_kind kind = kind_at(table, policy, point);
    switch (kind) {
    case CB_POLICY_ADAPTIVE:
        return (struct cb_stopping_rule){
            .iterations = count,
            .budget_ns = ADAPTIVE_BUDGET_NS,
            .precision = CB_ADAPTIVE_PRECISION,
            .tolerance = CB_ADAPTIVE_TOLERANCE,
            .widest = policy->max_uncertainty_pct > 0 ? policy->max_uncertainty_pct / 100 : INFINITY,
            .max_iterations = limit};
    case CB_POLICY_TIME:
        return (struct cb_stopping_rule){.iterations = limit, .budget_ns = llround(policy->value * 1e9)};
    case CB_POLICY_PRECISION:
        return (struct cb_stopping_rule){
            .iterations = limit, .budget_ns = PRECISION_BUDGET_NS, .precision = policy->value / 100};
    case CB_POLICY_VOLUME: {
        double needed = ceil(policy->value * CB_MIB / ((double)cb_max(point.bytes, 1) * point.window));
        return (struct cb_stopping_rule){
            .exact = true,
            .iterations = cb_min((int64_t)needed, count_is_given ? limit : VOLUME_MAX_ITERATIONS),
            .max_iterations = limit};
    }
    case CB_POLICY_DYNAMIC:
        return (struct cb_stopping_rule){.exact = true,
                                         .iterations = cb_min(count, smaller_size_iterations),
                                         .budget_ns = imb_budget_ns(table->benchmark->family, policy)};
    case CB_POLICY_OFF:
    case CB_POLICY_MULTIPLE_NP:
        return (struct cb_stopping_rule){.exact = true,
                                         .iterations = imb_repetitions(table, policy, kind, point.bytes)};
    default:
        return (struct cb_stopping_rule){.exact = true, .iterations = count};
    }
}

static int64_t default_warmup(const struct cb_table *table, const struct cb_policy_settings *policy,
                              int64_t bytes, const struct cb_stopping_rule *rule)
{
    const struct cb_family *family = table->benchmark->family;
    if (family->dialect == CB_OSU)
        return bytes > OSU_LARGEST_SMALL_BYTES ? family->large.warmup : family->small.warmup;
    if (!policy->imb_warmup)
        return 0;
    if (table->benchmark->mode == CB_AGGREGATE)
        return 1;
    /* A tenth of the iterations, but at least ten, or all of them if there are fewer. */
    int64_t iterations = rule->exact ? rule->iterations : count_for_size(table, policy, bytes);
    return cb_max(iterations / 10, cb_min(iterations, 10));
}

struct cb_run_length cb_policy_run_length(const struct cb_table *table,
                                          const struct cb_policy_settings *policy, struct cb_point point,
                                          int64_t smaller_size_iterations)
{
    struct cb_run_length run = {.rule = stopping_rule(table, policy, point, smaller_size_iterations),
                                .warmup = cb_count_for(&policy->warmup, point.bytes),
                                .root_warmup = table->method.classic ? 0 : ROOT_WARMUP};
    if (is_one_aggregate(table, policy) && kind_at(table, policy, point) == CB_POLICY_DYNAMIC)
        run.aggregate_ns = imb_budget_ns(table->benchmark->family, policy);
    if (run.warmup == CB_UNSET) {
        run.warmup = default_warmup(table, policy, point.bytes, &run.rule);
        run.warmup_budget_ns = run.rule.budget_ns / WARMUPS_PER_BUDGET;
    }
    /* Even under --classic, a time budget needs one iteration from which to estimate how many will fit. */
    int64_t min_warmup = cb_max(run.root_warmup, run.rule.budget_ns > 0 ? 1 : 0);
    run.warmup = cb_max(run.warmup, min_warmup);
    return run;
}

struct cb_run_length cb_policy_validation_run(struct cb_run_length timed)
{
    /* The times of validated iterations are discarded, so there is no precision to wait for. A rule that goes
     * by precision becomes one that stops at its count, or after the default time budget. */
    struct cb_run_length run = timed;
    if (timed.rule.precision > 0) {
        run.rule.precision = run.rule.tolerance = 0;
        run.rule.max_iterations = 0;
        run.rule.budget_ns = ADAPTIVE_BUDGET_NS;
        run.warmup_budget_ns = cb_min(timed.warmup_budget_ns, ADAPTIVE_BUDGET_NS / WARMUPS_PER_BUDGET);
    }
    return run;
}

#include "common/plan/policy.h"

#include "common/base/numbers.h"

#include <math.h>

#define ADAPTIVE_BUDGET_NS (25 * CB_MS)
/* Noise can put a precision out of reach, and a volume of single bytes would take hours. */
#define PRECISION_BUDGET_NS (10 * CB_SECOND)
#define VOLUME_MAX_ITERATIONS 1000000

#define OSU_LARGEST_SMALL_BYTES 8192

/* An aggregate that is repeated. With this volume, completing it takes about 1% of its time at 400 Gb/s. */
#define AGGREGATE_BYTES (10 * CB_MIB)
enum { FEWEST_ACCESSES = 4, AGGREGATE_ITERATIONS = 20 };

static int64_t imb_max_iterations(const struct cb_family *family, const struct cb_settings *settings)
{
    return settings->policy.imb_iterations == CB_UNSET ? family->imb.iterations
                                                       : settings->policy.imb_iterations;
}

static int64_t imb_iterations(const struct cb_benchmark *benchmark, const struct cb_settings *settings,
                              int64_t bytes)
{
    const struct cb_family *family = benchmark->family;
    const struct cb_policy_settings *policy = &settings->policy;
    bool fewer_allowed = settings->method.classic || policy->imb_iterations != CB_UNSET;
    int64_t maximum = imb_max_iterations(family, settings);
    int64_t volume =
        (policy->imb_volume_mib == CB_UNSET ? family->imb.volume_mib : policy->imb_volume_mib) * CB_MIB;
    if (benchmark->mode == CB_NON_AGGREGATE)
        maximum = cb_min(maximum, policy->imb_non_aggregate_iterations);
    if (family->imb.to_nearest)
        volume += bytes / 2;
    return bytes ? cb_clamp(volume / bytes, fewer_allowed ? 1 : CB_MIN_ITERATIONS, maximum) : maximum;
}

static int64_t imb_multiple_of_ranks(const struct cb_table *table, const struct cb_settings *settings,
                                     int64_t bytes)
{
    int64_t ranks = table->membership.group_size;
    double top = (double)(settings->sizes.max_bytes > 0 ? settings->sizes.max_bytes
                                                        : table->benchmark->family->max_bytes);
    int64_t iterations = llround((double)imb_max_iterations(table->benchmark->family, settings) * top /
                                 ((double)ranks * (double)cb_max(bytes, 4) + top));
    return cb_max(iterations / ranks, 1) * ranks;
}

static int64_t default_iterations(const struct cb_benchmark *benchmark, const struct cb_settings *settings,
                                  int64_t bytes)
{
    const struct cb_family *family = benchmark->family;
    if (cb_count_for(&settings->policy.iterations, bytes) != CB_UNSET)
        return cb_count_for(&settings->policy.iterations, bytes);
    if (family->dialect == CB_IMB)
        return benchmark->mode == CB_AGGREGATE ? AGGREGATE_ITERATIONS
                                               : imb_iterations(benchmark, settings, bytes);
    return bytes > OSU_LARGEST_SMALL_BYTES ? family->large.iterations : family->small.iterations;
}

/* The repetitions under one of IMB's rules, before any limit of time. */
static int64_t imb_repetitions(const struct cb_table *table, const struct cb_settings *settings,
                               enum cb_policy_kind policy, int64_t bytes)
{
    if (policy == CB_POLICY_OFF)
        return imb_max_iterations(table->benchmark->family, settings);
    if (policy == CB_POLICY_MULTIPLE_NP)
        return imb_multiple_of_ranks(table, settings, bytes);
    return imb_iterations(table->benchmark, settings, bytes);
}

/* Where IMB's options or rules set the count, all its repetitions make one aggregate. */
static bool is_one_aggregate(const struct cb_table *table, const struct cb_settings *settings)
{
    return table->benchmark->mode == CB_AGGREGATE &&
           (table->method.policy >= CB_POLICY_DYNAMIC || settings->policy.imb_iterations != CB_UNSET);
}

static int64_t imb_budget_ns(const struct cb_table *table, const struct cb_settings *settings)
{
    double seconds = settings->policy.imb_seconds;
    return llround(1e9 * (seconds == CB_UNSET ? table->benchmark->family->imb.seconds : seconds));
}

int64_t cb_policy_aggregate(const struct cb_table *table, const struct cb_settings *settings, int64_t bytes)
{
    if (is_one_aggregate(table, settings))
        return imb_repetitions(table, settings, table->method.policy, bytes);
    return cb_clamp(AGGREGATE_BYTES / cb_max(bytes, 1), FEWEST_ACCESSES,
                    table->benchmark->family->imb.iterations);
}

static enum cb_policy_kind policy_at(const struct cb_table *table, const struct cb_settings *settings,
                                     struct cb_point point)
{
    if (point.iterations && !settings->policy.kind)
        return CB_POLICY_FIXED;
    if (table->method.policy != CB_POLICY_AUTO)
        return table->method.policy;
    return table->benchmark->operation->ranks.rooted && cb_is_collective(table->benchmark)
               ? CB_POLICY_MULTIPLE_NP
               : CB_POLICY_DYNAMIC;
}

static struct cb_stopping_rule stopping_rule(const struct cb_table *table, const struct cb_settings *settings,
                                             struct cb_point point, int64_t smaller_iterations)
{
    int64_t original =
        point.iterations ? point.iterations : default_iterations(table->benchmark, settings, point.bytes);
    bool counted = point.iterations || cb_count_for(&settings->policy.iterations, point.bytes) != CB_UNSET ||
                   settings->policy.imb_iterations != CB_UNSET;
    int64_t maximum = counted ? original : CB_MAX_ITERATIONS;
    double value = settings->policy.value;
    enum cb_policy_kind policy = policy_at(table, settings, point);
    if (is_one_aggregate(table, settings))
        return (struct cb_stopping_rule){.exact = true, .iterations = 1};

    switch (policy) {
    case CB_POLICY_ADAPTIVE:
        value = settings->policy.max_uncertainty_pct;
        return (struct cb_stopping_rule){.iterations = original,
                                         .budget_ns = ADAPTIVE_BUDGET_NS,
                                         .precision = CB_ADAPTIVE_PRECISION,
                                         .tolerance = CB_ADAPTIVE_TOLERANCE,
                                         .widest = value > 0 ? value / 100 : INFINITY,
                                         .max_iterations = maximum};
    case CB_POLICY_TIME:
        return (struct cb_stopping_rule){.iterations = maximum, .budget_ns = llround(value * 1e9)};
    case CB_POLICY_PRECISION:
        return (struct cb_stopping_rule){
            .iterations = maximum, .budget_ns = PRECISION_BUDGET_NS, .precision = value / 100};
    case CB_POLICY_VOLUME:
        value = ceil(value * CB_MIB / ((double)cb_max(point.bytes, 1) * point.window));
        return (struct cb_stopping_rule){
            .exact = true,
            .iterations = cb_min((int64_t)value, counted ? maximum : VOLUME_MAX_ITERATIONS),
            .max_iterations = maximum};
    case CB_POLICY_DYNAMIC:
        return (struct cb_stopping_rule){.exact = true,
                                         .iterations = cb_min(original, smaller_iterations),
                                         .budget_ns = imb_budget_ns(table, settings)};
    case CB_POLICY_OFF:
    case CB_POLICY_MULTIPLE_NP:
        return (struct cb_stopping_rule){.exact = true,
                                         .iterations = imb_repetitions(table, settings, policy, point.bytes)};
    default:
        return (struct cb_stopping_rule){.exact = true, .iterations = original};
    }
}

static int64_t default_warmup(const struct cb_benchmark *benchmark, const struct cb_settings *settings,
                              int64_t bytes, const struct cb_stopping_rule *rule)
{
    const struct cb_family *family = benchmark->family;
    if (family->dialect == CB_OSU)
        return bytes > OSU_LARGEST_SMALL_BYTES ? family->large.warmup : family->small.warmup;
    if (benchmark->mode == CB_AGGREGATE)
        return settings->policy.imb_warmup;
    int64_t iterations = rule->exact ? rule->iterations : default_iterations(benchmark, settings, bytes);
    return settings->policy.imb_warmup ? cb_max(iterations / 10, cb_min(iterations, 10)) : 0;
}

struct cb_run_length cb_policy_run_length(const struct cb_table *table, const struct cb_settings *settings,
                                          struct cb_point point, int64_t smaller_iterations)
{
    struct cb_run_length length = {.rule = stopping_rule(table, settings, point, smaller_iterations)};
    if (is_one_aggregate(table, settings) && policy_at(table, settings, point) == CB_POLICY_DYNAMIC)
        length.aggregate_ns = imb_budget_ns(table, settings);
    length.warmup = cb_count_for(&settings->policy.warmup, point.bytes);
    if (length.warmup == CB_UNSET) {
        length.warmup = default_warmup(table->benchmark, settings, point.bytes, &length.rule);
        length.warmup_budget_ns = length.rule.budget_ns / 5;
    }
    /* The first call opens connections and builds the library's tree; the second fills the caches. A budget
     * needs one iteration to go by, even under --classic. */
    length.settling = settings->method.classic ? 0 : 2;
    length.warmup = cb_max(length.warmup, cb_max(length.settling, length.rule.budget_ns > 0));
    return length;
}

struct cb_run_length cb_policy_validation_length(struct cb_run_length timed)
{
    /* The times of validated iterations are discarded, so there is no precision to wait for. */
    struct cb_run_length length = timed;
    if (timed.rule.precision > 0) {
        length.rule.precision = length.rule.tolerance = 0;
        length.rule.max_iterations = 0;
        length.rule.budget_ns = ADAPTIVE_BUDGET_NS;
        length.warmup_budget_ns = cb_min(timed.warmup_budget_ns, ADAPTIVE_BUDGET_NS / 5);
    }
    return length;
}

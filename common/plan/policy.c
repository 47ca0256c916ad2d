#include "common/plan/policy.h"

#include "common/base/numbers.h"

#include <math.h>

#define ADAPTIVE_BUDGET_NS (25 * CB_MS)
/* Noise can put a precision out of reach, and a volume of single bytes would take hours. */
#define PRECISION_BUDGET_NS (10 * CB_SECOND)
#define VOLUME_MOST_ROUNDS 1000000

#define OSU_LARGEST_SMALL_BYTES 8192

/* An aggregate that is repeated. With this volume, completing it takes about 1% of its time at 400 Gb/s. */
#define AGGREGATE_BYTES (10 * CB_MIB)
enum { FEWEST_ACCESSES = 4, AGGREGATE_ROUNDS = 20 };

static int64_t imb_most_rounds(const struct cb_family *family, const struct cb_settings *settings)
{
    return settings->policy.imb_rounds == CB_UNSET ? family->imb.rounds : settings->policy.imb_rounds;
}

static int64_t imb_rounds(const struct cb_benchmark *benchmark, const struct cb_settings *settings,
                          int64_t bytes)
{
    const struct cb_family *family = benchmark->family;
    const struct cb_policy_settings *policy = &settings->policy;
    bool fewer_allowed = settings->method.classic || policy->imb_rounds != CB_UNSET;
    int64_t most = imb_most_rounds(family, settings);
    int64_t volume =
        (policy->imb_volume_mib == CB_UNSET ? family->imb.volume_mib : policy->imb_volume_mib) * CB_MIB;
    if (benchmark->mode == CB_NON_AGGREGATE)
        most = cb_min(most, policy->imb_non_aggregate_rounds);
    if (family->imb.to_nearest)
        volume += bytes / 2;
    return bytes ? cb_clamp(volume / bytes, fewer_allowed ? 1 : CB_FEWEST_ROUNDS, most) : most;
}

static int64_t imb_multiple_of_ranks(const struct cb_table *table, const struct cb_settings *settings,
                                     int64_t bytes)
{
    int64_t ranks = table->membership.group_size;
    double top = (double)(settings->sizes.max_bytes > 0 ? settings->sizes.max_bytes
                                                        : table->benchmark->family->max_bytes);
    int64_t rounds = llround((double)imb_most_rounds(table->benchmark->family, settings) * top /
                             ((double)ranks * (double)cb_max(bytes, 4) + top));
    return cb_max(rounds / ranks, 1) * ranks;
}

static int64_t original_rounds(const struct cb_benchmark *benchmark, const struct cb_settings *settings,
                               int64_t bytes)
{
    const struct cb_family *family = benchmark->family;
    if (cb_count_for(&settings->policy.rounds, bytes) != CB_UNSET)
        return cb_count_for(&settings->policy.rounds, bytes);
    if (family->dialect == CB_IMB)
        return benchmark->mode == CB_AGGREGATE ? AGGREGATE_ROUNDS : imb_rounds(benchmark, settings, bytes);
    return bytes > OSU_LARGEST_SMALL_BYTES ? family->large.rounds : family->small.rounds;
}

/* The repetitions under one of IMB's rules, before any limit of time. */
static int64_t imb_repetitions(const struct cb_table *table, const struct cb_settings *settings,
                               enum cb_policy_kind policy, int64_t bytes)
{
    if (policy == CB_POLICY_OFF)
        return imb_most_rounds(table->benchmark->family, settings);
    if (policy == CB_POLICY_MULTIPLE_NP)
        return imb_multiple_of_ranks(table, settings, bytes);
    return imb_rounds(table->benchmark, settings, bytes);
}

/* Where IMB's options or rules set the count, all its repetitions make one aggregate. */
static bool is_one_aggregate(const struct cb_table *table, const struct cb_settings *settings)
{
    return table->benchmark->mode == CB_AGGREGATE &&
           (table->method.policy >= CB_POLICY_DYNAMIC || settings->policy.imb_rounds != CB_UNSET);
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
                    table->benchmark->family->imb.rounds);
}

static struct cb_quota timed_part(const struct cb_table *table, const struct cb_settings *settings,
                                  struct cb_point point, int64_t smaller_rounds)
{
    int64_t original = point.rounds ? point.rounds : original_rounds(table->benchmark, settings, point.bytes);
    bool counted = point.rounds || cb_count_for(&settings->policy.rounds, point.bytes) != CB_UNSET ||
                   settings->policy.imb_rounds != CB_UNSET;
    int64_t most = counted ? original : CB_MAX_ROUNDS;
    double value = settings->policy.value;
    enum cb_policy_kind policy =
        point.rounds && !settings->policy.kind ? CB_POLICY_FIXED : table->method.policy;
    if (policy == CB_POLICY_AUTO)
        policy = cb_has(table->benchmark, CB_ROOTED) && cb_has(table->benchmark, CB_COLLECTIVE)
                     ? CB_POLICY_MULTIPLE_NP
                     : CB_POLICY_DYNAMIC;
    if (is_one_aggregate(table, settings))
        return (struct cb_quota){.exact = true,
                                 .rounds = 1,
                                 .aggregate_ns =
                                     policy == CB_POLICY_DYNAMIC ? imb_budget_ns(table, settings) : 0};

    switch (policy) {
    case CB_POLICY_ADAPTIVE:
        value = settings->policy.max_uncertainty_pct;
        return (struct cb_quota){.rounds = original,
                                 .budget_ns = ADAPTIVE_BUDGET_NS,
                                 .precision = CB_ADAPTIVE_PRECISION,
                                 .tolerance = CB_ADAPTIVE_TOLERANCE,
                                 .widest = value > 0 ? value / 100 : INFINITY,
                                 .most_rounds = most};
    case CB_POLICY_TIME:
        return (struct cb_quota){.rounds = most, .budget_ns = llround(value * 1e9)};
    case CB_POLICY_PRECISION:
        return (struct cb_quota){.rounds = most, .budget_ns = PRECISION_BUDGET_NS, .precision = value / 100};
    case CB_POLICY_VOLUME:
        value = ceil(value * CB_MIB / ((double)cb_max(point.bytes, 1) * point.window));
        return (struct cb_quota){.exact = true,
                                 .rounds = cb_min((int64_t)value, counted ? most : VOLUME_MOST_ROUNDS),
                                 .most_rounds = most};
    case CB_POLICY_DYNAMIC:
        return (struct cb_quota){.exact = true,
                                 .rounds = cb_min(original, smaller_rounds),
                                 .budget_ns = imb_budget_ns(table, settings)};
    case CB_POLICY_OFF:
    case CB_POLICY_MULTIPLE_NP:
        return (struct cb_quota){.exact = true,
                                 .rounds = imb_repetitions(table, settings, policy, point.bytes)};
    default:
        return (struct cb_quota){.exact = true, .rounds = original};
    }
}

static int64_t original_warmup(const struct cb_benchmark *benchmark, const struct cb_settings *settings,
                               int64_t bytes, const struct cb_quota *quota)
{
    const struct cb_family *family = benchmark->family;
    if (family->dialect == CB_OSU)
        return bytes > OSU_LARGEST_SMALL_BYTES ? family->large.warmup : family->small.warmup;
    if (benchmark->mode == CB_AGGREGATE)
        return settings->policy.imb_warmup;
    int64_t rounds = quota->exact ? quota->rounds : original_rounds(benchmark, settings, bytes);
    return settings->policy.imb_warmup ? cb_max(rounds / 10, cb_min(rounds, 10)) : 0;
}

struct cb_quota cb_policy_quota(const struct cb_table *table, const struct cb_settings *settings,
                                struct cb_point point, int64_t smaller_rounds)
{
    struct cb_quota quota = timed_part(table, settings, point, smaller_rounds);
    quota.warmup = cb_count_for(&settings->policy.warmup, point.bytes);
    if (quota.warmup == CB_UNSET) {
        quota.warmup = original_warmup(table->benchmark, settings, point.bytes, &quota);
        quota.warmup_budget_ns = quota.budget_ns / 5;
    }
    /* The first call opens connections and builds the library's tree; the second fills the caches. A budget
     * needs one round to go by, even under --classic. */
    quota.settling = settings->method.classic ? 0 : 2;
    quota.warmup = cb_max(quota.warmup, cb_max(quota.settling, quota.budget_ns > 0));
    return quota;
}

struct cb_quota cb_policy_validation_quota(struct cb_quota timed)
{
    /* The times of validated iterations are discarded, so there is no precision to wait for. */
    struct cb_quota quota = timed;
    if (timed.precision > 0) {
        quota.precision = quota.tolerance = 0;
        quota.most_rounds = 0;
        quota.budget_ns = ADAPTIVE_BUDGET_NS;
        quota.warmup_budget_ns = cb_min(timed.warmup_budget_ns, ADAPTIVE_BUDGET_NS / 5);
    }
    return quota;
}

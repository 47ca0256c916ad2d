#include "common/measure/method.h"

static enum cb_start_kind choose_start(const struct cb_benchmark *benchmark, bool lone_pair,
                                       const struct cb_settings *settings)
{
    if (settings->start == CB_START_DEFAULT && benchmark->family->classic_barrier &&
        (!settings->imb_sync || settings->imb_barrier))
        return settings->imb_sync ? CB_START_DISSEMINATION : CB_START_NONE;
    if (settings->start == CB_START_DEFAULT && settings->classic)
        return benchmark->family->classic_barrier ? CB_START_BARRIER : CB_START_NONE;
    if (settings->start == CB_START_DEFAULT || settings->start == CB_START_AUTO)
        return lone_pair ? CB_START_NONE : CB_START_CLOCK;
    return settings->start;
}

static enum cb_rooting choose_rooting(const struct cb_benchmark *benchmark,
                                      const struct cb_settings *settings)
{
    if (!cb_has(benchmark, CB_ROOTED))
        return CB_NO_ROOT;
    if (settings->root == CB_ROOT_FIXED || (settings->root == CB_ROOT_DEFAULT && settings->classic))
        return CB_ONE_ROOT;
    return settings->classic ? CB_ROOT_PER_CALL : CB_ROOT_PER_BLOCK;
}

static enum cb_policy_kind choose_policy(const struct cb_family *family, const struct cb_settings *settings)
{
    if (settings->policy != CB_POLICY_DEFAULT)
        return settings->policy;
    if (settings->rounds.given)
        return CB_POLICY_FIXED;
    if (family->dialect == CB_IMB &&
        (settings->classic || settings->imb_rounds != CB_UNSET || settings->imb_seconds != CB_UNSET))
        return CB_POLICY_DYNAMIC;
    return settings->classic || settings->tail_count > 0 ? CB_POLICY_FIXED : CB_POLICY_ADAPTIVE;
}

static enum cb_basis choose_basis(const struct cb_benchmark *benchmark, bool aligned,
                                  const struct cb_settings *settings)
{
    const struct cb_family *family = benchmark->family;
    if (settings->run_time > CB_RUN_TIME_AVERAGE)
        return settings->run_time == CB_RUN_TIME_LOCAL ? CB_SLOWEST_TIME : CB_COMPLETION_TIME;
    /* Pairs that take turns must not add up to more than the link carries. */
    if (family->figure != CB_LATENCY && !settings->classic)
        return aligned ? CB_COMPLETION_TIME : CB_SLOWEST_TIME;
    return family->dialect == CB_IMB && !cb_has(benchmark, CB_COLLECTIVE) ? CB_SLOWEST_TIME : CB_MEAN_TIME;
}

struct cb_method cb_method_choose(const struct cb_benchmark *benchmark, const struct cb_lineup *lineup,
                                  const struct cb_settings *settings)
{
    bool classic = settings->classic, lone_pair = lineup->paired && cb_lineup_size(lineup) == 2;
    /* Where the follower has data to prepare, the leader must not begin before it has. */
    lone_pair &= !cb_has(benchmark, CB_SYMMETRIC | CB_EXPOSES_SEND);
    struct cb_method method = {
        .start = choose_start(benchmark, lone_pair, settings),
        .rooting = choose_rooting(benchmark, settings),
        .touch = settings->touch ? settings->touch
                 : classic       ? CB_TOUCH_NONE
                                 : CB_TOUCH_WRITE,
        .policy = choose_policy(benchmark->family, settings),
        .extremes_of_means = classic,
    };
    method.may_fall_back = method.start == CB_START_CLOCK && settings->start != CB_START_CLOCK;
    /* MPI_Barrier runs on a group's communicator, as in IMB, and does not hold groups together. */
    bool group_barrier = method.start == CB_START_BARRIER || method.start == CB_START_DOUBLE_BARRIER;
    method.aligned = method.start != CB_START_NONE && !(group_barrier && lineup->groups > 1);
    method.needs_clock = method.aligned || settings->samples[0];
    method.basis = choose_basis(benchmark, method.aligned, settings);
    method.whole_loop = classic && benchmark->family->classic_whole_loop && method.start == CB_START_NONE &&
                        method.touch != CB_TOUCH_WRITE && !settings->validate && !settings->samples[0];
    if (settings->validate)
        method.validation_repeats = settings->validation_repeats != CB_UNSET
                                        ? (int)settings->validation_repeats
                                    : classic ? 5
                                              : 0;
    return method;
}

enum cb_timer_kind cb_method_timer(const struct cb_settings *settings)
{
    return settings->timer ? settings->timer : settings->classic ? CB_TIMER_WTIME : CB_TIMER_MONOTONIC;
}

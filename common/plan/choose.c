#include "common/plan/choose.h"

#include "common/memory/memory.h"

static enum cb_start_kind choose_start(const struct cb_benchmark *benchmark, bool lone_pair,
                                       const struct cb_settings *settings)
{
    if (settings->method.start == CB_START_DEFAULT && benchmark->family->classic_barrier &&
        (!settings->method.imb_sync || settings->method.imb_barrier))
        return settings->method.imb_sync ? CB_START_DISSEMINATION : CB_START_NONE;
    if (settings->method.start == CB_START_DEFAULT && settings->method.classic)
        return benchmark->family->classic_barrier ? CB_START_BARRIER : CB_START_NONE;
    if (settings->method.start == CB_START_DEFAULT || settings->method.start == CB_START_AUTO)
        return lone_pair ? CB_START_NONE : CB_START_CLOCK;
    return settings->method.start;
}

static enum cb_rooting choose_rooting(const struct cb_benchmark *benchmark,
                                      const struct cb_settings *settings)
{
    if (!benchmark->operation->ranks.rooted)
        return CB_NO_ROOT;
    /* What a late rank costs depends on where it is relative to the root. A rotating root would blend those
     * cases, and make "first" and "last" much the same pattern. */
    bool delays_certain_ranks = settings->arrival.kind && settings->arrival.kind != CB_ARRIVAL_ROOT;
    if (settings->method.root == CB_ROOT_FIXED ||
        (settings->method.root == CB_ROOT_DEFAULT && (settings->method.classic || delays_certain_ranks)))
        return CB_ONE_ROOT;
    return settings->method.classic ? CB_ROOT_PER_CALL : CB_ROOT_PER_BURST;
}

static enum cb_policy_kind choose_policy(const struct cb_family *family, const struct cb_settings *settings)
{
    if (settings->policy.kind != CB_POLICY_DEFAULT)
        return settings->policy.kind;
    if (settings->policy.iterations.given)
        return CB_POLICY_FIXED;
    if (family->dialect == CB_IMB &&
        (settings->method.classic || settings->policy.imb_iterations != CB_UNSET ||
         settings->policy.imb_seconds != CB_UNSET))
        return CB_POLICY_DYNAMIC;
    return settings->method.classic || settings->output.tail_count > 0 ? CB_POLICY_FIXED : CB_POLICY_ADAPTIVE;
}

static enum cb_basis choose_basis(const struct cb_benchmark *benchmark, bool aligned,
                                  const struct cb_settings *settings)
{
    const struct cb_family *family = benchmark->family;
    if (settings->method.run_time > CB_RUN_TIME_AVERAGE)
        return settings->method.run_time == CB_RUN_TIME_LOCAL ? CB_SLOWEST_TIME : CB_COMPLETION_TIME;
    /* Pairs that take turns must not add up to more than the link carries. */
    if (family->metric != CB_LATENCY && !settings->method.classic)
        return aligned ? CB_COMPLETION_TIME : CB_SLOWEST_TIME;
    return family->dialect == CB_IMB && !cb_is_collective(benchmark) &&
                   benchmark->overlap != CB_COMPUTE_IN_CALL
               ? CB_SLOWEST_TIME
               : CB_MEAN_TIME;
}

static struct cb_method choose_method(const struct cb_benchmark *benchmark,
                                      const struct cb_membership *membership,
                                      const struct cb_settings *settings)
{
    bool classic = settings->method.classic,
         lone_pair = membership->paired && cb_membership_size(membership) == 2;
    /* Where the follower has data to prepare, the leader must not begin before it has. */
    lone_pair &=
        !benchmark->operation->ranks.symmetric && benchmark->operation->data.exposure != CB_EXPOSES_SEND;
    struct cb_method method = {
        .start = choose_start(benchmark, lone_pair, settings),
        .rooting = choose_rooting(benchmark, settings),
        .touch = settings->method.touch ? settings->method.touch
                 : classic              ? CB_TOUCH_NONE
                                        : CB_TOUCH_WRITE,
        .policy = choose_policy(benchmark->family, settings),
        .keeps_all = classic || settings->method.keep_all,
        .extremes_of_means = classic,
        .detects_preemption = !classic,
        .avoids_sizes_as_counts = settings->output.like != CB_LIKE_CB,
        .fixed_root = (int)settings->method.root_rank,
        .arrival = settings->arrival,
        .cache_bytes = settings->method.cache_bytes,
        .cache_line_bytes = settings->method.cache_line_bytes,
        .validate = settings->method.validate,
        .validation_log = settings->output.validation_log[0] ? settings->output.validation_log : NULL,
        .overlap_of_longer = benchmark->family->dialect == CB_IMB,
    };
    method.may_fall_back =
        method.start == CB_START_CLOCK && settings->method.start != CB_START_CLOCK && !settings->arrival.kind;
    /* MPI_Barrier runs on a group's communicator, as in IMB, and does not hold groups together. */
    bool group_barrier = method.start == CB_START_BARRIER || method.start == CB_START_DOUBLE_BARRIER;
    method.aligned = method.start != CB_START_NONE && !(group_barrier && membership->groups > 1);
    method.needs_clock = method.aligned || settings->output.samples[0];
    method.basis = choose_basis(benchmark, method.aligned, settings);
    method.whole_loop = classic && benchmark->family->classic_whole_loop && method.start == CB_START_NONE &&
                        method.touch != CB_TOUCH_WRITE && !settings->method.validate &&
                        !settings->output.samples[0];
    method.shares_buffer = classic && !settings->data.multiple_buffers && !cb_is_one_sided(benchmark) &&
                           method.touch != CB_TOUCH_COLD;
    /* Normally one buffer serves all messages and sizes, as in OSU and IMB. But OSU's one-sided benchmarks
     * make a window for each size, and their accesses never overlap. */
    method.separate_buffers = method.new_buffers =
        settings->data.multiple_buffers ||
        (cb_is_one_sided(benchmark) && benchmark->family->dialect == CB_OSU);
    if (settings->method.validate)
        method.validation_repeats = settings->method.validation_repeats != CB_UNSET
                                        ? (int)settings->method.validation_repeats
                                    : classic ? 5
                                              : 0;
    return method;
}

static struct cb_call_options choose_options(const struct cb_benchmark *benchmark,
                                             const struct cb_settings *settings)
{
    const struct cb_call_settings *chosen = &settings->call;
    int default_senders = benchmark->operation->ranks.workers == CB_CHILD_PROCESSES ? 2 : 1;
    return (struct cb_call_options){
        .in_place = settings->data.in_place,
        .size_is_share = benchmark->size_is_share || benchmark->family->dialect == CB_IMB,
        .senders = chosen->senders != CB_UNSET ? (int)chosen->senders : default_senders,
        .receivers = (int)chosen->receivers,
        .partitions = (int)chosen->partitions,
        .writes = chosen->writes,
        .reads = chosen->reads,
        .win_kind = chosen->win_kind       ? (enum cb_win_kind)chosen->win_kind
                    : settings->gpu.in_use ? CB_WIN_CREATE
                    : benchmark->win_kind  ? benchmark->win_kind
                                           : CB_WIN_ALLOCATE,
        .epoch = chosen->epoch      ? (enum cb_epoch)chosen->epoch
                 : benchmark->epoch ? benchmark->epoch
                                    : CB_FLUSH,
    };
}

void cb_table_apply_settings(struct cb_table *table, const struct cb_settings *settings, int ranks_per_node)
{
    const struct cb_benchmark *benchmark = table->benchmark;
    bool always_plain = benchmark->operation->data.reduces || cb_is_sizeless(benchmark);
    table->layout = always_plain ? CB_LAYOUT_PLAIN : settings->layout.kind;
    table->layout_settings = &settings->layout;
    table->memory = cb_memory_of(&settings->gpu);
    table->options = choose_options(benchmark, settings);
    table->options.ranks_per_node = ranks_per_node;
    table->compute = (struct cb_compute_options){settings->call.test_calls, settings->call.array_length,
                                                 settings->gpu.compute};
    table->method = choose_method(benchmark, &table->membership, settings);
}

enum cb_timer_kind cb_method_timer(const struct cb_settings *settings)
{
    return settings->method.timer     ? settings->method.timer
           : settings->method.classic ? CB_TIMER_WTIME
                                      : CB_TIMER_MONOTONIC;
}

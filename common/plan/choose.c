#include "common/plan/choose.h"

#include "common/memory/memory.h"

/* OSU's default for -u, the validated calls before each timed one. */
enum { OSU_VALIDATION_REPEATS = 5 };

/* One pair needs no synchronised start, since its leader begins each iteration and only the leader's time
 * counts. That does not hold if both ranks send at once, or if the leader fetches data that the follower must
 * first prepare. */
static bool needs_no_start(const struct cb_table *table)
{
    const struct cb_operation *operation = table->benchmark->operation;
    return table->membership.paired && cb_membership_size(&table->membership) == 2 &&
           !operation->ranks.symmetric && operation->data.exposure != CB_EXPOSES_SEND;
}

static enum cb_start_kind choose_start(const struct cb_table *table, const struct cb_method_settings *asked)
{
    bool classic_barrier = table->benchmark->family->classic_barrier;
    if (asked->start != CB_START_DEFAULT && asked->start != CB_START_AUTO)
        return asked->start;
    if (asked->start == CB_START_DEFAULT) {
        if (classic_barrier && !asked->imb_sync)
            return CB_START_NONE;
        if (classic_barrier && asked->imb_barrier)
            return CB_START_DISSEMINATION;
        if (asked->classic)
            return classic_barrier ? CB_START_BARRIER : CB_START_NONE;
    }
    return needs_no_start(table) ? CB_START_NONE : CB_START_CLOCK;
}

static enum cb_rooting choose_rooting(const struct cb_operation *operation,
                                      const struct cb_method_settings *asked, enum cb_arrival_kind arrival)
{
    if (!operation->ranks.rooted)
        return CB_NO_ROOT;
    /* What a delayed rank costs depends on where it is relative to the root. A rotating root would blend
     * those cases, and make the arrival patterns "first" and "last" much the same. */
    bool delays_certain_ranks = arrival != CB_ARRIVAL_NONE && arrival != CB_ARRIVAL_ROOT;
    if (asked->root == CB_ROOT_FIXED ||
        (asked->root == CB_ROOT_DEFAULT && (asked->classic || delays_certain_ranks)))
        return CB_ONE_ROOT;
    return asked->classic ? CB_ROOT_PER_CALL : CB_ROOT_PER_BURST;
}

static enum cb_policy_kind choose_policy(const struct cb_family *family,
                                         const struct cb_policy_settings *asked, bool classic,
                                         bool wants_tails)
{
    if (asked->kind != CB_POLICY_DEFAULT)
        return asked->kind;
    if (asked->iterations.given)
        return CB_POLICY_FIXED;
    if (family->dialect == CB_IMB &&
        (classic || asked->imb_iterations != CB_UNSET || asked->imb_seconds != CB_UNSET))
        return CB_POLICY_DYNAMIC;
    /* The percentiles of -z need many more iterations than a precise mean does. */
    return classic || wants_tails ? CB_POLICY_FIXED : CB_POLICY_ADAPTIVE;
}

static enum cb_basis choose_basis(const struct cb_benchmark *benchmark,
                                  const struct cb_method_settings *asked, bool aligned)
{
    const struct cb_family *family = benchmark->family;
    if (asked->run_time > CB_RUN_TIME_AVERAGE)
        return asked->run_time == CB_RUN_TIME_LOCAL ? CB_SLOWEST_TIME : CB_COMPLETION_TIME;
    /* A bandwidth goes by the time of the whole iteration. By their mean time, pairs that use a link one
     * after the other would add up to more than the link carries. */
    if (family->metric != CB_LATENCY && !asked->classic)
        return aligned ? CB_COMPLETION_TIME : CB_SLOWEST_TIME;
    /* IMB reports the slowest rank of a transfer. */
    bool imb_transfer =
        family->dialect == CB_IMB && !cb_is_collective(benchmark) && benchmark->overlap != CB_COMPUTE_IN_CALL;
    return imb_transfer ? CB_SLOWEST_TIME : CB_MEAN_TIME;
}

static struct cb_method choose_method(const struct cb_table *table, const struct cb_settings *settings)
{
    const struct cb_benchmark *benchmark = table->benchmark;
    const struct cb_family *family = benchmark->family;
    const struct cb_method_settings *asked = &settings->method;
    const struct cb_output_settings *output = &settings->output;
    bool classic = asked->classic, wants_samples = output->samples[0];
    enum cb_touch default_touch = classic ? CB_TOUCH_NONE : CB_TOUCH_WRITE;
    struct cb_method method = {
        .classic = classic,
        .start = choose_start(table, asked),
        .arrival = settings->arrival,
        .rooting = choose_rooting(benchmark->operation, asked, settings->arrival.kind),
        .fixed_root = (int)asked->root_rank,
        .policy = choose_policy(family, &settings->policy, classic, output->tail_count > 0),
        .avoids_sizes_as_counts = output->like != CB_LIKE_CB,
        .keeps_all = classic || asked->keep_all,
        .row_per_group = settings->ranks.multi == 1,
        .touch = asked->touch ? (enum cb_touch)asked->touch : default_touch,
        .cache_bytes = asked->cache_bytes,
        .cache_line_bytes = asked->cache_line_bytes,
        .validate = asked->validate,
        .validation_log = output->validation_log[0] ? output->validation_log : NULL,
    };
    method.may_fall_back =
        method.start == CB_START_CLOCK && asked->start != CB_START_CLOCK && !method.arrival.kind;
    /* MPI_Barrier runs on a group's communicator, as in IMB, so it does not hold several groups together. */
    bool group_barrier = method.start == CB_START_BARRIER || method.start == CB_START_DOUBLE_BARRIER;
    method.aligned = method.start != CB_START_NONE && !(group_barrier && table->membership.groups > 1);
    method.needs_clock = method.aligned || wants_samples;
    method.basis = choose_basis(benchmark, asked, method.aligned);
    /* A loop can be timed as a whole only if nothing has to happen between its iterations. */
    method.whole_loop = classic && family->classic_whole_loop && method.start == CB_START_NONE &&
                        method.touch != CB_TOUCH_WRITE && !asked->validate && !wants_samples;

    /* Normally one buffer serves all messages and sizes, as in OSU and IMB. But OSU's one-sided benchmarks
     * make an MPI window for each size, and no two of their accesses aim at the same place. */
    bool multiple = settings->data.multiple_buffers, one_sided = cb_is_one_sided(benchmark);
    method.separate_buffers = multiple || (one_sided && family->dialect == CB_OSU);
    method.shares_buffer = classic && !multiple && !one_sided && method.touch != CB_TOUCH_COLD;

    if (asked->validate && asked->validation_repeats != CB_UNSET)
        method.validation_repeats = (int)asked->validation_repeats;
    else if (asked->validate && classic)
        method.validation_repeats = OSU_VALIDATION_REPEATS;
    return method;
}

static enum cb_win_kind choose_win_kind(const struct cb_benchmark *benchmark, enum cb_win_kind asked,
                                        bool on_gpu)
{
    if (asked != CB_WIN_DEFAULT)
        return asked;
    /* MPI_Win_allocate gives host memory. */
    if (on_gpu)
        return CB_WIN_CREATE;
    return benchmark->win_kind != CB_WIN_DEFAULT ? benchmark->win_kind : CB_WIN_ALLOCATE;
}

static struct cb_call_options choose_options(const struct cb_benchmark *benchmark,
                                             const struct cb_call_settings *asked, bool on_gpu)
{
    int default_senders = benchmark->operation->ranks.workers == CB_CHILD_PROCESSES ? 2 : 1; /* as in OSU */
    enum cb_epoch default_epoch = benchmark->epoch != CB_EPOCH_DEFAULT ? benchmark->epoch : CB_FLUSH;
    return (struct cb_call_options){
        .size_is_share = benchmark->size_is_share || benchmark->family->dialect == CB_IMB,
        .senders = asked->senders != CB_UNSET ? (int)asked->senders : default_senders,
        .receivers = (int)asked->receivers,
        .partitions = (int)asked->partitions,
        .writes = asked->writes,
        .reads = asked->reads,
        .win_kind = choose_win_kind(benchmark, asked->win_kind, on_gpu),
        .epoch = asked->epoch ? (enum cb_epoch)asked->epoch : default_epoch,
    };
}

void cb_table_apply_settings(struct cb_table *table, const struct cb_settings *settings, int ranks_per_node)
{
    const struct cb_benchmark *benchmark = table->benchmark;
    bool always_plain = benchmark->operation->data.reduces || cb_is_sizeless(benchmark);
    table->layout = always_plain ? CB_LAYOUT_PLAIN : settings->layout.kind;
    table->layout_settings = &settings->layout;
    table->memory = cb_memory_of(&settings->gpu);
    table->options = choose_options(benchmark, &settings->call, settings->gpu.in_use);
    table->options.in_place = settings->data.in_place;
    table->options.ranks_per_node = ranks_per_node;
    table->compute = (struct cb_compute_options){settings->call.test_calls, settings->call.array_length,
                                                 settings->gpu.compute};
    table->method = choose_method(table, settings);
}

enum cb_timer_kind cb_method_timer(const struct cb_method_settings *method)
{
    if (method->timer != CB_TIMER_DEFAULT)
        return method->timer;
    return method->classic ? CB_TIMER_WTIME : CB_TIMER_MONOTONIC;
}

#include "common/measure/loop.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/layers/pairing.h"
#include "common/measure/arrival.h"
#include "common/measure/datatype.h"
#include "common/measure/layout.h"
#include "common/measure/validate.h"

#include <string.h>

static void close_call(struct cb_loop *loop)
{
    if (loop->call_is_open)
        cb_form_close(loop->table->benchmark, &loop->call);
    loop->call_is_open = false;
}

static void release(struct cb_loop *loop)
{
    cb_buffers_close(&loop->call);
    if (loop->table->layout != CB_LAYOUT_PLAIN)
        MPI_Type_free(&loop->call.type);
    cb_overlap_free(&loop->overlap);
}

bool cb_loop_begin(struct cb_loop *loop, const struct cb_table *table, struct cb_team *team,
                   struct cb_buffers *buffers, struct cb_point point, MPI_Comm comm, struct cb_error *error)
{
    const struct cb_operation *operation = table->benchmark->operation;
    const struct cb_timer *timer = &team->job->timer;
    struct cb_call *call = &loop->call;
    *loop =
        (struct cb_loop){.table = table, .team = team, .buffers = buffers, .validates = buffers->validated};
    *call = cb_table_call(table, point, buffers->position);
    if (team->uses_job_ranks) {
        call->rank = team->membership.members[call->rank];
        call->peer = team->membership.members[call->peer];
    }
    cb_buffers_open(buffers, point, call, error);
    if (!cb_channel_agree(&team->all, error)) {
        cb_buffers_close(call);
        return false;
    }
    call->comm = comm;
    call->error = error;
    call->type =
        cb_layout_type(table->layout_settings, table->layout, point.bytes / cb_type_bytes(table->type),
                       cb_type_handle(table->type, operation->data.reduces));
    call->op = cb_reduction_handle(table->reduction);
    call->overlap = &loop->overlap;
    cb_overlap_init(&loop->overlap, table->benchmark, &table->compute, timer);

    int64_t began_ns = cb_timer_ns(timer);
    cb_buffers_attach(buffers, call);
    loop->attach_ns = cb_timer_ns(timer) - began_ns;
    if (operation->attach && !cb_channel_agree(&team->all, error)) {
        release(loop);
        return false;
    }
    if (call->layer) {
        const struct cb_span spans[] = {{buffers->send.base, buffers->send.capacity},
                                        {buffers->recv.base, buffers->recv.capacity}};
        cb_pairing_begin(call->layer, team->uses_job_ranks ? call->peer : cb_team_own_group(team)[call->peer],
                         spans, point.window);
    }
    /* Every rank must have initialised its MPI window before a peer writes to it. */
    cb_channel_barrier(&team->group);
    return true;
}

void cb_loop_end(struct cb_loop *loop)
{
    close_call(loop);
    if (loop->call.layer)
        cb_pairing_end(loop->call.layer);
    cb_buffers_detach(loop->buffers, &loop->call);
    release(loop);
}

/* Gives the call the root and the buffers of the next iteration. */
static void advance(struct cb_loop *loop, int root)
{
    const struct cb_benchmark *benchmark = loop->table->benchmark;
    const struct cb_operation *operation = benchmark->operation;
    const struct cb_method *method = &loop->table->method;
    struct cb_call *call = &loop->call;
    if (method->rooting == CB_ROOT_PER_CALL)
        root = (int)(loop->calls++ % call->ranks);
    /* A persistent request names its root and its buffers, so it is made again when they change. */
    bool has_requests = operation->data.binds_buffers || benchmark->form == CB_PERSISTENT;
    if (root != call->root || (has_requests && method->touch == CB_TOUCH_COLD))
        close_call(loop);
    call->root = root;
    if (operation->next)
        operation->next(call);
    cb_buffers_advance(loop->buffers, call);
    if (!loop->call_is_open)
        cb_form_open(benchmark, call);
    loop->call_is_open = true;
}

static cb_call_function *timed_function(const struct cb_loop *loop)
{
    return cb_form_function(loop->table->benchmark, &loop->overlap);
}

void cb_loop_untimed(struct cb_loop *loop)
{
    const struct cb_operation *operation = loop->table->benchmark->operation;
    advance(loop, loop->buffers->roots.positions[0]);
    timed_function(loop)(&loop->call);
    if (operation->complete)
        operation->complete(&loop->call);
}

void cb_loop_fit_aggregate(struct cb_loop *loop, int64_t max_ns)
{
    const struct cb_timer *timer = &loop->team->job->timer;
    int wanted = loop->call.window;
    loop->call.window = 1;
    /* The first access opens connections, so we time the second. */
    cb_loop_untimed(loop);
    int64_t began_ns = cb_timer_ns(timer);
    cb_loop_untimed(loop);
    int64_t access_ns = cb_channel_max(&loop->team->all, cb_timer_ns(timer) - began_ns);
    int64_t fitting = 1 + max_ns / cb_max(access_ns, 1);
    while (cb_table_count_looks_like_size(loop->table, fitting))
        fitting++;
    loop->call.window = (int)cb_min(wanted, fitting);
}

int64_t cb_loop_dry_run(const struct cb_table *table, struct cb_team *team, MPI_Comm comm)
{
    struct cb_point point = {cb_type_bytes(table->type), .window = 1};
    struct cb_table small = *table;
    small.points = &point;
    small.point_count = 1;
    small.method.touch = CB_TOUCH_NONE;
    struct cb_buffers buffers;
    cb_team_buffers(team, &small, &buffers);
    buffers.validated = false;
    struct cb_loop loop;
    struct cb_error ignored = {0};
    if (cb_loop_begin(&loop, &small, team, &buffers, point, comm, &ignored)) {
        cb_loop_untimed(&loop);
        cb_loop_end(&loop);
    }
    cb_buffers_free(&buffers);
    return loop.attach_ns;
}

static void validate_received_data(struct cb_loop *loop)
{
    const struct cb_operation *operation = loop->table->benchmark->operation;
    const struct cb_call *call = &loop->call;
    struct cb_validation *found = &loop->validation;
    /* The target of a one-sided access does not know when the access is complete. The barrier tells it. */
    if (operation->complete) {
        operation->complete(call);
        cb_channel_barrier(&loop->team->group);
    }
    if (operation->sync)
        operation->sync(call);
    /* In a round trip, the leader receives its echo half an iteration after the follower received the
     * data. */
    if (found->defects == 0)
        found->first_error_at = 2 * loop->buffers->pattern.iteration + (call->echoes && call->leads);
    int64_t wrong_bytes = cb_validate_check(loop->buffers, call, loop->team->all.rank, &found->first_error);
    found->defects = cb_max(found->defects, wrong_bytes);
    found->wrong_bytes += wrong_bytes;
}

static void fill_for_validation(struct cb_loop *loop)
{
    const struct cb_benchmark *benchmark = loop->table->benchmark;
    cb_validate_prepare(loop->buffers, &loop->call);
    if (benchmark->operation->sync)
        benchmark->operation->sync(&loop->call);
    /* Without this barrier a rank would time its partner's filling, or write to an MPI window that is still
     * being filled. */
    if (loop->team->start.kind == CB_START_NONE || cb_is_one_sided(benchmark))
        cb_channel_barrier(&loop->team->group);
}

static void prepare_validated_iteration(struct cb_loop *loop)
{
    fill_for_validation(loop);
    for (int i = 0; i < loop->table->method.validation_repeats; i++) {
        timed_function(loop)(&loop->call);
        validate_received_data(loop);
        fill_for_validation(loop);
    }
}

/* Runs one iteration, and notes it in the burst at `index`. */
static void time_iteration(struct cb_loop *loop, int root, struct cb_burst *burst, int index)
{
    /* Looked up beforehand, so that the timed region holds nothing but the call. */
    const struct cb_timer timer = loop->team->job->timer;
    cb_call_function *const operation = timed_function(loop);
    const struct cb_call *call = &loop->call;
    struct cb_start *start = &loop->team->start;
    bool validates = loop->validates;

    /* The buffers come first: a rank that reports ready must have nothing left to do. */
    advance(loop, root);
    if (validates)
        prepare_validated_iteration(loop);
    else
        cb_buffers_touch(loop->buffers, call);
    int64_t delay_ns = cb_arrival_delay_ns(&loop->table->method.arrival, call->rank, call->ranks, call->root);

    bool in_time = cb_start_enter(start, delay_ns);
    int64_t entry_ns = cb_timer_ns(&timer);
    operation(call);
    int64_t exit_ns = cb_timer_ns(&timer);
    cb_start_leave(start, exit_ns);

    /* Only now, because validating would take memory bandwidth from ranks that are still in the call. */
    if (validates)
        validate_received_data(loop);
    burst->entry_ns[index] = entry_ns;
    burst->exit_ns[index] = exit_ns;
    burst->start_ns[index] = start->start_ns;
    burst->root[index] = call->root;
    burst->status[index] = in_time ? CB_CLEAN : CB_LATE;
    memcpy(burst->phases_ns[index], loop->overlap.phases_ns, sizeof loop->overlap.phases_ns);
    cb_watchdog_feed();
}

/* IMB's way for all but the collectives, which --classic follows: `count` iterations back to back between two
 * reads of the clock. Each iteration is noted with an equal share of the time. */
static void time_whole_loop(struct cb_loop *loop, int root, struct cb_burst *burst, int count)
{
    const struct cb_timer timer = loop->team->job->timer;
    cb_call_function *const operation = timed_function(loop);
    cb_call_function *const next = loop->table->benchmark->operation->next;
    bool cold = loop->table->method.touch == CB_TOUCH_COLD;

    advance(loop, root);
    int64_t entry_ns = cb_timer_ns(&timer);
    for (int i = 0; i < count; i++) {
        if (cold && i > 0)
            advance(loop, root);
        else if (next && i > 0)
            next(&loop->call);
        operation(&loop->call);
        cb_watchdog_feed();
    }
    int64_t spent_ns = cb_timer_ns(&timer) - entry_ns;

    for (int i = 0; i < count; i++) {
        burst->entry_ns[i] = entry_ns + spent_ns * i / count;
        burst->exit_ns[i] = entry_ns + spent_ns * (i + 1) / count;
        burst->root[i] = root;
        burst->status[i] = CB_CLEAN;
    }
}

/* Asks the kernel how much CPU time this rank has lost since the last check, which covers the iterations
 * `first` to `last`. The kernel does not say in which of them the rank was preempted, so each is given the
 * whole loss. For example, a rank that finds 4 ms lost after iterations 50 to 99 notes 4 ms for all fifty.
 * interruptions.h says what becomes of them.
 *
 * If the ranks do not start together, iteration 100 gets it too. The rank may have been preempted after it
 * left iteration 99, while its partner was already timing iteration 100 and waiting for it. */
static void attribute_lost_time(struct cb_loop *loop, struct cb_burst *burst, int first, int last)
{
    int64_t lost_ns = cb_preemption_lost_ns(&loop->preemption);
    if (!loop->table->method.aligned)
        last++;
    for (int i = first; lost_ns > 0 && i <= last && i < burst->count; i++)
        burst->lost_ns[i] += lost_ns;
}

void cb_loop_run(struct cb_loop *loop, struct cb_burst_spec spec, struct cb_burst *burst)
{
    const struct cb_method *method = &loop->table->method;
    int root = loop->buffers->roots.positions[spec.root_index];
    int check_every = method->classic ? 0 : spec.check_every;
    burst->count = spec.timed;
    memset(burst->lost_ns, 0, (size_t)burst->count * sizeof *burst->lost_ns);
    if (check_every)
        cb_preemption_begin(&loop->preemption);
    cb_start_burst(&loop->team->start);
    if (method->whole_loop) {
        /* Under --classic a burst is either all warm-up or all timed, so one of the two counts is 0. */
        time_whole_loop(loop, root, burst, spec.untimed + spec.timed);
        return;
    }
    /* The untimed iterations have negative numbers. They run the same code as the timed ones, to warm it, and
     * are noted at index 0, where the first timed iteration overwrites them. */
    for (int i = -spec.untimed, first_unchecked = 0; i < spec.timed; i++) {
        time_iteration(loop, root, burst, (int)cb_max(i, 0));
        /* All ranks check after the same iterations, so that no rank waits for another's system call inside
         * the timed region. The check after the last untimed iteration discards the time lost so far. */
        bool check_is_due = i == -1 || i + 1 - first_unchecked == check_every || i + 1 == spec.timed;
        if (check_every && check_is_due) {
            attribute_lost_time(loop, burst, first_unchecked, i);
            first_unchecked = i + 1;
        }
    }
}

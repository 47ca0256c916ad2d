#include "common/measure/loop.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/arrival.h"
#include "common/measure/datatype.h"
#include "common/measure/layout.h"
#include "common/measure/validate.h"

#include <string.h>

static void close_call(struct cb_loop *loop)
{
    if (loop->open)
        cb_form_close(loop->table->benchmark, &loop->call);
    loop->open = false;
}

static void release(struct cb_loop *loop)
{
    cb_buffers_close(&loop->call);
    if (loop->table->layout != CB_LAYOUT_PLAIN)
        MPI_Type_free(&loop->call.type);
    free(loop->overlap.array);
    if (loop->overlap.gpu_array)
        loop->overlap.gpu->release(loop->overlap.gpu_array);
}

bool cb_loop_begin(struct cb_loop *loop, const struct cb_table *table, struct cb_team *team,
                   struct cb_buffers *buffers, struct cb_point point, MPI_Comm comm, struct cb_error *error)
{
    const struct cb_job *job = team->job;
    struct cb_call *call = &loop->call;
    *loop = (struct cb_loop){.table = table, .team = team, .buffers = buffers, .validates = buffers->checked};
    *call = cb_table_call(table, point, buffers->position);
    if (team->shares_comm) {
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
                       cb_type_handle(table->type, table->benchmark->operation->data.reduces));
    call->op = cb_reduction_handle(table->reduction);
    call->overlap = &loop->overlap;
    loop->overlap = (struct cb_overlap){.timer = &job->timer,
                                        .begin = cb_form_beginning(table->benchmark),
                                        .compute_ns = -1,
                                        .test_calls = table->compute.test_calls,
                                        .array = cb_alloc(table->compute.array_length, sizeof(float)),
                                        .array_length = table->compute.array_length};
    if (table->compute.where != CB_COMPUTE_CPU && table->benchmark->overlap == CB_COMPUTE_BEFORE_WAIT)
        cb_overlap_use_gpu(&loop->overlap, table->compute.where == CB_COMPUTE_GPU);
    int64_t began_ns = cb_timer_ns(&job->timer);
    cb_buffers_attach(buffers, call);
    loop->attach_ns = cb_timer_ns(&job->timer) - began_ns;
    if (table->benchmark->operation->attach && !cb_channel_agree(&team->all, error)) {
        release(loop);
        return false;
    }
    /* A window must have been touched before a peer writes to it. */
    cb_channel_barrier(&team->group);
    return true;
}

void cb_loop_end(struct cb_loop *loop)
{
    close_call(loop);
    cb_buffers_detach(loop->buffers, &loop->call);
    release(loop);
}

/* Moves on to the next iteration's root and buffers. */
static void step(struct cb_loop *loop, int root)
{
    const struct cb_table *table = loop->table;
    struct cb_call *call = &loop->call;
    if (table->method.rooting == CB_ROOT_PER_CALL)
        root = (int)(loop->calls++ % call->ranks);
    if (root != call->root ||
        (table->method.touch == CB_TOUCH_COLD &&
         (table->benchmark->operation->data.bound || table->benchmark->form == CB_PERSISTENT)))
        close_call(loop);
    call->root = root;
    if (table->benchmark->operation->next)
        table->benchmark->operation->next(call);
    cb_buffers_step(loop->buffers, call);
    if (!loop->open)
        cb_form_open(table->benchmark, call);
    loop->open = true;
}

static cb_timed *timed(const struct cb_loop *loop)
{
    return cb_form_of(loop->table->benchmark, &loop->overlap);
}

void cb_loop_untimed(struct cb_loop *loop)
{
    step(loop, loop->buffers->roots.positions[0]);
    timed(loop)(&loop->call);
    if (loop->table->benchmark->operation->complete)
        loop->table->benchmark->operation->complete(&loop->call);
}

void cb_loop_fit_aggregate(struct cb_loop *loop, int64_t max_ns)
{
    const struct cb_timer *timer = &loop->team->job->timer;
    int wanted = loop->call.window;
    loop->call.window = 1;
    /* The first opens connections. */
    cb_loop_untimed(loop);
    int64_t began_ns = cb_timer_ns(timer);
    cb_loop_untimed(loop);
    int64_t one_ns = cb_channel_max(&loop->team->all, cb_timer_ns(timer) - began_ns);
    int64_t fitting = 1 + max_ns / cb_max(one_ns, 1);
    while (cb_table_count_looks_like_size(loop->table, fitting))
        fitting++;
    loop->call.window = (int)cb_min(wanted, fitting);
}

int64_t cb_loop_rehearse(const struct cb_table *table, struct cb_team *team, MPI_Comm comm)
{
    struct cb_point point = {cb_type_bytes(table->type), .window = 1};
    struct cb_table small = *table;
    small.points = &point;
    small.point_count = 1;
    small.method.touch = CB_TOUCH_NONE;
    struct cb_buffers buffers;
    cb_team_buffers(team, &small, &buffers);
    buffers.checked = false;
    struct cb_loop loop;
    struct cb_error ignored = {0};
    if (cb_loop_begin(&loop, &small, team, &buffers, point, comm, &ignored)) {
        cb_loop_untimed(&loop);
        cb_loop_end(&loop);
    }
    cb_buffers_free(&buffers);
    return loop.attach_ns;
}

static void sync_buffers(const struct cb_loop *loop)
{
    if (loop->table->benchmark->operation->sync)
        loop->table->benchmark->operation->sync(&loop->call);
}

static void check(struct cb_loop *loop)
{
    /* The target of a one-sided access does not know when that is over. */
    if (loop->table->benchmark->operation->complete) {
        loop->table->benchmark->operation->complete(&loop->call);
        cb_channel_barrier(&loop->team->group);
    }
    sync_buffers(loop);
    /* In half iterations: a leader's echo comes after the message that it echoes. */
    if (loop->defects == 0)
        loop->invalid_at = 2 * loop->buffers->pattern.iteration + (loop->call.echoes && loop->call.leads);
    int64_t wrong = cb_validate_check(loop->buffers, &loop->call, loop->team->all.rank, &loop->invalid);
    loop->defects = cb_max(loop->defects, wrong);
    loop->wrong_bytes += wrong;
}

static void fill(struct cb_loop *loop)
{
    cb_validate_prepare(loop->buffers, &loop->call);
    sync_buffers(loop);
    /* Otherwise a rank would time its partner's filling and checking, or write to a window being filled. */
    if (loop->team->start.kind == CB_START_NONE || cb_is_one_sided(loop->table->benchmark))
        cb_channel_barrier(&loop->team->group);
}

static void prepare_validation(struct cb_loop *loop)
{
    fill(loop);
    for (int i = 0; i < loop->table->method.validation_repeats; i++) {
        timed(loop)(&loop->call);
        check(loop);
        fill(loop);
    }
}

/* Times iteration number `index` of the burst. */
static void one_iteration(struct cb_loop *loop, int root, struct cb_burst *burst, int index)
{
    struct cb_start *start = &loop->team->start;
    const struct cb_timer timer = loop->team->job->timer;
    cb_timed *const operation = timed(loop);
    bool validate = loop->validates;

    /* Buffers first: a rank that says it is ready must have nothing left to do. */
    step(loop, root);
    if (validate)
        prepare_validation(loop);
    else
        cb_buffers_touch(loop->buffers, &loop->call);

    const struct cb_call *call = &loop->call;
    int64_t delay_ns = cb_arrival_delay_ns(&loop->table->method.arrival, call->rank, call->ranks, call->root);

    bool in_time = cb_start_enter(start, delay_ns);
    int64_t entry_ns = cb_timer_ns(&timer);
    operation(&loop->call);
    int64_t exit_ns = cb_timer_ns(&timer);
    /* Leave before checking, which would take memory bandwidth from ranks still in the call. */
    cb_start_leave(start, exit_ns);

    if (validate)
        check(loop);
    burst->entry_ns[index] = entry_ns;
    burst->exit_ns[index] = exit_ns;
    burst->start_ns[index] = start->start_ns;
    burst->root[index] = loop->call.root;
    burst->status[index] = in_time ? CB_CLEAN : CB_LATE;
    memcpy(burst->parts_ns[index], loop->overlap.parts_ns, sizeof loop->overlap.parts_ns);
    cb_watchdog_feed();
}

/* IMB's way with all but the collectives: back to back between two clock reads. Each iteration gets an equal
 * part.
 */
static void whole_loop(struct cb_loop *loop, int root, struct cb_burst *burst, int count)
{
    const struct cb_timer timer = loop->team->job->timer;
    cb_timed *const operation = timed(loop);
    cb_timed *const next = loop->table->benchmark->operation->next;
    bool cold = loop->table->method.touch == CB_TOUCH_COLD;

    step(loop, root);
    int64_t entry_ns = cb_timer_ns(&timer);
    for (int i = 0; i < count; i++) {
        if (cold && i > 0)
            step(loop, root);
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

/* Lays the time lost since the last look on iterations `first` to `last`. Without a common start, what a rank
 * loses at the end of its iteration delays its partner in the next. */
static void record_lost_time(struct cb_loop *loop, struct cb_burst *burst, int first, int last)
{
    int64_t lost_ns = cb_preemption_lost_ns(&loop->preemption);
    last += !loop->table->method.aligned;
    for (int i = first; lost_ns > 0 && i <= last && i < burst->count; i++)
        burst->lost_ns[i] += lost_ns;
}

void cb_loop_run(struct cb_loop *loop, const struct cb_order *order, struct cb_burst *burst)
{
    int root = loop->buffers->roots.positions[order->root];
    int check_every = loop->table->method.detects_preemption ? order->check_every : 0;
    burst->count = order->iterations;
    memset(burst->lost_ns, 0, (size_t)burst->count * sizeof *burst->lost_ns);
    if (check_every)
        cb_preemption_begin(&loop->preemption);
    cb_start_burst(&loop->team->start);
    if (loop->table->method.whole_loop) {
        /* Under --classic a burst is either all warm-up or all timed. */
        whole_loop(loop, root, burst, order->untimed + order->iterations);
        return;
    }
    /* Untimed iterations run the same code, so that they warm it, and are then overwritten. */
    for (int i = -order->untimed, unseen = 0; i < order->iterations; i++) {
        one_iteration(loop, root, burst, (int)cb_max(i, 0));
        /* All ranks look after the same iterations, so that none waits for another's look on the clock. */
        if (check_every && (i == -1 || i + 1 - unseen == check_every || i + 1 == order->iterations)) {
            record_lost_time(loop, burst, unseen, i);
            unseen = i + 1;
        }
    }
}

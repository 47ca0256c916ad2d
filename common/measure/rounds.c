#include "common/measure/rounds.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/arrival.h"
#include "common/measure/datatype.h"
#include "common/measure/layout.h"
#include "common/measure/validate.h"

#include <string.h>

static void close_call(struct cb_rounds *rounds)
{
    if (rounds->open)
        cb_form_close(rounds->table->benchmark, &rounds->call);
    rounds->open = false;
}

static void release(struct cb_rounds *rounds)
{
    cb_buffers_close(&rounds->call);
    if (rounds->table->layout != CB_LAYOUT_PLAIN)
        MPI_Type_free(&rounds->call.type);
    free(rounds->overlap.array);
    if (rounds->overlap.gpu_array)
        rounds->overlap.gpu->release(rounds->overlap.gpu_array);
}

bool cb_rounds_begin(struct cb_rounds *rounds, const struct cb_table *table, struct cb_team *team,
                     struct cb_buffers *buffers, struct cb_point point, MPI_Comm comm, struct cb_error *error)
{
    const struct cb_job *job = team->job;
    struct cb_call *call = &rounds->call;
    *rounds =
        (struct cb_rounds){.table = table, .team = team, .buffers = buffers, .validates = buffers->checked};
    *call = cb_table_call(table, job->settings, point, buffers->position);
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
        cb_layout_type(&job->settings->layout, table->layout, point.bytes / cb_type_bytes(table->type),
                       cb_type_handle(table->type, cb_has(table->benchmark, CB_REDUCES)));
    call->op = cb_reduction_handle(table->reduction);
    call->overlap = &rounds->overlap;
    call->work = cb_overlap_work;
    rounds->overlap = (struct cb_overlap){.timer = &job->timer,
                                          .begin = cb_form_beginning(table->benchmark),
                                          .compute_ns = -1,
                                          .test_calls = job->settings->call.test_calls,
                                          .array = cb_alloc(job->settings->call.array_length, sizeof(float)),
                                          .array_length = job->settings->call.array_length};
    if (job->settings->gpu.compute != CB_COMPUTE_CPU && cb_has(table->benchmark, CB_OVERLAPS))
        cb_overlap_use_gpu(&rounds->overlap, job->settings->gpu.compute == CB_COMPUTE_GPU);
    int64_t began_ns = cb_timer_ns(&job->timer);
    cb_buffers_attach(buffers, call);
    rounds->attach_ns = cb_timer_ns(&job->timer) - began_ns;
    if (table->benchmark->operation->attach && !cb_channel_agree(&team->all, error)) {
        release(rounds);
        return false;
    }
    /* A window must have been touched before a peer writes to it. */
    cb_channel_barrier(&team->group);
    return true;
}

void cb_rounds_end(struct cb_rounds *rounds)
{
    close_call(rounds);
    cb_buffers_detach(rounds->buffers, &rounds->call);
    release(rounds);
}

/* Moves on to the next round's root and buffers. */
static void step(struct cb_rounds *rounds, int root)
{
    const struct cb_table *table = rounds->table;
    struct cb_call *call = &rounds->call;
    if (table->method.rooting == CB_ROOT_PER_CALL)
        root = (int)(rounds->calls++ % call->ranks);
    if (root != call->root ||
        (table->method.touch == CB_TOUCH_COLD && cb_has(table->benchmark, CB_BOUND | CB_PERSISTENT)))
        close_call(rounds);
    call->root = root;
    if (table->benchmark->operation->next)
        table->benchmark->operation->next(call);
    cb_buffers_step(rounds->buffers, call);
    if (!rounds->open)
        cb_form_open(table->benchmark, call);
    rounds->open = true;
}

static cb_timed *timed(const struct cb_rounds *rounds)
{
    return cb_form_of(rounds->table->benchmark, &rounds->overlap);
}

void cb_rounds_untimed(struct cb_rounds *rounds)
{
    step(rounds, rounds->buffers->roots.positions[0]);
    timed(rounds)(&rounds->call);
    if (rounds->table->benchmark->operation->complete)
        rounds->table->benchmark->operation->complete(&rounds->call);
}

void cb_rounds_fit_aggregate(struct cb_rounds *rounds, int64_t most_ns)
{
    const struct cb_timer *timer = &rounds->team->job->timer;
    int wanted = rounds->call.window;
    rounds->call.window = 1;
    /* The first opens connections. */
    cb_rounds_untimed(rounds);
    int64_t began_ns = cb_timer_ns(timer);
    cb_rounds_untimed(rounds);
    int64_t one_ns = cb_channel_max(&rounds->team->all, cb_timer_ns(timer) - began_ns);
    int64_t fitting = 1 + most_ns / cb_max(one_ns, 1);
    while (cb_table_count_looks_like_size(rounds->table, rounds->team->job->settings, fitting))
        fitting++;
    rounds->call.window = (int)cb_min(wanted, fitting);
}

int64_t cb_rounds_rehearse(const struct cb_table *table, struct cb_team *team, MPI_Comm comm)
{
    struct cb_point point = {cb_type_bytes(table->type), .window = 1};
    struct cb_table small = *table;
    small.points = &point;
    small.point_count = 1;
    small.method.touch = CB_TOUCH_NONE;
    struct cb_buffers buffers;
    cb_team_buffers(team, &small, &buffers);
    buffers.checked = false;
    struct cb_rounds rounds;
    struct cb_error ignored = {0};
    if (cb_rounds_begin(&rounds, &small, team, &buffers, point, comm, &ignored)) {
        cb_rounds_untimed(&rounds);
        cb_rounds_end(&rounds);
    }
    cb_buffers_free(&buffers);
    return rounds.attach_ns;
}

static void sync_buffers(const struct cb_rounds *rounds)
{
    if (rounds->table->benchmark->operation->sync)
        rounds->table->benchmark->operation->sync(&rounds->call);
}

static void check(struct cb_rounds *rounds)
{
    /* The target of a one-sided access does not know when that is over. */
    if (rounds->table->benchmark->operation->complete) {
        rounds->table->benchmark->operation->complete(&rounds->call);
        cb_channel_barrier(&rounds->team->group);
    }
    sync_buffers(rounds);
    /* In half rounds: a leader's echo comes after the message that it echoes. */
    if (rounds->defects == 0)
        rounds->invalid_at = 2 * rounds->buffers->pattern.round + (rounds->call.echoes && rounds->call.leads);
    int64_t wrong =
        cb_validate_check(rounds->buffers, &rounds->call, rounds->team->all.rank, &rounds->invalid);
    rounds->defects = cb_max(rounds->defects, wrong);
    rounds->wrong_bytes += wrong;
}

static void fill(struct cb_rounds *rounds)
{
    cb_validate_prepare(rounds->buffers, &rounds->call);
    sync_buffers(rounds);
    /* Otherwise a rank would time its partner's filling and checking, or write to a window being filled. */
    if (rounds->team->start.kind == CB_START_NONE || cb_has(rounds->table->benchmark, CB_ONE_SIDED))
        cb_channel_barrier(&rounds->team->group);
}

static void prepare_validation(struct cb_rounds *rounds)
{
    fill(rounds);
    for (int i = 0; i < rounds->table->method.validation_repeats; i++) {
        timed(rounds)(&rounds->call);
        check(rounds);
        fill(rounds);
    }
}

/* Times round number `index` of the burst. */
static void one_round(struct cb_rounds *rounds, int root, struct cb_burst *burst, int index)
{
    struct cb_start *start = &rounds->team->start;
    const struct cb_timer timer = rounds->team->job->timer;
    cb_timed *const operation = timed(rounds);
    bool validate = rounds->validates;

    /* Buffers first: a rank that says it is ready must have nothing left to do. */
    step(rounds, root);
    if (validate)
        prepare_validation(rounds);
    else
        cb_buffers_touch(rounds->buffers, &rounds->call);

    const struct cb_call *call = &rounds->call;
    int64_t delay_ns =
        cb_arrival_delay_ns(&rounds->team->job->settings->arrival, call->rank, call->ranks, call->root);

    bool in_time = cb_start_enter(start, delay_ns);
    int64_t entry_ns = cb_timer_ns(&timer);
    operation(&rounds->call);
    int64_t exit_ns = cb_timer_ns(&timer);
    /* Leave before checking, which would take memory bandwidth from ranks still in the call. */
    cb_start_leave(start, exit_ns);

    if (validate)
        check(rounds);
    burst->entry_ns[index] = entry_ns;
    burst->exit_ns[index] = exit_ns;
    burst->start_ns[index] = start->start_ns;
    burst->root[index] = rounds->call.root;
    burst->fate[index] = in_time ? CB_CLEAN : CB_LATE;
    memcpy(burst->parts_ns[index], rounds->overlap.parts_ns, sizeof rounds->overlap.parts_ns);
    cb_watchdog_feed();
}

/* IMB's way with all but the collectives: back to back between two clock reads. Each round gets an equal
 * part.
 */
static void whole_loop(struct cb_rounds *rounds, int root, struct cb_burst *burst, int count)
{
    const struct cb_timer timer = rounds->team->job->timer;
    cb_timed *const operation = timed(rounds);
    cb_timed *const next = rounds->table->benchmark->operation->next;
    bool cold = rounds->table->method.touch == CB_TOUCH_COLD;

    step(rounds, root);
    int64_t entry_ns = cb_timer_ns(&timer);
    for (int i = 0; i < count; i++) {
        if (cold && i > 0)
            step(rounds, root);
        else if (next && i > 0)
            next(&rounds->call);
        operation(&rounds->call);
        cb_watchdog_feed();
    }
    int64_t spent_ns = cb_timer_ns(&timer) - entry_ns;

    for (int i = 0; i < count; i++) {
        burst->entry_ns[i] = entry_ns + spent_ns * i / count;
        burst->exit_ns[i] = entry_ns + spent_ns * (i + 1) / count;
        burst->root[i] = root;
        burst->fate[i] = CB_CLEAN;
    }
}

/* Lays the time lost since the last look on rounds `first` to `last`. Without a common start, what a rank
 * loses at the end of its round delays its partner in the next. */
static void look_back(struct cb_rounds *rounds, struct cb_burst *burst, int first, int last)
{
    int64_t lost_ns = cb_off_core_lost_ns(&rounds->off_core);
    last += !rounds->table->method.aligned;
    for (int i = first; lost_ns > 0 && i <= last && i < burst->count; i++)
        burst->lost_ns[i] += lost_ns;
}

void cb_rounds_run(struct cb_rounds *rounds, const struct cb_order *order, struct cb_burst *burst)
{
    int root = rounds->buffers->roots.positions[order->root];
    /* --classic makes no call between rounds that the originals do not. */
    int a_look = rounds->team->job->settings->method.classic ? 0 : order->rounds_a_look;
    burst->count = order->rounds;
    memset(burst->lost_ns, 0, (size_t)burst->count * sizeof *burst->lost_ns);
    if (a_look)
        cb_off_core_begin(&rounds->off_core);
    cb_start_burst(&rounds->team->start);
    if (rounds->table->method.whole_loop) {
        /* Under --classic a burst is either all warm-up or all timed. */
        whole_loop(rounds, root, burst, order->untimed + order->rounds);
        return;
    }
    /* Untimed rounds run the same code, so that they warm it, and are then overwritten. */
    for (int i = -order->untimed, unseen = 0; i < order->rounds; i++) {
        one_round(rounds, root, burst, (int)cb_max(i, 0));
        /* All ranks look after the same rounds, so that none waits for another's look on the clock. */
        if (a_look && (i == -1 || i + 1 - unseen == a_look || i + 1 == order->rounds)) {
            look_back(rounds, burst, unseen, i);
            unseen = i + 1;
        }
    }
}

#include "common/measure/rounds.h"

#include "common/base/watchdog.h"
#include "common/measure/datatype.h"
#include "common/measure/validate.h"

void cb_rounds_init(struct cb_rounds *rounds, const struct cb_table *table, struct cb_team *team,
                    struct cb_buffers *buffers, struct cb_point point, MPI_Comm comm)
{
    *rounds = (struct cb_rounds){.table = table, .team = team, .buffers = buffers};
    rounds->call = cb_table_call(table, team->job->settings, point, buffers->position);
    rounds->call.comm = comm;
    rounds->call.type = cb_type_handle(table->type, cb_has(table->benchmark, CB_REDUCES));
    rounds->call.op = MPI_SUM;
}

void cb_rounds_finish(struct cb_rounds *rounds)
{
    const struct cb_operation *operation = rounds->table->benchmark->operation;
    if (rounds->open && operation->close)
        operation->close(&rounds->call);
    rounds->open = false;
}

/* Moves on to the next round's root and buffers. */
static void step(struct cb_rounds *rounds, int root)
{
    const struct cb_operation *operation = rounds->table->benchmark->operation;
    struct cb_call *call = &rounds->call;
    if (rounds->table->method.rooting == CB_ROOT_PER_CALL)
        root = (int)(rounds->calls++ % call->ranks);
    if (root != call->root)
        cb_rounds_finish(rounds);
    call->root = root;
    cb_buffers_step(rounds->buffers, call);
    if (!rounds->open && operation->open)
        operation->open(call);
    rounds->open = true;
}

void cb_rounds_rehearse(const struct cb_table *table, struct cb_team *team, MPI_Comm comm)
{
    struct cb_point point = {cb_type_bytes(table->type), 1};
    struct cb_table small = *table;
    small.points = &point;
    small.point_count = 1;
    small.method.touch = CB_TOUCH_NONE;
    struct cb_buffers buffers;
    cb_buffers_init(&buffers, &small, team->job->settings, &team->lineup, team->position,
                    team->job->placement.node_of);
    struct cb_rounds rounds;
    cb_rounds_init(&rounds, &small, team, &buffers, point, comm);

    struct cb_error error = {0};
    cb_buffers_open(&buffers, point, &rounds.call, &error);
    if (cb_link_agree(&team->all, &error)) {
        step(&rounds, buffers.roots.positions[0]);
        table->benchmark->operation->call(&rounds.call);
        cb_rounds_finish(&rounds);
    }
    cb_buffers_close(&rounds.call);
    cb_buffers_free(&buffers);
}

static void check(struct cb_rounds *rounds)
{
    /* In half rounds: a leader's echo comes after the message that it echoes. */
    if (rounds->defects == 0)
        rounds->invalid_at = 2 * rounds->buffers->pattern.round + (rounds->call.echoes && rounds->call.leads);
    rounds->defects =
        cb_max(rounds->defects, cb_validate_check(rounds->buffers, &rounds->call, &rounds->invalid));
}

static void prepare_validation(struct cb_rounds *rounds)
{
    cb_validate_prepare(rounds->buffers, &rounds->call);
    for (int i = 0; i < rounds->table->method.validation_repeats; i++) {
        rounds->table->benchmark->operation->call(&rounds->call);
        check(rounds);
        cb_validate_prepare(rounds->buffers, &rounds->call);
    }
    /* With no common start, a rank would time its partner's filling and checking. */
    if (rounds->team->start.kind == CB_START_NONE)
        cb_link_barrier(&rounds->team->group);
}

/* Times round number `index` of the block. */
static void one_round(struct cb_rounds *rounds, int root, struct cb_block *block, int index)
{
    struct cb_start *start = &rounds->team->start;
    const struct cb_timer timer = rounds->team->job->timer;
    void (*const operation)(const struct cb_call *) = rounds->table->benchmark->operation->call;
    bool validate = rounds->team->job->settings->validate;

    /* Buffers first: a rank that says it is ready must have nothing left to do. */
    step(rounds, root);
    if (validate)
        prepare_validation(rounds);
    else
        cb_buffers_touch(rounds->buffers, &rounds->call);

    bool in_time = cb_start_enter(start);
    int64_t entry_ns = cb_timer_ns(&timer);
    operation(&rounds->call);
    int64_t exit_ns = cb_timer_ns(&timer);
    /* Leave before checking, which would take memory bandwidth from ranks still in the call. */
    cb_start_leave(start, exit_ns);

    if (validate)
        check(rounds);
    block->entry_ns[index] = entry_ns;
    block->exit_ns[index] = exit_ns;
    block->root[index] = rounds->call.root;
    block->late[index] = !in_time;
    cb_watchdog_feed();
}

/* IMB's way with point-to-point calls: back to back between two clock reads. Each round gets an equal part.
 */
static void whole_loop(struct cb_rounds *rounds, int root, struct cb_block *block, int count)
{
    const struct cb_timer timer = rounds->team->job->timer;
    void (*const operation)(const struct cb_call *) = rounds->table->benchmark->operation->call;
    bool cold = rounds->table->method.touch == CB_TOUCH_COLD;

    step(rounds, root);
    int64_t entry_ns = cb_timer_ns(&timer);
    for (int i = 0; i < count; i++) {
        if (cold && i > 0)
            step(rounds, root);
        operation(&rounds->call);
        cb_watchdog_feed();
    }
    int64_t spent_ns = cb_timer_ns(&timer) - entry_ns;

    for (int i = 0; i < count; i++) {
        block->entry_ns[i] = entry_ns + spent_ns * i / count;
        block->exit_ns[i] = entry_ns + spent_ns * (i + 1) / count;
        block->root[i] = root;
        block->late[i] = false;
    }
}

void cb_rounds_run(struct cb_rounds *rounds, const struct cb_order *order, struct cb_block *block)
{
    int root = rounds->buffers->roots.positions[order->root];
    cb_start_block(&rounds->team->start);
    if (rounds->table->method.whole_loop) {
        /* Under --classic a block is either all warm-up or all timed. */
        whole_loop(rounds, root, block, order->untimed + order->rounds);
    } else {
        /* Untimed rounds run the same code, so that they warm it, and are then overwritten. */
        for (int i = -order->untimed; i < order->rounds; i++)
            one_round(rounds, root, block, (int)cb_max(i, 0));
    }
    block->count = order->rounds;
}

#include "suite/guidelines/blocks.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/stats/mean.h"
#include "common/stats/median.h"
#include "common/stats/stopping_rule.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A turn lasts about a millisecond, so that the machine changes little within a block. It needs three
 * iterations for its median to ignore a disturbed one. The maximum limits the time of small sizes, where
 * starting an iteration costs more than the call. */
enum { MIN_TURN_ITERATIONS = 3, MAX_TURN_ITERATIONS = 21 };
#define TURN_NS CB_MS

/* The state while one set is measured. It has its own copies of the set's table, benchmark and operation, so
 * that each turn can put its variant's call into them. It holds pointers into itself, so it must not be
 * moved. */
struct measurement {
    struct cb_experiment *experiment;
    struct cb_variant_set *set;
    struct cb_operation operation;
    struct cb_benchmark benchmark;
    struct cb_table table;
    struct cb_workspace workspace;
    struct cb_buffers buffers;
    bool start_changed; /* the ranks fell back from the synchronised start during the set */
};

static void prepare(struct measurement *measurement, struct cb_experiment *experiment,
                    struct cb_variant_set *set)
{
    const struct cb_table *table = set->table;
    *measurement = (struct measurement){.experiment = experiment,
                                        .set = set,
                                        .operation = *table->benchmark->operation,
                                        .benchmark = *table->benchmark,
                                        .table = *table,
                                        .workspace = *(const struct cb_workspace *)table->state};
    measurement->workspace.library = table->benchmark->operation;
    measurement->benchmark.operation = &measurement->operation;
    measurement->table.benchmark = &measurement->benchmark;
    measurement->table.state = &measurement->workspace;
    if (experiment->start_abandoned)
        measurement->table.method.start = CB_START_DISSEMINATION;
}

static bool allocate_scratch(struct measurement *measurement, int root, struct cb_error *error)
{
    const struct cb_variant_set *set = measurement->set;
    int64_t bytes = 1;
    for (int i = 0; i < set->variant_count; i++)
        bytes = cb_max(bytes, cb_variant_scratch_bytes(set, &set->variants[i],
                                                       &measurement->experiment->driver->team, root));
    const struct cb_memory *memory = measurement->buffers.memory;
    measurement->workspace.scratch = memory->allocate(bytes);
    if (!measurement->workspace.scratch)
        return cb_fail(error, "not enough memory: could not allocate %" PRId64 " bytes of scratch", bytes);
    memory->fill(measurement->workspace.scratch, 0, bytes);
    memory->wait();
    return true;
}

/* Chooses the block's root and gives it new memory, so that no single lucky placement of pages decides the
 * result. */
static bool open_block(struct measurement *measurement, int block, struct cb_error *error)
{
    const struct cb_team *team = &measurement->experiment->driver->team;
    struct cb_buffers buffers;
    cb_team_buffers(team, &measurement->table, &buffers);
    int root = buffers.roots.positions[block % buffers.roots.count];
    buffers.roots = (struct cb_roots){1, {root}};
    measurement->buffers = buffers;
    allocate_scratch(measurement, root, error);
    return cb_channel_agree(&team->all, error);
}

static void add_variant_to_error(const struct measurement *measurement, const struct cb_variant *variant,
                                 struct cb_error *error)
{
    struct cb_error cause = *error;
    *error = (struct cb_error){0};
    cb_fail_as(error, cause.status, "%s by %s: %s", measurement->benchmark.name, variant->implementation.name,
               cause.text);
}

/* Runs one turn. Returns false on an error, and also if the start changed. */
static bool measure_variant(struct measurement *measurement, struct cb_variant *variant, int block,
                            struct cb_error *error)
{
    struct cb_team *team = &measurement->experiment->driver->team;
    struct cb_entry entry = {&measurement->table, measurement->table.points[variant->point]};
    entry.point.iterations = variant->iterations;
    measurement->operation.call = variant->implementation.call;
    cb_watchdog_doing("measuring %s by %s at %" PRId64 " bytes", measurement->benchmark.name,
                      variant->implementation.name, entry.point.bytes);
    struct cb_row row = {0};
    cb_driver_row(measurement->experiment->driver, entry, &measurement->buffers, INT64_MAX, &row, error);
    /* A running mean over the blocks. Block 0 overwrites what the trial block left. */
    if (row.delays_us && !variant->delays_us)
        variant->delays_us = cb_alloc(row.delay_count, sizeof *variant->delays_us);
    for (int rank = 0; row.delays_us && rank < row.delay_count; rank++)
        variant->delays_us[rank] += (row.delays_us[rank] - variant->delays_us[rank]) / (block + 1);
    free(row.delays_us);
    if (error->status != CB_OK) {
        add_variant_to_error(measurement, variant, error);
        return false;
    }
    variant->block_us[block] = row.measured.median_us;
    measurement->start_changed = team->start.kind != measurement->table.method.start;
    return !measurement->start_changed;
}

static bool run_block(struct measurement *measurement, int block, struct cb_error *error)
{
    struct cb_variant_set *set = measurement->set;
    int *order = cb_alloc(set->variant_count, sizeof *order);
    cb_shuffle(order, set->variant_count, measurement->experiment->seed++);
    bool ok = open_block(measurement, block, error);
    for (int i = 0; ok && i < set->variant_count; i++)
        if (!set->variants[order[i]].skipped)
            ok = measure_variant(measurement, &set->variants[order[i]], block, error);
    cb_buffers_free(&measurement->buffers);
    if (measurement->workspace.scratch)
        measurement->buffers.memory->release(measurement->workspace.scratch);
    free(order);
    return ok;
}

/* The iterations of a turn at this size, from the times of the trial block. All variants of a size get the
 * same number, so that their medians have a similar variance. */
static int64_t choose_iterations(const struct measurement *measurement, int point)
{
    const struct cb_variant_set *set = measurement->set;
    const struct cb_team *team = &measurement->experiment->driver->team;
    int64_t iterations =
        cb_count_for(&team->job->settings->policy.iterations, measurement->table.points[point].bytes);
    if (iterations != CB_UNSET)
        return iterations;
    struct cb_spread trial_us = {0};
    for (int i = 0; i < set->variant_count; i++)
        if (set->variants[i].point == point && !set->variants[i].skipped)
            cb_spread_add(&trial_us, set->variants[i].block_us[0]);

    /* The rule counts the iteration that crosses the budget too. A turn leaves that one out. */
    const struct cb_stopping_rule turn = {.iterations = MAX_TURN_ITERATIONS + 1, .budget_ns = TURN_NS};
    iterations = cb_stopping_rule_fit(&turn, llround(trial_us.mean * CB_US)) - 1;

    /* An odd count makes the median the time of a real iteration. */
    iterations = cb_max(iterations, MIN_TURN_ITERATIONS) | 1;
    cb_channel_broadcast(&team->all, &iterations, sizeof iterations);
    return iterations;
}

static void set_iterations(struct cb_variant_set *set, int point, int64_t iterations)
{
    for (int i = 0; i < set->variant_count; i++)
        if (set->variants[i].point == point)
            set->variants[i].iterations = iterations;
}

static bool run_blocks(struct measurement *measurement, struct cb_error *error)
{
    struct cb_experiment *experiment = measurement->experiment;
    /* A trial block comes first, and does not count: the library is still opening its connections. */
    for (int point = 0; point < measurement->table.point_count; point++)
        set_iterations(measurement->set, point, 1);
    if (!run_block(measurement, 0, error))
        return false;
    for (int point = 0; point < measurement->table.point_count; point++)
        set_iterations(measurement->set, point, choose_iterations(measurement, point));
    for (int block = 0; block < experiment->blocks; block++) {
        if (!run_block(measurement, block, error))
            return false;
        if (experiment->driver->team.position == 0)
            cb_driver_advance_progress(experiment->driver);
    }
    return true;
}

bool cb_blocks_measure(struct cb_experiment *experiment, struct cb_variant_set *set, struct cb_error *error)
{
    for (int i = 0; i < set->variant_count; i++)
        set->variants[i].block_us = cb_alloc(experiment->blocks, sizeof(double));
    struct measurement measurement;
    int done_before = experiment->driver->progress.done;
    /* Times can be compared only if they had the same kind of start. So if the ranks fall back to a barrier,
     * the whole set is measured again. */
    do {
        experiment->driver->progress.done = done_before;
        prepare(&measurement, experiment, set);
        run_blocks(&measurement, error);
        experiment->start_abandoned |= measurement.start_changed;
    } while (measurement.start_changed);
    set->start = measurement.table.method.start;
    /* The median of a copy, since the observations are stored in the order of their blocks. */
    double *copy = cb_alloc(experiment->blocks, sizeof *copy);
    for (int i = 0; i < set->variant_count; i++) {
        memcpy(copy, set->variants[i].block_us, (size_t)experiment->blocks * sizeof *copy);
        set->variants[i].median_us = cb_median(copy, experiment->blocks);
    }
    free(copy);
    return error->status == CB_OK;
}

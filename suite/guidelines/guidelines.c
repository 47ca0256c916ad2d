/* cb_guidelines: finds collectives for which the MPI library has chosen a poor algorithm.
 *
 * A time alone does not say whether a collective is slow. But a library should meet three performance
 * guidelines (Hunold and Carpen-Amarie, 2018). Its call should be no slower than
 *
 *   - an emulation from other collectives, such as a scatter and an allgather for a broadcast;
 *   - the same data sent in 2 or 8 pieces;
 *   - the same call with a larger message.
 *
 * Each of these is a rival of the library's call. If a rival is clearly faster, the guideline is violated.
 *
 *   variants.h      lists what to measure: the library's call and its rivals, at each size
 *   blocks.h        measures them, in a randomised block design
 *   verdicts.h      compares them, with the statistical tests of significance.h
 *   findings.h      prints the result, and records.h writes it to the result files */
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/datatype.h"
#include "common/plan/points.h"
#include "common/run/driver.h"
#include "suite/guidelines/blocks.h"
#include "suite/guidelines/findings.h"
#include "suite/guidelines/options.h"
#include "suite/guidelines/records.h"

#include <inttypes.h>
#include <limits.h>

/* The names of the operations and their emulations, in the same order. */
static const char *const operands[] = {
    "allgather", "allreduce", "alltoall", "bcast", "gather", "reduce", "reduce_scatter_block",
    "scan",      "scatter",   NULL};
static const struct cb_emulated *const emulated[] = {&cb_emulated_allgather,
                                                     &cb_emulated_allreduce,
                                                     &cb_emulated_alltoall,
                                                     &cb_emulated_bcast,
                                                     &cb_emulated_gather,
                                                     &cb_emulated_reduce,
                                                     &cb_emulated_reduce_scatter_block,
                                                     &cb_emulated_scan,
                                                     &cb_emulated_scatter};
enum { OPERATIONS = CB_LENGTH(emulated) };

/* The default sizes are 8, 64, 512, ... 2 MiB. Every size is measured with many rivals, so they are far
 * apart. Sizes that need a buffer beyond the limit are left out: on many ranks, the large sizes of an
 * all-to-all would take most of the time and memory. */
enum { DEFAULT_MIN_BYTES = 8, DEFAULT_SIZE_FACTOR = 8 };
#define DEFAULT_MAX_BYTES (2 * CB_MIB)
#define DEFAULT_BUFFER_LIMIT_BYTES (16 * CB_MIB)

/* Untimed iterations before each turn. A few do, because earlier blocks have warmed up the library. */
enum { TURN_WARMUP = 2 };

/* It holds pointers into itself, so it must not be moved. */
struct run {
    const struct cb_job *job;
    struct cb_benchmark benchmarks[OPERATIONS];
    struct cb_driver *driver;
    struct cb_workspace workspace;
    struct cb_variant_set *sets; /* one for each table */
    struct cb_verdicts verdicts;
};

/* Chooses each named operation once, in the order named, or all if none is named. */
static void choose_operations(struct cb_chosen *chosen)
{
    bool taken[OPERATIONS] = {false};
    int named = chosen->count;
    chosen->count = 0;
    for (int i = 0; i < (named ? named : OPERATIONS); i++) {
        int operation = named ? chosen->list[i] : i;
        if (!taken[operation])
            chosen->list[chosen->count++] = operation;
        taken[operation] = true;
    }
}

static void use_default_sizes(struct cb_size_settings *sizes, struct cb_guidelines_settings *own)
{
    sizes->min_bytes = DEFAULT_MIN_BYTES;
    sizes->factor = DEFAULT_SIZE_FACTOR;
    sizes->max_bytes = DEFAULT_MAX_BYTES;
    own->limit_lowered = sizes->osu_limit_bytes >= DEFAULT_BUFFER_LIMIT_BYTES;
    sizes->osu_limit_bytes = cb_min(sizes->osu_limit_bytes, DEFAULT_BUFFER_LIMIT_BYTES);
}

static bool complete_settings(struct cb_settings *settings, struct cb_error *error)
{
    if (settings->method.start == CB_START_NONE)
        return cb_fail(error, "--start=none: iterations that overlap have no completion time to compare. "
                              "Choose another --start");
    choose_operations(&settings->chosen);
    /* Compare completion times. A mean over ranks would favour a rival that lets some ranks leave early. */
    settings->method.run_time = CB_RUN_TIME_GLOBAL;
    settings->policy.kind = CB_POLICY_FIXED;
    if (!settings->policy.warmup.given)
        settings->policy.warmup = (struct cb_counts){.given = true, .otherwise = TURN_WARMUP};
    struct cb_size_settings *sizes = &settings->sizes;
    if (sizes->count == 0 && sizes->min_bytes == CB_UNSET && sizes->max_bytes == CB_UNSET)
        use_default_sizes(sizes, cb_guidelines_own(settings));
    return true;
}

static bool check_sizes(const struct cb_table *table, struct cb_error *error)
{
    if (table->point_count == 0)
        return cb_table_refuse_limit(table, error);
    if (table->points[0].bytes == 0)
        return cb_fail(error, "size 0 moves no data, so there is nothing to compare; ask for sizes from %d",
                       cb_type_bytes(table->type));
    struct cb_point largest = table->points[table->point_count - 1];
    struct cb_call call = cb_table_call(table, largest, 0);
    struct cb_shape shape = table->benchmark->operation->shape(&call);
    /* Emulations count in ints, and may pad the data by less than one element for each rank. */
    return cb_max(shape.send, shape.recv) <= INT_MAX - call.ranks ||
           cb_fail(error,
                   "%s at size %" PRId64
                   " has more elements than the emulations can count (%d): ask for less, "
                   "or for a wider datatype",
                   table->benchmark->name, largest.bytes, INT_MAX - call.ranks);
}

static bool make_plan(struct run *state, struct cb_error *error)
{
    for (int i = 0; i < OPERATIONS; i++)
        state->benchmarks[i] = (struct cb_benchmark){operands[i], "", &cb_osu_collective,
                                                     emulated[i]->library, .size_is_share = true};
    const struct cb_program program = {.benchmarks = state->benchmarks, .benchmark_count = OPERATIONS};
    bool ok = cb_plan_make(&state->driver->plan, &program, state->job, error);
    for (int i = 0; ok && i < state->driver->plan.table_count; i++)
        ok = check_sizes(&state->driver->plan.tables[i], error);
    return ok;
}

static void list_variants(struct run *state)
{
    const struct cb_placement *placement = &state->job->placement;
    const struct cb_settings *settings = state->job->settings;
    cb_watchdog_doing("preparing the emulations");
    cb_team_form(&state->driver->team, state->job, &state->driver->plan.tables[0]);
    cb_nodes_open(&state->workspace.nodes, state->driver->team.comm, placement->node_of);
    state->workspace.counts = cb_alloc(placement->ranks, sizeof(int));
    state->workspace.displacements = cb_alloc(placement->ranks, sizeof(int));
    state->sets = cb_alloc(state->driver->plan.table_count, sizeof *state->sets);
    for (int i = 0; i < state->driver->plan.table_count; i++) {
        struct cb_table *table = &state->driver->plan.tables[i];
        table->state = &state->workspace;
        /* The completion time would be mostly the wait for the last rank, which no algorithm can shorten. */
        if (settings->arrival.kind)
            table->method.basis = CB_TIME_AFTER_LAST_ENTRY;
        cb_variants_list(&state->sets[i], table, emulated[table->benchmark - state->benchmarks],
                         &state->driver->team);
        state->sets[i].limit_reason =
            cb_guidelines_own(settings)->limit_lowered
                ? "a buffer would exceed 16M; to go beyond, give the sizes with -m or --sizes"
                : "a buffer would exceed the limit; raise -M";
    }
    cb_verdicts_list(&state->verdicts, state->sets, state->driver->plan.table_count);
}

static void free_variants(struct run *state)
{
    for (int i = 0; i < state->driver->plan.table_count; i++)
        cb_variants_free(&state->sets[i]);
    free(state->sets);
    free(state->verdicts.comparisons);
    free(state->workspace.counts);
    free(state->workspace.displacements);
    cb_nodes_close(&state->workspace.nodes);
}

static bool measure(struct run *state, struct cb_error *error)
{
    int64_t now_ns = cb_timer_ns(&state->job->timer);
    int blocks = state->verdicts.blocks, count = state->driver->plan.table_count;
    struct cb_experiment experiment = {state->driver, blocks, .seed = cb_mix((uint64_t)now_ns)};
    cb_driver_begin_progress(state->driver, count * blocks);
    cb_channel_broadcast(&state->driver->team.all, &experiment.seed, sizeof experiment.seed);
    for (struct cb_variant_set *set = state->sets; set < state->sets + count; set++) {
        if (cb_blocks_measure(&experiment, set, error) && state->driver->team.position == 0) {
            state->driver->report.warnings.start_abandoned +=
                experiment.start_abandoned ? set->table->point_count : 0;
            cb_guidelines_store_variants(&state->driver->report, set, blocks, error);
        }
        if (!cb_channel_agree(&state->driver->team.all, error))
            return false;
    }
    return true;
}

static void report_verdicts(struct run *state, struct cb_error *error)
{
    const struct cb_settings *settings = state->job->settings;
    const struct cb_guidelines_settings *own = cb_guidelines_own(settings);
    struct cb_verdicts *verdicts = &state->verdicts;
    cb_watchdog_doing("comparing the times");
    cb_verdicts_decide(verdicts, own);
    cb_findings_print(verdicts, own->detail, &settings->arrival);
    if (cb_guidelines_store_verdicts(&state->driver->report, verdicts, error) && cb_report_flush(error) &&
        own->fail_on_violation && verdicts->violations)
        cb_fail_as(error, CB_UNEXPECTED, "%d of %d comparisons violate a guideline", verdicts->violations,
                   verdicts->count);
}

static void compare_variants(struct run *state, struct cb_launch *launch, struct cb_error *error)
{
    bool reports = state->job->world.rank == 0;
    if (!cb_verdicts_choose_blocks(&state->verdicts, cb_guidelines_own(state->job->settings), error) ||
        !cb_driver_open(state->driver, true, error))
        return;
    if (reports)
        cb_findings_begin(launch, state->sets, state->driver->plan.table_count, &state->verdicts);
    if (measure(state, error) && reports)
        report_verdicts(state, error);
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    struct run *state = cb_alloc(1, sizeof *state);
    state->job = job;
    state->driver = cb_driver_new(launch, job);
    if (make_plan(state, error)) {
        list_variants(state);
        compare_variants(state, launch, error);
        free_variants(state);
    }
    cb_driver_close(state->driver, error);
    free(state);
}

static const struct cb_tool tool = {.options =
                                        "message-size sizes mem-limit type op root-rank iterations warmup "
                                        "validation start arrival touch timer "
                                        "memory assume-gpu-support expect json csv label progress timeout",
                                    .own_options = cb_guidelines_options,
                                    .own_defaults = &cb_guidelines_defaults,
                                    .own_bytes = sizeof cb_guidelines_defaults,
                                    .csv_later_columns = "date hosts warnings arrival",
                                    .csv_heading = CB_GUIDELINES_CSV_HEADING,
                                    .operands = operands,
                                    .one_method = true,
                                    .complete = complete_settings,
                                    .run = run};

const struct cb_program cb_program_guidelines = {
    .name = "cb_guidelines",
    .summary =
        "Whether a collective is slower than an emulation of it, a larger message, or the same in pieces.",
    .tool = &tool};

#include "common/plan/plan.h"

#include "common/base/alloc.h"
#include "common/measure/arrival.h"
#include "common/measure/datatype.h"
#include "common/measure/neighbours.h"
#include "common/plan/choose.h"
#include "common/plan/points.h"

#include <inttypes.h>

static bool check_nodes(const struct cb_placement *placement, struct cb_error *error)
{
    int *counts = cb_alloc(placement->nodes, sizeof *counts);
    bool equal = placement->nodes > 1;
    /* If no node has more than the mean, all have the same. */
    for (int rank = 0; rank < placement->ranks; rank++)
        equal &= ++counts[placement->node_of[rank]] * (int64_t)placement->nodes <= placement->ranks;
    free(counts);
    return equal || cb_fail(error,
                            "this test requires two nodes or more with as many ranks on each, but the job "
                            "has %d ranks on %d node(s). Use srun -N and --ntasks-per-node",
                            placement->ranks, placement->nodes);
}

static bool check_ranks(const struct cb_benchmark *benchmark, const struct cb_placement *placement,
                        const struct cb_rank_settings *asked, struct cb_error *error)
{
    int ranks = placement->ranks;
    if (benchmark->family->ranks == CB_EQUAL_NODES)
        return check_nodes(placement, error);
    const char *needed = cb_ranks_needed(benchmark, ranks);
    if (needed && benchmark->operation->grid)
        return cb_fail(error, "%s requires %s processes, but the job has %d", benchmark->title, needed,
                       ranks);
    if (needed)
        return cb_fail(
            error,
            "this test requires %s processes, but the job has %d. Set the number with srun -n or mpirun -np",
            needed, ranks);
    if (asked->pair_count > ranks / 2)
        return cb_fail(error, "-p %" PRId64 ": %d ranks make only %d pair(s)", asked->pair_count, ranks,
                       ranks / 2);
    if (asked->map_rows * asked->map_columns > ranks)
        return cb_fail(error, "-map %" PRId64 "x%" PRId64 " needs %" PRId64 " ranks, but the job has %d",
                       asked->map_rows, asked->map_columns, asked->map_rows * asked->map_columns, ranks);
    return true;
}

/* The ranks in a group of the benchmark's next table. `previous` is 0 for the first table, and the result is
 * 0 after the last. For example, IMB's collectives on 12 ranks have tables for 2, 4, 8 and 12. */
static int next_group_size(const struct cb_benchmark *benchmark, const struct cb_rank_settings *asked,
                           int ranks, int previous)
{
    enum cb_ranks rule = benchmark->family->ranks;
    if (rule != CB_DOUBLING) {
        int all = asked->pair_count == CB_UNSET ? ranks : 2 * (int)asked->pair_count;
        return previous ? 0 : rule == CB_ONE_PAIR ? 2 : all;
    }
    int multiple = cb_is_paired(benchmark) ? 2 : 1, last = ranks - ranks % multiple;
    if (previous == last)
        return 0;
    int64_t first = cb_max(cb_round_up(asked->min_ranks, multiple), cb_ranks_needed(benchmark, 1) ? 2 : 1);
    return (int)cb_min(previous ? 2 * (int64_t)previous : first, last);
}

/* The user's datatype number `index`, or else the default of IMB or of the release of OSU that we imitate. */
static enum cb_type type_of(const struct cb_benchmark *benchmark, const struct cb_data_settings *asked,
                            enum cb_like like, int index)
{
    const struct cb_operation_data *data = &benchmark->operation->data;
    bool imb = benchmark->family->dialect == CB_IMB;
    if (imb && data->reduces)
        return data->swaps ? CB_INT : asked->reduced_type;
    if (asked->type_count > 0)
        return asked->types[index];
    if (imb)
        return CB_BYTE;
    if (data->reduces && cb_is_collective(benchmark))
        return like == CB_LIKE_OSU_5 ? CB_FLOAT : like == CB_LIKE_OSU_7_4 ? CB_CHAR : CB_INT;
    return like == CB_LIKE_OSU_5 && data->sizes == CB_ONE_ELEMENT ? CB_LONG_LONG : CB_CHAR;
}

static bool refuse_reduction(const struct cb_benchmark *benchmark, enum cb_reduction reduction,
                             enum cb_type type, struct cb_error *error)
{
    if (type == CB_BYTE)
        return cb_fail(error, "-T mpi_byte: MPI cannot %s bytes; use mpi_char, or --op=bor or band",
                       reduction == CB_SUM ? "sum" : "apply that --op to");
    return cb_fail(error, "--op=%s: MPI does not define it on %s; use %s int", cb_reduction_names[reduction],
                   cb_type_label(type), benchmark->family->dialect == CB_IMB ? "-red_data_type" : "-T");
}

/* Returns the function that the run would call but the benchmark's operation lacks, or NULL. */
static const char *missing_function(const struct cb_benchmark *benchmark, bool validates)
{
    const struct cb_operation *operation = benchmark->operation;
    if (!operation->shape)
        return "shape";
    if (!operation->origin && validates && !cb_is_sizeless(benchmark))
        return "origin";
    if (benchmark->form == CB_NONBLOCKING)
        return operation->nonblocking ? NULL : "nonblocking";
    if (benchmark->form == CB_PERSISTENT)
        return operation->persistent ? NULL : "persistent";
    return operation->call ? NULL : "call";
}

/* Returns what the user has asked for that the layers of --layer cannot do, or NULL. */
static const char *conflict_with_layers(const struct cb_settings *settings)
{
    const struct cb_output_settings *output = &settings->output;
    if (settings->gpu.in_use)
        return "buffers on a GPU";
    if (settings->layout.kind != CB_LAYOUT_PLAIN)
        return "derived datatypes";
    if (output->like)
        return "--like, which would print nothing to tell the results from MPI's";
    if (settings->layers.count == 1)
        return NULL;
    /* The table of several layers has no place for the rest. */
    return output->stats                ? "--stats"
           : output->per_rank           ? "--per-rank"
           : output->samples[0]         ? "--samples"
           : output->graph              ? "-G"
           : output->tail_count         ? "-z"
           : settings->call.vary_window ? "-V"
           : settings->ranks.multi == 1 ? "-multi 1"
                                        : NULL;
}

static bool check_layers(const struct cb_benchmark *benchmark, const struct cb_settings *settings,
                         struct cb_error *error)
{
    const char *conflict = conflict_with_layers(settings);
    if (!benchmark->operation->data.any_layer)
        return cb_fail(error, "--layer: %s runs only on MPI. Name only benchmarks such as Uniband",
                       benchmark->title);
    return !conflict || cb_fail(error, "--layer with %s cannot be combined with %s",
                                settings->layers.count > 1 ? "several layers" : "a raw layer", conflict);
}

static bool add_table(struct cb_plan *plan, const struct cb_job *job, const struct cb_benchmark *benchmark,
                      enum cb_type type, int group_size, struct cb_error *error)
{
    const struct cb_settings *settings = job->settings;
    const struct cb_operation *operation = benchmark->operation;
    const struct cb_call_settings *call = &settings->call;
    enum cb_reduction reduction = CB_OP_DEFAULT;
    if (operation->data.reduces) {
        reduction = settings->data.reduction && !operation->data.swaps ? settings->data.reduction : CB_SUM;
        if (!cb_reduction_suits(reduction, type))
            return refuse_reduction(benchmark, reduction, type, error);
    }
    if (operation->ranks.rooted && settings->method.root_rank >= group_size)
        return cb_fail(error, "-k (--root-rank) fixed:%" PRId64 ": the ranks are 0 to %d",
                       settings->method.root_rank, group_size - 1);

    plan->tables = cb_resize(plan->tables, plan->table_count + 1, sizeof *plan->tables);
    struct cb_table *table = &plan->tables[plan->table_count++];
    *table = (struct cb_table){
        .benchmark = benchmark,
        .type = type,
        .reduction = reduction,
        .membership = {.paired = cb_is_paired(benchmark),
                       .by_node = benchmark->family->ranks == CB_EQUAL_NODES,
                       .group_size = group_size,
                       .groups = settings->ranks.multi == CB_UNSET ? 1 : job->placement.ranks / group_size},
    };
    cb_table_apply_settings(table, settings, job->placement.ranks / job->placement.nodes);
    const char *missing = missing_function(benchmark, table->method.validate);
    if (missing)
        return cb_fail(error, "the operation of %s has no .%s function. Add one, as in collective/bcast.c",
                       benchmark->name, missing);
    if (!cb_arrival_suits(table, error))
        return false;
    bool passive_epoch = call->epoch != CB_EPOCH_DEFAULT && call->epoch < CB_PSCW;
    if (operation->ranks.symmetric && cb_is_one_sided(benchmark) && passive_epoch)
        return cb_fail(error, "-s %s: both ranks must take part here, so use pscw or fence",
                       cb_epoch_names[call->epoch]);
    if (operation->timing.touches && settings->gpu.in_use && (call->writes || call->reads))
        return cb_fail(error, "the CPU cannot write or read a GPU's buffers: add -msgwr off -msgrd off");
    if (operation->ranks.neighbourhood &&
        !cb_neighbours_find(&table->neighbours, &settings->topology, job->placement.rank, group_size, error))
        return false;
    return cb_table_choose_points(table, settings, error);
}

static bool mode_is_chosen(const struct cb_benchmark *benchmark, enum cb_modes modes)
{
    return !benchmark->has_modes || modes == CB_BOTH_MODES ||
           (benchmark->mode == CB_AGGREGATE) == (modes == CB_ONLY_AGGREGATE);
}

bool cb_plan_add(struct cb_plan *plan, const struct cb_job *job, const struct cb_benchmark *benchmark,
                 struct cb_error *error)
{
    const struct cb_settings *settings = job->settings;
    int ranks = job->placement.ranks;
    bool ok = check_ranks(benchmark, &job->placement, &settings->ranks, error) &&
              (!settings->layers.count || check_layers(benchmark, settings, error));
    /* A table for each group size, datatype and mode. */
    for (int size = 0; ok && (size = next_group_size(benchmark, &settings->ranks, ranks, size)) > 0;)
        for (int i = 0; ok && i < cb_max(settings->data.type_count, 1); i++)
            for (const struct cb_benchmark *mode = benchmark; ok && mode; mode = mode->second_mode)
                if (mode_is_chosen(mode, settings->chosen.modes))
                    ok = add_table(plan, job, mode, type_of(mode, &settings->data, settings->output.like, i),
                                   size, error);
    return ok;
}

/* Chooses the table's members, to see that this is possible. Notes in the plan how they lie on the nodes, and
 * raises `need_bytes` to what this rank would allocate. */
static bool check_membership(struct cb_plan *plan, const struct cb_job *job, const struct cb_table *table,
                             int64_t *need_bytes, struct cb_error *error)
{
    struct cb_membership membership = table->membership;
    bool ok = cb_membership_choose(&membership, &job->placement, &job->settings->ranks, error);
    int position = ok ? cb_membership_position(&membership, job->placement.rank) : -1;
    if (ok)
        cb_membership_locality(&membership, job->placement.node_of,
                               membership.paired ? &plan->pairs : &plan->groups);
    if (position >= 0) {
        struct cb_buffers buffers;
        cb_buffers_init(&buffers, table, &membership, position, job->placement.node_of);
        *need_bytes = cb_max(*need_bytes, cb_buffers_need(&buffers));
    }
    cb_membership_free(&membership);
    return ok;
}

bool cb_plan_make(struct cb_plan *plan, const struct cb_program *program, const struct cb_job *job,
                  struct cb_error *error)
{
    /* Up to the memory check, every rank comes to the same result by itself. */
    const struct cb_settings *settings = job->settings;
    for (int i = 0; i < settings->chosen.count; i++) {
        const struct cb_benchmark *benchmark = &program->benchmarks[settings->chosen.list[i]];
        if (settings->output.like && benchmark->under_like)
            benchmark = benchmark->under_like;
        /* As in IMB, a benchmark that the number of ranks does not suit is skipped. If all would be, the last
         * one is tried, so that the user gets its error message. */
        bool skipped = cb_ranks_needed(benchmark, job->placement.ranks) &&
                       (plan->table_count > 0 || i < settings->chosen.count - 1);
        int first = plan->table_count;
        if (!skipped && !cb_plan_add(plan, job, benchmark, error))
            return false;
        while (first < plan->table_count)
            plan->tables[first++].chosen_index = i;
    }
    return cb_plan_check(plan, job, error);
}

bool cb_plan_check(struct cb_plan *plan, const struct cb_job *job, struct cb_error *error)
{
    /* Like OSU and IMB, we leave out sizes beyond the memory limit. But a run that measures nothing must
     * fail. */
    bool nothing_fits = true;
    for (int i = 0; i < plan->table_count; i++)
        nothing_fits &= plan->tables[i].nothing_fits;
    if (nothing_fits)
        return cb_table_refuse_limit(&plan->tables[0], error);

    int64_t need_bytes = 0;
    for (int i = 0; i < plan->table_count; i++)
        if (!check_membership(plan, job, &plan->tables[i], &need_bytes, error))
            return false;
    cb_memory_check_room(job->settings, &job->placement, need_bytes, error);
    return cb_channel_agree(&job->world, error);
}

void cb_plan_free(struct cb_plan *plan)
{
    for (int i = 0; i < plan->table_count; i++) {
        free(plan->tables[i].points);
        free(plan->tables[i].left_out);
        cb_neighbours_free(&plan->tables[i].neighbours);
    }
    free(plan->tables);
}

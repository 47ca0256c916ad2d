#include "common/measure/records.h"

#include "common/base/alloc.h"
#include "common/measure/datatype.h"

#include <math.h>

struct cb_row cb_records_describe(const struct cb_loop *loop, struct cb_point point)
{
    const struct cb_table *table = loop->table;
    const struct cb_benchmark *benchmark = table->benchmark;
    const struct cb_membership *membership = &table->membership;
    const struct cb_method *method = &table->method;
    const struct cb_settings *settings = loop->team->job->settings;
    const struct cb_gpu_settings *gpu = &settings->gpu;
    bool has_operator = table->reduction && !benchmark->operation->data.swaps;
    const struct cb_layer_use *layer = table->layers;
    int64_t carried_bytes = cb_table_carried_bytes(table, point);
    return (struct cb_row){
        .layer = layer ? layer->word : NULL,
        .layer_version = layer ? layer->version : NULL,
        .layer_path = layer ? layer->path : NULL,
        .layer_transport = layer ? layer->transport : NULL,
        .layer_device = layer ? layer->device : NULL,
        .accelerator = gpu->in_use ? cb_vendor_titles[gpu->vendor] : NULL,
        .memory = gpu->in_use ? cb_places_text(gpu) : NULL,
        .benchmark = benchmark->name,
        .datatype = cb_type_label(table->type),
        .suite = cb_suite_name(benchmark->family->dialect),
        .reduction = has_operator ? cb_reduction_names[table->reduction] : NULL,
        .run_time = settings->method.run_time ? cb_run_time_names[settings->method.run_time] : NULL,
        .arrival = method->arrival.kind ? method->arrival.name : NULL,
        .component = table->component.name[0] ? table->component.name : NULL,
        .algorithm = table->component.algorithm[0] ? table->component.algorithm : NULL,
        .bytes = point.bytes,
        .carried_bytes = table->layout || carried_bytes != point.bytes ? carried_bytes : CB_UNSET,
        .size_rounded = !table->layout && carried_bytes != point.bytes,
        .ranks = membership->group_size,
        .groups = membership->groups,
        .group = CB_UNSET,
        .pairs = membership->paired ? membership->group_size / 2 : CB_UNSET,
        .window = benchmark->operation->timing.windowed ? point.window : CB_UNSET,
        .aggregate = benchmark->mode == CB_AGGREGATE ? loop->call.window : CB_UNSET,
        .start = cb_start_names[loop->team->start.kind],
        .start_abandoned = loop->team->start.kind != method->start,
        .roots = method->rooting == CB_NO_ROOT         ? CB_UNSET
                 : method->rooting == CB_ROOT_PER_CALL ? membership->group_size
                                                       : loop->buffers->roots.count,
    };
}

static void add_outcome(struct cb_row *row, const struct cb_pass *pass,
                        const struct cb_output_settings *output)
{
    static const char *const stop_names[] = {[CB_STOP_COUNT] = "count",
                                             [CB_STOP_TIME] = "time",
                                             [CB_STOP_PRECISION] = "precision",
                                             [CB_STOP_INVALID] = "invalid"};
    const struct cb_method *method = &pass->loop->table->method;
    const struct cb_controller *controller = &pass->controller;
    const struct cb_totals *totals = &pass->team_totals;
    const struct cb_tally *tally = cb_totals_tally(totals);
    row->stop = stop_names[pass->stop];
    row->iterations = controller->iterations;
    row->repetitions = controller->iterations * cb_repetitions_per_iteration(pass->loop);
    row->roots = cb_min(row->roots, controller->iterations);
    row->warmup = controller->warmup_iterations;
    row->late_rounds = controller->late_iterations;
    row->interrupted_rounds = method->classic ? CB_UNSET : pass->interrupted;
    row->rounds_set_aside = totals->raw.iterations - tally->iterations;
    row->adjusted_iterations = tally == &totals->adjusted ? pass->interrupted : 0;
    row->mostly_interrupted = !method->keeps_all && 2 * pass->interrupted > row->iterations;
    for (int i = 0; i < output->tail_count && !method->classic; i++)
        row->tails_unsupported |= !cb_percentile_is_supported(tally->iterations, output->tails[i]);
    row->seconds = (double)(controller->decided_ns - controller->began_ns) / CB_SECOND;
    row->clock_error_us = pass->loop->team->clock.synchronised ? (double)pass->clock_error_ns / CB_US : NAN;
    row->precision_missed = method->policy == CB_POLICY_PRECISION && pass->stop == CB_STOP_TIME;
    row->validation = !method->validate ? NULL : pass->defects ? "Fail" : "Pass";
    row->atomic_validation = pass->defects ? "failed" : "passed";
    row->defects = method->validate ? (double)pass->defects : NAN;
}

/* On rank 0: the records, while items arrive from the members in the order of their positions. */
struct collector {
    struct cb_row *rows;
    int items_per_row;
    int arrived;
};

static struct cb_row *row_of_next_item(struct collector *collector)
{
    return &collector->rows[collector->arrived++ / collector->items_per_row];
}

static void take_results(const void *item, void *context)
{
    row_of_next_item(context)->measured = *(const struct cb_row_results *)item;
}

static void take_rank_time(const void *item, void *context)
{
    struct collector *collector = context;
    struct cb_row *row = row_of_next_item(collector);
    if (!row->rank_times)
        row->rank_times = cb_alloc(collector->items_per_row, sizeof *row->rank_times);
    row->rank_times[row->rank_count++] = *(const struct cb_rank_time *)item;
}

static void take_delay(const void *item, void *context)
{
    struct collector *collector = context;
    struct cb_row *row = row_of_next_item(collector);
    if (!row->delays_us)
        row->delays_us = cb_alloc(collector->items_per_row, sizeof *row->delays_us);
    row->delays_us[row->delay_count++] = *(const double *)item;
}

void cb_records_complete(const struct cb_pass *pass, struct cb_row row, struct cb_row *rows)
{
    const struct cb_table *table = pass->loop->table;
    const struct cb_team *team = pass->loop->team;
    const struct cb_output_settings *output = &team->job->settings->output;
    int count = cb_row_count(table), ranks_per_row = team->all.count / count;
    add_outcome(&row, pass, output);
    for (int group = 0; group < count && team->position == 0; group++) {
        rows[group] = row;
        rows[group].group = table->method.row_per_group ? group : CB_UNSET;
    }
    /* The first rank of each group has that group's results. */
    if (count > 1)
        cb_channel_gather(&team->all, cb_channel_is_root(&team->group) ? &row.measured : NULL,
                          sizeof row.measured, take_results, &(struct collector){rows, .items_per_row = 1});
    if (output->per_rank) {
        struct cb_rank_time own = {team->all.rank, cb_totals_own_us(&pass->team_totals)};
        cb_channel_gather(&team->all, &own, sizeof own, take_rank_time,
                          &(struct collector){rows, .items_per_row = ranks_per_row});
    }
    if (row.arrival && output->json[0]) {
        double delay_us = cb_totals_own_delay_us(&pass->team_totals);
        cb_channel_gather(&team->all, &delay_us, sizeof delay_us, take_delay,
                          &(struct collector){rows, .items_per_row = ranks_per_row});
    }
}

#include "common/measure/row.h"

#include "common/base/alloc.h"
#include "common/measure/datatype.h"
#include "common/measure/totals.h"

#include <math.h>
#include <string.h>

/* Between bursts the policy decides, the clock is followed and idle ranks hear that all is well. */
#define LONGEST_BURST_NS (50 * CB_MS)

static const char *const stop_names[] = {[CB_STOP_COUNT] = "count",
                                         [CB_STOP_TIME] = "time",
                                         [CB_STOP_PRECISION] = "precision",
                                         [CB_STOP_INVALID] = "invalid"};

/* One attempt at a row. */
struct attempt {
    const struct cb_row_request *request;
    const struct cb_settings *settings;
    struct cb_team *team;
    struct cb_loop *loop;
    struct cb_row row;
    struct cb_controller controller;
    struct cb_totals all, group;
    struct cb_burst burst;
    int64_t defects, interrupted, clock_error_ns;
    bool preliminary;        /* the pass that finds the pure time of an overlapped call */
    struct cb_measured pure; /* what that pass found */
    bool only_validates;     /* its times are discarded */
};

int cb_row_count(const struct cb_table *table, const struct cb_settings *settings)
{
    return settings->ranks.multi == 1 ? table->membership.groups : 1;
}

static bool by_group(const struct attempt *attempt)
{
    return cb_row_count(attempt->request->table, attempt->settings) > 1;
}

static const struct cb_totals *row_totals(const struct attempt *attempt)
{
    return by_group(attempt) ? &attempt->group : &attempt->all;
}

static struct cb_row describe(const struct cb_row_request *request)
{
    const struct cb_table *table = request->table;
    const struct cb_membership *membership = &table->membership;
    enum cb_rooting rooting = table->method.rooting;
    int run_time = request->team->job->settings->method.run_time;
    const struct cb_gpu_settings *gpu = &request->team->job->settings->gpu;
    const struct cb_arrival_settings *arrival = &table->method.arrival;
    return (struct cb_row){
        .accelerator = gpu->in_use ? cb_vendor_titles[gpu->vendor] : NULL,
        .memory = gpu->in_use ? cb_places_text(gpu) : NULL,
        .benchmark = table->benchmark->name,
        .datatype = cb_type_label(table->type),
        .suite = cb_suite_name(table->benchmark->family->dialect),
        .reduction = table->reduction && !table->benchmark->operation->data.swaps
                         ? cb_reduction_names[table->reduction]
                         : NULL,
        .run_time = run_time ? cb_run_time_names[run_time] : NULL,
        .arrival = arrival->kind ? arrival->name : NULL,
        .component = table->component.name[0] ? table->component.name : NULL,
        .algorithm = table->component.algorithm[0] ? table->component.algorithm : NULL,
        .bytes = request->point.bytes,
        .carried_bytes = table->layout ? cb_table_carried_bytes(table, request->point) : CB_UNSET,
        .ranks = membership->group_size,
        .groups = membership->groups,
        .group = CB_UNSET,
        .pairs = membership->paired ? membership->group_size / 2 : CB_UNSET,
        .window = table->benchmark->operation->timing.windowed ? request->point.window : CB_UNSET,
        .start = cb_start_names[request->team->start.kind],
        .start_abandoned = request->team->start.kind != table->method.start,
        .roots = rooting == CB_NO_ROOT         ? CB_UNSET
                 : rooting == CB_ROOT_PER_CALL ? membership->group_size
                                               : request->buffers->roots.count,
    };
}

static struct cb_order next_order(struct attempt *attempt)
{
    struct cb_team *team = attempt->team;
    struct cb_order order = {0};
    if (team->position == 0) {
        cb_team_heartbeat(team);
        if (cb_controller_cycle_ended(&attempt->controller))
            cb_totals_end_cycle(&attempt->all);
        struct cb_situation situation = {
            .now_ns = cb_timer_ns(&team->job->timer),
            .longest_burst_ns = cb_min(LONGEST_BURST_NS, cb_clock_patience_ns(&team->clock)),
            .precision = cb_totals_precision(&attempt->all),
            .invalid = attempt->defects > 0,
            .avoid_count = cb_table_count_looks_like_size(
                attempt->request->table, attempt->controller.done * cb_max(attempt->row.aggregate, 1)),
        };
        order = cb_controller_next(&attempt->controller, &situation);
        order.resynchronise = !order.stop && cb_clock_is_stale(&team->clock);
    }
    cb_channel_broadcast(&team->all, &order, sizeof order);
    return order;
}

struct sampling {
    const struct attempt *attempt;
    int count;
};

static void take_samples(const void *item, void *context)
{
    const struct sampling *sampling = context;
    const struct cb_row_request *request = sampling->attempt->request;
    for (int i = 0; i < sampling->count; i++) {
        struct cb_sample sample = ((const struct cb_sample *)item)[i];
        sample.row = &sampling->attempt->row;
        request->take_sample(request->context, &sample);
    }
}

static void collect_samples(struct attempt *attempt)
{
    const struct cb_team *team = attempt->team;
    const struct cb_burst *burst = &attempt->burst;
    struct cb_sample *own = cb_alloc(burst->count, sizeof *own);
    const int *group =
        team->membership.members + (team->position - team->position % team->membership.group_size);
    int count = 0;
    for (int i = 0; i < burst->count; i++) {
        if (burst->status[i] == CB_LATE)
            continue;
        own[count] = (struct cb_sample){
            .iteration = attempt->all.every.iterations + count,
            .root = attempt->row.roots == CB_UNSET ? CB_UNSET : group[burst->root[i]],
            .rank = team->all.rank,
            .entry_ns = cb_clock_map_apply(&team->clock.map, burst->entry_ns[i]),
            .exit_ns = cb_clock_map_apply(&team->clock.map, burst->exit_ns[i]),
            .interrupted = burst->status[i] != CB_CLEAN,
        };
        count++;
    }
    cb_channel_gather(&team->all, own, (size_t)count * sizeof *own, take_samples,
                      &(struct sampling){attempt, count});
    free(own);
}

static enum cb_stop run_bursts(struct attempt *attempt)
{
    struct cb_team *team = attempt->team;
    for (;;) {
        struct cb_order order = next_order(attempt);
        if (order.new_cycle)
            cb_totals_end_cycle(&attempt->group);
        if (order.stop)
            return order.stop;
        int64_t paused_ns = cb_timer_ns(&team->job->timer);
        if (order.resynchronise)
            cb_clock_resynchronise(&team->clock);
        paused_ns = cb_timer_ns(&team->job->timer) - paused_ns;
        if (order.iterations > 0)
            attempt->clock_error_ns = cb_max(attempt->clock_error_ns, team->clock.error_ns);

        cb_loop_run(attempt->loop, &order, &attempt->burst);
        attempt->defects = attempt->loop->defects;
        /* A late start spoils an iteration's time, but not its data. */
        if (attempt->only_validates)
            memset(attempt->burst.status, CB_CLEAN, sizeof attempt->burst.status);
        int late = cb_burst_agree(&attempt->burst, &team->all, &attempt->defects);
        for (int i = 0; i < attempt->burst.count; i++)
            attempt->interrupted +=
                attempt->burst.status[i] == CB_CORRECTED || attempt->burst.status[i] == CB_EXCLUDED;
        if (order.iterations > late) {
            if (attempt->settings->output.samples[0] && !attempt->preliminary && !attempt->only_validates)
                collect_samples(attempt);
            cb_totals_add(&attempt->all, &attempt->burst);
            if (by_group(attempt))
                cb_totals_add(&attempt->group, &attempt->burst);
        }
        if (team->position == 0)
            cb_controller_note(&attempt->controller, &order, late,
                               cb_timer_ns(&team->job->timer) - paused_ns);
    }
}

/* Rank 0's records, while the groups' and the ranks' figures arrive in order. */
struct filling {
    struct cb_row *rows;
    int ranks_a_row, arrived;
};

static void take_measured(const void *item, void *context)
{
    struct filling *filling = context;
    filling->rows[filling->arrived++].measured = *(const struct cb_measured *)item;
}

static void take_rank_time(const void *item, void *context)
{
    struct filling *filling = context;
    struct cb_row *row = &filling->rows[filling->arrived++ / filling->ranks_a_row];
    if (!row->rank_times)
        row->rank_times = cb_alloc(filling->ranks_a_row, sizeof *row->rank_times);
    row->rank_times[row->rank_count++] = *(const struct cb_rank_time *)item;
}

static void take_delay(const void *item, void *context)
{
    struct filling *filling = context;
    struct cb_row *row = &filling->rows[filling->arrived++ / filling->ranks_a_row];
    if (!row->delays_us)
        row->delays_us = cb_alloc(filling->ranks_a_row, sizeof *row->delays_us);
    row->delays_us[row->delay_count++] = *(const double *)item;
}

static void make_records(struct attempt *attempt, enum cb_stop stop, struct cb_row *rows)
{
    const struct cb_team *team = attempt->team;
    const struct cb_table *table = attempt->request->table;
    const struct cb_controller *controller = &attempt->controller;
    struct cb_row *row = &attempt->row;
    row->stop = stop_names[stop];
    row->iterations = controller->done;
    row->repetitions = controller->done * cb_max(row->aggregate, 1);
    row->roots = cb_min(row->roots, controller->done);
    row->warmup = controller->warmed;
    row->late_rounds = controller->late;
    row->interrupted_rounds = attempt->settings->method.classic ? CB_UNSET : attempt->interrupted;
    row->rounds_set_aside = attempt->all.every.iterations - cb_totals_tally(&attempt->all)->iterations;
    row->adjusted_iterations =
        cb_totals_tally(&attempt->all) == &attempt->all.clean ? attempt->interrupted : 0;
    row->mostly_interrupted = !table->method.keeps_all && 2 * attempt->interrupted > row->iterations;
    for (int i = 0; i < attempt->settings->output.tail_count && !attempt->settings->method.classic; i++)
        row->tails_unsupported |= !cb_percentile_is_supported(row->iterations - row->rounds_set_aside,
                                                              attempt->settings->output.tails[i]);
    row->seconds = (double)(controller->ordered_ns - controller->began_ns) / CB_SECOND;
    row->clock_error_us = team->clock.synchronised ? (double)attempt->clock_error_ns / CB_US : NAN;
    row->precision_missed = table->method.policy == CB_POLICY_PRECISION && stop == CB_STOP_TIME;
    row->validation = !attempt->settings->method.validate ? NULL : attempt->defects ? "Fail" : "Pass";
    row->atomic_validation = attempt->defects ? "failed" : "passed";
    row->defects = attempt->settings->method.validate ? (double)attempt->defects : NAN;

    struct cb_measured measured = cb_totals_results(row_totals(attempt), attempt->request->point);
    if (table->benchmark->overlap != CB_NO_OVERLAP)
        cb_totals_overlap(row_totals(attempt), &attempt->pure, &measured);
    int count = cb_row_count(table, attempt->settings);
    row->measured = measured;
    for (int group = 0; group < count && team->position == 0; group++) {
        rows[group] = *row;
        rows[group].group = attempt->settings->ranks.multi == 1 ? group : CB_UNSET;
    }
    if (count > 1)
        cb_channel_gather(&team->all, cb_channel_is_root(&team->group) ? &measured : NULL, sizeof measured,
                          take_measured, &(struct filling){.rows = rows});
    struct cb_rank_time own = {team->all.rank, cb_totals_own_us(&attempt->all)};
    if (attempt->settings->output.per_rank)
        cb_channel_gather(&team->all, &own, sizeof own, take_rank_time,
                          &(struct filling){rows, .ranks_a_row = team->all.count / count});
    double delay_us = cb_totals_own_delay_us(&attempt->all);
    if (row->arrival && attempt->settings->output.json[0])
        cb_channel_gather(&team->all, &delay_us, sizeof delay_us, take_delay,
                          &(struct filling){rows, .ranks_a_row = team->all.count / count});
}

static enum cb_stop run_pass(struct attempt *attempt)
{
    const struct cb_row_request *request = attempt->request;
    const struct cb_table *table = request->table;
    struct cb_team *team = request->team;
    cb_totals_free(&attempt->all);
    cb_totals_free(&attempt->group);
    attempt->all = (struct cb_totals){table, team, &team->all, cb_membership_size(&team->membership),
                                      .call = &attempt->loop->call};
    attempt->group = (struct cb_totals){table, team, &team->group, team->membership.group_size,
                                        .call = &attempt->loop->call};
    attempt->burst.fastest_ns = INT64_MAX;
    attempt->interrupted = 0;
    cb_controller_init(&attempt->controller,
                       attempt->only_validates ? request->validation_length : request->length,
                       request->buffers->roots.count, table->method.whole_loop);
    cb_start_forget(&team->start);
    return run_bursts(attempt);
}

/* The work beside a call is to take as long as the call does on this rank. */
static enum cb_stop find_pure_time(struct attempt *attempt)
{
    attempt->preliminary = true;
    attempt->loop->overlap.compute_ns = -1;
    enum cb_stop stop = run_pass(attempt);
    attempt->preliminary = false;
    if (stop != CB_STOP_LATE) {
        attempt->pure = cb_totals_results(row_totals(attempt), attempt->request->point);
        attempt->loop->overlap.compute_ns = llround(cb_totals_own_us(&attempt->all) * CB_US);
    }
    return stop;
}

/* False if the start failed, so that the row is void. */
static bool try_row(const struct cb_row_request *request, struct cb_loop *loop, bool only_validates,
                    struct cb_row *rows)
{
    struct attempt *attempt = cb_alloc(1, sizeof *attempt);
    attempt->request = request;
    attempt->settings = request->team->job->settings;
    attempt->team = request->team;
    attempt->loop = loop;
    attempt->only_validates = only_validates;
    attempt->row = describe(request);
    attempt->row.aggregate = request->table->benchmark->mode == CB_AGGREGATE ? loop->call.window : CB_UNSET;

    enum cb_stop stop =
        request->table->benchmark->overlap != CB_NO_OVERLAP ? find_pure_time(attempt) : CB_GOING_ON;
    if (stop != CB_STOP_LATE)
        stop = run_pass(attempt);
    if (stop != CB_STOP_LATE && !only_validates)
        make_records(attempt, stop, rows);
    cb_totals_free(&attempt->all);
    cb_totals_free(&attempt->group);
    free(attempt);
    return stop != CB_STOP_LATE;
}

/* Wrong data spreads, so the rank to name is the first that received any. */
static void agree_on_validation(const struct cb_loop *loop, struct cb_error *error)
{
    int64_t own = loop->defects ? -loop->invalid_at : INT64_MIN;
    if (cb_channel_max(&loop->team->all, own) == own)
        *error = loop->invalid;
    cb_channel_agree(&loop->team->all, error);
}

static bool begin_loop(const struct cb_row_request *request, struct cb_loop *loop, bool checked,
                       struct cb_error *error)
{
    struct cb_team *team = request->team;
    request->buffers->checked = checked;
    if (!cb_loop_begin(loop, request->table, team, request->buffers, request->point, team->comm, error))
        return false;
    if (request->length.aggregate_ns)
        cb_loop_fit_aggregate(loop, request->length.aggregate_ns);
    return true;
}

bool cb_row_measure(const struct cb_row_request *request, struct cb_row *rows, struct cb_error *error)
{
    const struct cb_table *table = request->table;
    struct cb_team *team = request->team;
    const struct cb_method_settings *settings = &team->job->settings->method;
    if (!cb_team_ready(team, &table->method, error))
        return false;

    /* Validation needs a buffer for each message, and evicts the caches, which can halve a bandwidth. So it
     * has iterations of its own, and the timed ones are the same as without -c. --classic validates the timed
     * iterations, as OSU does. */
    struct cb_loop validated = {0}, loop;
    if (settings->validate && !settings->classic) {
        if (!begin_loop(request, &validated, true, error))
            return false;
        try_row(request, &validated, true, NULL);
        cb_loop_end(&validated);
    }
    if (!begin_loop(request, &loop, settings->validate && settings->classic, error))
        return false;
    loop.defects = validated.defects;
    loop.invalid = validated.invalid;
    loop.invalid_at = validated.invalid_at;

    bool measured = true;
    /* A row is measured by one method: after a fall-back it starts again. */
    while (measured && !try_row(request, &loop, false, rows))
        measured = cb_team_fall_back(team, &table->method, error);
    cb_loop_end(&loop);

    if (measured && settings->validate)
        agree_on_validation(&loop, error);
    return measured;
}

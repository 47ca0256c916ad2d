#include "common/measure/row.h"

#include "common/base/alloc.h"
#include "common/measure/datatype.h"
#include "common/measure/tally.h"

#include <math.h>

/* Between blocks the policy decides, the clock is followed and idle ranks hear that all is well. */
#define LONGEST_BLOCK_NS (50 * CB_MS)

static const char *const stop_names[] = {[CB_STOP_COUNT] = "count",
                                         [CB_STOP_TIME] = "time",
                                         [CB_STOP_PRECISION] = "precision",
                                         [CB_STOP_INVALID] = "invalid"};

/* One attempt at a row. */
struct attempt {
    const struct cb_row_request *request;
    const struct cb_settings *settings;
    struct cb_team *team;
    struct cb_rounds *rounds;
    struct cb_row row;
    struct cb_director director;
    struct cb_tally all, group;
    struct cb_block block;
    int64_t defects, clock_error_ns;
    bool preliminary;       /* the pass that finds the pure time of an overlapped call */
    struct cb_figures pure; /* what that pass found */
};

int cb_row_count(const struct cb_table *table, const struct cb_settings *settings)
{
    return settings->multi == 1 ? table->lineup.groups : 1;
}

static bool by_group(const struct attempt *attempt)
{
    return cb_row_count(attempt->request->table, attempt->settings) > 1;
}

static const struct cb_tally *row_tally(const struct attempt *attempt)
{
    return by_group(attempt) ? &attempt->group : &attempt->all;
}

static struct cb_row describe(const struct cb_row_request *request)
{
    const struct cb_table *table = request->table;
    const struct cb_lineup *lineup = &table->lineup;
    enum cb_rooting rooting = table->method.rooting;
    int run_time = request->team->job->settings->run_time;
    return (struct cb_row){
        .benchmark = table->benchmark->name,
        .datatype = cb_type_label(table->type),
        .suite = table->benchmark->family->dialect == CB_IMB ? "imb" : "osu",
        .reduction = table->reduction && !cb_has(table->benchmark, CB_SWAPS)
                         ? cb_reduction_names[table->reduction]
                         : NULL,
        .run_time = run_time ? cb_run_time_names[run_time] : NULL,
        .component = table->component.name[0] ? table->component.name : NULL,
        .algorithm = table->component.algorithm[0] ? table->component.algorithm : NULL,
        .bytes = request->point.bytes,
        .carried_bytes = table->layout
                             ? cb_table_carried_bytes(table, request->team->job->settings, request->point)
                             : CB_UNSET,
        .ranks = lineup->group_size,
        .groups = lineup->groups,
        .group = CB_UNSET,
        .pairs = lineup->paired ? lineup->group_size / 2 : CB_UNSET,
        .window = cb_has(table->benchmark, CB_WINDOWED) ? request->point.window : CB_UNSET,
        .start = cb_start_names[request->team->start.kind],
        .start_abandoned = request->team->start.kind != table->method.start,
        .roots = rooting == CB_NO_ROOT         ? CB_UNSET
                 : rooting == CB_ROOT_PER_CALL ? lineup->group_size
                                               : request->buffers->roots.count,
    };
}

static struct cb_order next_order(struct attempt *attempt)
{
    struct cb_team *team = attempt->team;
    struct cb_order order = {0};
    if (team->position == 0) {
        cb_team_reassure(team);
        if (cb_director_cycle_ended(&attempt->director))
            cb_tally_end_cycle(&attempt->all);
        struct cb_situation situation = {
            .now_ns = cb_timer_ns(&team->job->timer),
            .longest_block_ns = cb_min(LONGEST_BLOCK_NS, cb_clock_patience_ns(&team->clock)),
            .precision = cb_batches_precision(&attempt->all.figure),
            .invalid = attempt->defects > 0,
        };
        order = cb_director_next(&attempt->director, &situation);
        order.resynchronise = !order.stop && cb_clock_is_stale(&team->clock);
    }
    cb_link_share(&team->all, &order, sizeof order);
    return order;
}

/* A round is void for all if it was late for any. Returns how many were. */
static int agree_on_block(struct attempt *attempt)
{
    struct cb_block *block = &attempt->block;
    int64_t *found = cb_alloc(block->count + 1, sizeof *found);
    found[0] = attempt->rounds->defects;
    for (int i = 0; i < block->count; i++)
        found[1 + i] = block->late[i];
    cb_link_reduce(&attempt->team->all, found, block->count + 1, 0);
    attempt->defects = found[0];
    for (int i = 0; i < block->count; i++)
        block->late[i] = found[1 + i];
    free(found);

    cb_link_share(&attempt->team->all, block->late, (size_t)block->count * sizeof *block->late);
    int late = 0;
    for (int i = 0; i < block->count; i++)
        late += block->late[i];
    return late;
}

/* Rank 0 takes one rank's block at a time, so that it never holds them all. */
static void collect_samples(struct attempt *attempt)
{
    const struct cb_team *team = attempt->team;
    const struct cb_block *block = &attempt->block;
    struct cb_sample *own = cb_alloc(block->count, sizeof *own),
                     *theirs = cb_alloc(block->count, sizeof *theirs);
    const int *group = team->lineup.members + (team->position - team->position % team->lineup.group_size);
    int count = 0;
    for (int i = 0; i < block->count; i++) {
        if (block->late[i])
            continue;
        own[count] = (struct cb_sample){
            .round = attempt->all.rounds + count,
            .root = attempt->row.roots == CB_UNSET ? CB_UNSET : group[block->root[i]],
            .rank = team->all.rank,
            .entry_ns = cb_clock_map_apply(&team->clock.map, block->entry_ns[i]),
            .exit_ns = cb_clock_map_apply(&team->clock.map, block->exit_ns[i]),
        };
        count++;
    }
    for (int member = 0; member < cb_lineup_size(&team->lineup); member++) {
        cb_link_fetch(&team->all, team->lineup.members[member], own, theirs, (size_t)count * sizeof *own);
        for (int i = 0; i < count && team->position == 0; i++) {
            theirs[i].row = &attempt->row;
            attempt->request->take_sample(attempt->request->context, &theirs[i]);
        }
    }
    free(own);
    free(theirs);
}

static enum cb_stop run_blocks(struct attempt *attempt)
{
    struct cb_team *team = attempt->team;
    for (;;) {
        struct cb_order order = next_order(attempt);
        if (order.new_cycle)
            cb_tally_end_cycle(&attempt->group);
        if (order.stop)
            return order.stop;
        int64_t paused_ns = cb_timer_ns(&team->job->timer);
        if (order.resynchronise)
            cb_clock_resynchronise(&team->clock);
        paused_ns = cb_timer_ns(&team->job->timer) - paused_ns;
        if (order.rounds > 0)
            attempt->clock_error_ns = cb_max(attempt->clock_error_ns, team->clock.error_ns);

        cb_rounds_run(attempt->rounds, &order, &attempt->block);
        int late = agree_on_block(attempt);
        if (order.rounds > late) {
            if (attempt->settings->samples[0] && !attempt->preliminary)
                collect_samples(attempt);
            cb_tally_add(&attempt->all, &attempt->block);
            if (by_group(attempt))
                cb_tally_add(&attempt->group, &attempt->block);
        }
        if (team->position == 0)
            cb_director_note(&attempt->director, &order, late, cb_timer_ns(&team->job->timer) - paused_ns);
    }
}

static void collect_rank_times(const struct attempt *attempt, struct cb_row *rows, int row_count)
{
    const struct cb_team *team = attempt->team;
    int size = cb_lineup_size(&team->lineup), per_row = size / row_count;
    struct cb_rank_time own = {team->all.rank, cb_tally_own_us(&attempt->all)}, theirs;
    for (int i = 0; i < size; i++) {
        cb_link_fetch(&team->all, team->lineup.members[i], &own, &theirs, sizeof own);
        if (team->position != 0)
            continue;
        struct cb_row *row = &rows[i / per_row];
        if (!row->rank_times)
            row->rank_times = cb_alloc(per_row, sizeof *row->rank_times);
        row->rank_times[row->rank_count++] = theirs;
    }
}

static void make_records(struct attempt *attempt, enum cb_stop stop, struct cb_row *rows)
{
    const struct cb_team *team = attempt->team;
    const struct cb_table *table = attempt->request->table;
    const struct cb_director *director = &attempt->director;
    struct cb_row *row = &attempt->row;
    row->stop = stop_names[stop];
    row->iterations = director->done;
    row->roots = cb_min(row->roots, director->done);
    row->warmup = director->warmed;
    row->late_rounds = director->late;
    row->seconds = (double)(director->ordered_ns - director->began_ns) / CB_SECOND;
    row->clock_error_us = team->clock.synchronised ? (double)attempt->clock_error_ns / CB_US : NAN;
    row->precision_missed = table->method.policy == CB_POLICY_PRECISION && stop == CB_STOP_TIME;
    row->validation = !attempt->settings->validate ? NULL : attempt->defects ? "Fail" : "Pass";
    row->atomic_validation = attempt->defects ? "failed" : "passed";
    row->defects = attempt->settings->validate ? (double)attempt->defects : NAN;

    struct cb_figures figures = cb_tally_figures(row_tally(attempt), attempt->request->point);
    if (cb_has(table->benchmark, CB_OVERLAPS))
        cb_tally_overlap(row_tally(attempt), &attempt->pure, &figures);
    int count = cb_row_count(table, attempt->settings);
    for (int group = 0, first = 0; group < count; group++, first += team->lineup.group_size) {
        cb_link_fetch(&team->all, team->lineup.members[first], &figures, &row->figures, sizeof figures);
        row->group = attempt->settings->multi == 1 ? group : CB_UNSET;
        if (team->position == 0)
            rows[group] = *row;
    }
    if (attempt->settings->per_rank)
        collect_rank_times(attempt, rows, count);
}

static enum cb_stop run_pass(struct attempt *attempt)
{
    const struct cb_row_request *request = attempt->request;
    const struct cb_table *table = request->table;
    struct cb_team *team = request->team;
    cb_tally_free(&attempt->all);
    cb_tally_free(&attempt->group);
    attempt->all = (struct cb_tally){table, team, &team->all, cb_lineup_size(&team->lineup),
                                     .call = &attempt->rounds->call};
    attempt->group =
        (struct cb_tally){table, team, &team->group, team->lineup.group_size, .call = &attempt->rounds->call};
    cb_director_init(&attempt->director,
                     cb_policy_quota(table, attempt->settings, request->point, request->smaller_rounds),
                     request->buffers->roots.count, table->method.whole_loop);
    cb_start_forget(&team->start);
    return run_blocks(attempt);
}

/* The work beside a call is to take as long as the call does on this rank. */
static enum cb_stop find_pure_time(struct attempt *attempt)
{
    attempt->preliminary = true;
    attempt->rounds->overlap.compute_ns = -1;
    enum cb_stop stop = run_pass(attempt);
    attempt->preliminary = false;
    if (stop != CB_STOP_LATE) {
        attempt->pure = cb_tally_figures(row_tally(attempt), attempt->request->point);
        attempt->rounds->overlap.compute_ns = llround(cb_tally_own_us(&attempt->all) * CB_US);
    }
    return stop;
}

/* False if the start failed, so that the row is void. */
static bool try_row(const struct cb_row_request *request, struct cb_rounds *rounds, struct cb_row *rows)
{
    struct attempt *attempt = cb_alloc(1, sizeof *attempt);
    attempt->request = request;
    attempt->settings = request->team->job->settings;
    attempt->team = request->team;
    attempt->rounds = rounds;
    attempt->row = describe(request);

    enum cb_stop stop =
        cb_has(request->table->benchmark, CB_OVERLAPS) ? find_pure_time(attempt) : CB_GOING_ON;
    if (stop != CB_STOP_LATE)
        stop = run_pass(attempt);
    if (stop != CB_STOP_LATE)
        make_records(attempt, stop, rows);
    cb_tally_free(&attempt->all);
    cb_tally_free(&attempt->group);
    free(attempt);
    return stop != CB_STOP_LATE;
}

/* Wrong data spreads, so the rank to name is the first that received any. */
static void agree_on_validation(const struct cb_rounds *rounds, struct cb_error *error)
{
    int64_t own = rounds->defects ? -rounds->invalid_at : INT64_MIN;
    if (cb_link_max(&rounds->team->all, own) == own)
        *error = rounds->invalid;
    cb_link_agree(&rounds->team->all, error);
}

bool cb_row_measure(const struct cb_row_request *request, struct cb_row *rows, struct cb_error *error)
{
    const struct cb_table *table = request->table;
    struct cb_team *team = request->team;
    struct cb_rounds rounds;
    if (!cb_team_ready(team, &table->method, error) ||
        !cb_rounds_begin(&rounds, table, team, request->buffers, request->point, team->comm, error))
        return false;
    bool measured = true;
    /* A row is measured by one method: after a fall-back it starts again. */
    while (measured && !try_row(request, &rounds, rows))
        measured = cb_team_fall_back(team, &table->method, error);
    cb_rounds_end(&rounds);

    if (measured && team->job->settings->validate)
        agree_on_validation(&rounds, error);
    return measured;
}

bool cb_row_measure_alone(const struct cb_table *table, struct cb_team *team, struct cb_point point,
                          struct cb_row *rows, struct cb_error *error)
{
    const struct cb_job *job = team->job;
    struct cb_buffers buffers;
    cb_buffers_init(&buffers, table, job->settings, &team->lineup, team->position, job->placement.node_of);
    struct cb_row_request request = {table, team, &buffers, point, .smaller_rounds = INT64_MAX};
    bool measured = cb_row_measure(&request, rows, error);
    cb_buffers_free(&buffers);
    return measured;
}

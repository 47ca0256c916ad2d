#include "common/measure/totals.h"

#include "common/base/alloc.h"
#include "common/measure/arrival.h"

#include <math.h>

/* What is reduced over the ranks for each iteration. The channel can find only maxima and sums, so a minimum
 * travels as the maximum of the negated values. A rank is counted if cb_totals_own_time_counts(). */
enum {
    /* Maxima */
    SLOWEST,             /* time in the call, of the counted ranks */
    NEGATED_FASTEST,     /* likewise */
    NEGATED_FIRST_ENTRY, /* of all ranks, on the job's clock */
    LAST_ENTRY,
    NEGATED_FIRST_COUNTED_ENTRY,
    LAST_COUNTED_EXIT,
    ARRIVAL_ERROR, /* how far a rank's entry was from its plan */
    MAXIMA,

    /* Sums of the counted ranks' times in the call */
    SUM = MAXIMA,
    CORRECTED_SUM, /* with each time capped, if the iteration is corrected */
    QUANTITIES,
};

/* The cap of an iteration that is not corrected. */
#define NO_CAP INT64_MAX

const struct cb_tally *cb_totals_tally(const struct cb_totals *totals)
{
    /* If every iteration was excluded, the raw times are all that we have. */
    bool keeps_all = totals->loop->table->method.keeps_all;
    return keeps_all || totals->adjusted.iterations == 0 ? &totals->raw : &totals->adjusted;
}

/* The counted ranks are the first so many of each group. */
static int counted_ranks_per_group(const struct cb_table *table)
{
    if (table->benchmark->one_origin)
        return 1;
    bool only_leaders = table->membership.paired && !table->method.whole_loop &&
                        !table->benchmark->operation->ranks.symmetric;
    return only_leaders ? table->membership.group_size / 2 : table->membership.group_size;
}

bool cb_totals_own_time_counts(const struct cb_totals *totals)
{
    const struct cb_table *table = totals->loop->table;
    return totals->loop->team->position % table->membership.group_size < counted_ranks_per_group(table);
}

double cb_totals_divisor(const struct cb_totals *totals)
{
    const struct cb_benchmark *benchmark = totals->loop->table->benchmark;
    const struct cb_operation *operation = benchmark->operation;
    const struct cb_call *call = &totals->loop->call;
    if (benchmark->mode == CB_AGGREGATE)
        return CB_US * (double)call->window;
    if (operation->legs)
        return CB_US * (double)operation->legs(call);
    return operation->timing.round_trip ? 2 * CB_US : CB_US;
}

/* Adds iteration number `index`. When the trace is full, neighbours merge, which frees half of it. */
static void add_to_trace(struct cb_trace *trace, int64_t index, double us)
{
    trace->iterations_each = cb_max(trace->iterations_each, 1);
    if (index == trace->iterations_each * CB_LENGTH(trace->us)) {
        for (int i = 0; i < CB_LENGTH(trace->us) / 2; i++)
            trace->us[i] = (trace->us[i + i] + trace->us[i + i + 1]) / 2;
        trace->iterations_each *= 2;
    }
    trace->count = (int)(index / trace->iterations_each) + 1;
    float *mean = &trace->us[trace->count - 1];
    *mean += ((float)us - *mean) / (float)(index % trace->iterations_each + 1);
}

/* On the first rank: adds an iteration's reduced quantities. No time counts as longer than `cap_ns`. */
static void add_reduced_iteration(const struct cb_totals *totals, struct cb_tally *tally,
                                  const int64_t reduced[QUANTITIES], int64_t cap_ns)
{
    const struct cb_table *table = totals->loop->table;
    const struct cb_method *method = &table->method;
    int counted_ranks =
        totals->channel->count / table->membership.group_size * counted_ranks_per_group(table);
    int64_t first_entry_ns = -reduced[NEGATED_FIRST_ENTRY],
            first_counted_entry_ns = -reduced[NEGATED_FIRST_COUNTED_ENTRY];
    int64_t slowest_ns = cb_min(reduced[SLOWEST], cap_ns), removed_ns = reduced[SLOWEST] - slowest_ns;
    double mean_ns = (double)reduced[removed_ns ? CORRECTED_SUM : SUM] / counted_ranks;
    /* Entries and exits on different ranks can be compared only if the ranks start together. Even then, an
     * error of the clock must not make an iteration look shorter than its slowest rank. */
    int64_t completion_ns = slowest_ns;
    if (method->aligned)
        completion_ns = cb_max(reduced[LAST_COUNTED_EXIT] - first_counted_entry_ns - removed_ns, slowest_ns);
    double after_last_entry_ns = (double)cb_min(reduced[LAST_COUNTED_EXIT] - reduced[LAST_ENTRY], cap_ns);
    const double by_basis[] = {[CB_MEAN_TIME] = mean_ns,
                               [CB_SLOWEST_TIME] = (double)slowest_ns,
                               [CB_COMPLETION_TIME] = (double)completion_ns,
                               [CB_TIME_AFTER_LAST_ENTRY] = after_last_entry_ns};
    double result_ns = by_basis[method->basis];

    tally->mean_ns += mean_ns;
    tally->fastest_ns += (double)cb_min(-reduced[NEGATED_FASTEST], cap_ns);
    tally->slowest_ns += (double)slowest_ns;
    cb_batches_add(&tally->result, result_ns);
    /* A loop that was timed as a whole says nothing about single iterations. */
    if (method->whole_loop)
        return;
    add_to_trace(&tally->trace, tally->results.total, result_ns / cb_totals_divisor(totals));
    cb_spread_add(&tally->spread, result_ns);
    cb_histogram_add(&tally->results, result_ns);
    if (method->aligned || counted_ranks == 1) {
        cb_batches_add(&tally->completion, (double)completion_ns);
        cb_histogram_add(&tally->completions, (double)completion_ns);
    }
    if (method->aligned)
        cb_histogram_add(&tally->skews, (double)(reduced[LAST_ENTRY] - first_entry_ns));
    if (method->aligned && cb_is_collective(table->benchmark))
        cb_batches_add(&tally->after_last_entry, after_last_entry_ns);
    tally->arrival_error_ns += (double)reduced[ARRIVAL_ERROR];
}

/* On every rank: adds its own part in iteration `index` of the burst. */
static void add_own_iteration(struct cb_tally *tally, const struct cb_burst *burst, int index,
                              int64_t delay_ns, int64_t cap_ns)
{
    const int64_t *phases_ns = burst->phases_ns[index];
    int64_t spent_ns = burst->exit_ns[index] - burst->entry_ns[index];
    tally->iterations++;
    tally->own_delay_ns += delay_ns;
    tally->own_ns += cb_min(spent_ns, cap_ns);
    /* The lost time is taken from the longest phase of an overlapped iteration, where it most likely fell. */
    int longest = 0;
    for (int phase = 0; phase < CB_PHASES; phase++) {
        tally->own_phases_ns[phase] += phases_ns[phase];
        longest = phases_ns[phase] > phases_ns[longest] ? phase : longest;
    }
    tally->own_phases_ns[longest] -= cb_clamp(spent_ns - cap_ns, 0, phases_ns[longest]);
}

static int64_t cap_of(const struct cb_burst *burst, int index)
{
    return burst->status[index] == CB_CORRECTED ? burst->cap_ns[index] : NO_CAP;
}

/* Adds this rank's part in iteration `index` to its tallies, and writes the quantities that it contributes to
 * the reduction, `stride` apart. */
static void contribute(struct cb_totals *totals, const struct cb_burst *burst, int index, int64_t *out,
                       int64_t stride)
{
    const struct cb_loop *loop = totals->loop;
    const struct cb_clock_map *map = &loop->team->clock.map;
    const struct cb_arrival_settings *arrival = &loop->table->method.arrival;
    bool counted = cb_totals_own_time_counts(totals);
    int64_t spent_ns = burst->exit_ns[index] - burst->entry_ns[index];
    int64_t entry_ns = cb_clock_map_apply(map, burst->entry_ns[index]);
    int64_t delay_ns = arrival->kind ? entry_ns - burst->start_ns[index] : 0;
    int64_t planned_delay_ns =
        cb_arrival_delay_ns(arrival, loop->call.rank, loop->call.ranks, burst->root[index]);
    const int64_t own[QUANTITIES] = {
        [SLOWEST] = counted ? spent_ns : INT64_MIN,
        [NEGATED_FASTEST] = counted ? -spent_ns : INT64_MIN,
        [NEGATED_FIRST_ENTRY] = -entry_ns,
        [LAST_ENTRY] = entry_ns,
        [NEGATED_FIRST_COUNTED_ENTRY] = counted ? -entry_ns : INT64_MIN,
        [LAST_COUNTED_EXIT] = counted ? cb_clock_map_apply(map, burst->exit_ns[index]) : INT64_MIN,
        [ARRIVAL_ERROR] = llabs(delay_ns - planned_delay_ns),
        [SUM] = counted ? spent_ns : 0,
        [CORRECTED_SUM] = counted ? cb_min(spent_ns, cap_of(burst, index)) : 0,
    };
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        out[quantity * stride] = own[quantity];
    add_own_iteration(&totals->raw, burst, index, delay_ns, NO_CAP);
    if (burst->status[index] != CB_EXCLUDED)
        add_own_iteration(&totals->adjusted, burst, index, delay_ns, cap_of(burst, index));
}

void cb_totals_add(struct cb_totals *totals, const struct cb_burst *burst)
{
    /* A matrix with a line for each quantity, and a column for each iteration that was not late. */
    int columns = burst->count - cb_burst_count(burst, CB_LATE);
    int64_t *matrix = cb_alloc((int64_t)QUANTITIES * columns, sizeof *matrix);
    for (int i = 0, column = 0; i < burst->count; i++)
        if (burst->status[i] != CB_LATE)
            contribute(totals, burst, i, &matrix[column++], columns);

    cb_channel_reduce(totals->channel, matrix, MAXIMA * columns, (QUANTITIES - MAXIMA) * columns);
    for (int i = 0, column = 0; i < burst->count && cb_channel_is_root(totals->channel); i++) {
        if (burst->status[i] == CB_LATE)
            continue;
        int64_t reduced[QUANTITIES];
        for (int quantity = 0; quantity < QUANTITIES; quantity++)
            reduced[quantity] = matrix[quantity * columns + column];
        column++;
        add_reduced_iteration(totals, &totals->raw, reduced, NO_CAP);
        if (burst->status[i] != CB_EXCLUDED)
            add_reduced_iteration(totals, &totals->adjusted, reduced, cap_of(burst, i));
    }
    free(matrix);
}

static void end_cycle(struct cb_tally *tally)
{
    cb_batches_end_cycle(&tally->result);
    cb_batches_end_cycle(&tally->completion);
    cb_batches_end_cycle(&tally->after_last_entry);
}

void cb_totals_end_cycle(struct cb_totals *totals)
{
    end_cycle(&totals->raw);
    end_cycle(&totals->adjusted);
}

double cb_totals_precision(const struct cb_totals *totals)
{
    /* With an arrival pattern, most of a rank's time is the planned wait for the last rank. That time is
     * precise long before the time after the last entry is. */
    const struct cb_tally *tally = cb_totals_tally(totals);
    bool has_pattern = totals->loop->table->method.arrival.kind != CB_ARRIVAL_NONE;
    return cb_batches_precision(has_pattern ? &tally->after_last_entry : &tally->result);
}

double cb_totals_own_delay_us(const struct cb_totals *totals)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    return (double)tally->own_delay_ns / (double)tally->iterations / CB_US;
}

double cb_totals_own_us(const struct cb_totals *totals)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    return (double)tally->own_ns / (double)tally->iterations / cb_totals_divisor(totals);
}

static void free_tally(struct cb_tally *tally)
{
    cb_histogram_free(&tally->results);
    cb_histogram_free(&tally->completions);
    cb_histogram_free(&tally->skews);
}

void cb_totals_free(struct cb_totals *totals)
{
    free_tally(&totals->raw);
    free_tally(&totals->adjusted);
}

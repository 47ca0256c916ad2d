#include "common/measure/totals.h"

#include "common/base/alloc.h"
#include "common/measure/arrival.h"

#include <math.h>
#include <string.h>

/* What is reduced over ranks for each iteration. Those before SUM are maxima, so minima are negated. */
enum {
    SLOWEST,
    FASTEST,
    FIRST_ENTRY,
    LAST_ENTRY,
    FIRST_COUNTED_ENTRY,
    LAST_COUNTED_EXIT,
    ARRIVAL_ERROR,
    SUM,
    CORRECTED_SUM,
    QUANTITIES,
};

bool cb_totals_counts(const struct cb_table *table, int position)
{
    if (table->benchmark->one_origin)
        return position == 0;
    return !table->membership.paired || table->method.whole_loop ||
           table->benchmark->operation->ranks.symmetric || position < table->membership.group_size / 2;
}

const struct cb_tally *cb_totals_tally(const struct cb_totals *totals)
{
    /* If every iteration was excluded, the raw times are all that we have. */
    return !totals->table->method.keeps_all && totals->clean.iterations > 0 ? &totals->clean : &totals->every;
}

static bool own_time_counts(const struct cb_totals *totals)
{
    return cb_totals_counts(totals->table, totals->team->position % totals->table->membership.group_size);
}

static int counted_ranks(const struct cb_totals *totals)
{
    if (totals->table->benchmark->one_origin)
        return totals->ranks / totals->table->membership.group_size;
    return cb_totals_counts(totals->table, totals->table->membership.group_size - 1) ? totals->ranks
                                                                                     : totals->ranks / 2;
}

static double ns_per_us(const struct cb_totals *totals)
{
    const struct cb_benchmark *benchmark = totals->table->benchmark;
    if (benchmark->mode == CB_AGGREGATE)
        return CB_US * (double)totals->call->window;
    if (benchmark->operation->legs)
        return CB_US * (double)benchmark->operation->legs(totals->call);
    return benchmark->operation->timing.round_trip ? 2 * CB_US : CB_US;
}

/* Adds iteration number `index`. When the trace is full, neighbours merge. */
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

/* No time of the iteration counts as longer than `cap_ns`. */
static void add_iteration(const struct cb_totals *totals, struct cb_tally *tally,
                          const int64_t iteration[QUANTITIES], int64_t cap_ns)
{
    int64_t slowest_ns = cb_min(iteration[SLOWEST], cap_ns), removed_ns = iteration[SLOWEST] - slowest_ns;
    double mean_ns = (double)iteration[removed_ns ? CORRECTED_SUM : SUM] / counted_ranks(totals);
    int64_t completion_ns = iteration[LAST_COUNTED_EXIT] + iteration[FIRST_COUNTED_ENTRY] - removed_ns;
    /* An error of the clock must not make an iteration look shorter than one of its ranks. */
    completion_ns = totals->table->method.aligned ? cb_max(completion_ns, slowest_ns) : slowest_ns;
    double after_last_entry_ns = (double)cb_min(iteration[LAST_COUNTED_EXIT] - iteration[LAST_ENTRY], cap_ns);
    const double by_basis[] = {[CB_MEAN_TIME] = mean_ns,
                               [CB_SLOWEST_TIME] = (double)slowest_ns,
                               [CB_COMPLETION_TIME] = (double)completion_ns,
                               [CB_TIME_AFTER_LAST_ENTRY] = after_last_entry_ns};
    double result_ns = by_basis[totals->table->method.basis];

    tally->mean_ns += mean_ns;
    tally->fastest_ns += (double)cb_min(-iteration[FASTEST], cap_ns);
    tally->slowest_ns += (double)slowest_ns;
    cb_batches_add(&tally->result, result_ns);
    if (totals->table->method.whole_loop)
        return;
    add_to_trace(&tally->trace, tally->results.total, result_ns / ns_per_us(totals));
    cb_spread_add(&tally->spread, result_ns);
    cb_histogram_add(&tally->results, result_ns);
    if (totals->table->method.aligned || counted_ranks(totals) == 1) {
        cb_batches_add(&tally->completion, (double)completion_ns);
        cb_histogram_add(&tally->completions, (double)completion_ns);
    }
    if (totals->table->method.aligned)
        cb_histogram_add(&tally->skews, (double)(iteration[LAST_ENTRY] + iteration[FIRST_ENTRY]));
    if (totals->table->method.aligned && cb_is_collective(totals->table->benchmark))
        cb_batches_add(&tally->after_last_entry, after_last_entry_ns);
    tally->arrival_error_ns += (double)iteration[ARRIVAL_ERROR];
}

static void add_own_iteration(struct cb_tally *tally, const struct cb_burst *burst, int index,
                              int64_t delay_ns, int64_t cap_ns)
{
    tally->iterations++;
    tally->own_delay_ns += delay_ns;
    tally->own_ns += cb_min(burst->exit_ns[index] - burst->entry_ns[index], cap_ns);
    /* The lost time is taken from the longest part of an overlapped iteration, where it most likely fell. */
    int longest = 0;
    for (int part = 0; part < CB_PARTS; part++) {
        tally->own_parts_ns[part] += burst->parts_ns[index][part];
        longest = burst->parts_ns[index][part] > burst->parts_ns[index][longest] ? part : longest;
    }
    tally->own_parts_ns[longest] -=
        cb_clamp(burst->exit_ns[index] - burst->entry_ns[index] - cap_ns, 0, burst->parts_ns[index][longest]);
}

static int64_t cap_of(const struct cb_burst *burst, int index)
{
    return burst->status[index] == CB_CORRECTED ? burst->cap_ns[index] : INT64_MAX;
}

void cb_totals_add(struct cb_totals *totals, const struct cb_burst *burst)
{
    int valid = 0;
    for (int i = 0; i < burst->count; i++)
        valid += burst->status[i] != CB_LATE;
    /* values[quantity][iteration] */
    int64_t *values = cb_alloc((int64_t)QUANTITIES * valid, sizeof *values), *column = values;
    const struct cb_clock_map *map = &totals->team->clock.map;
    const struct cb_arrival_settings *arrival = &totals->table->method.arrival;
    bool counts = own_time_counts(totals);
    for (int i = 0; i < burst->count; i++) {
        if (burst->status[i] == CB_LATE)
            continue;
        int64_t spent = burst->exit_ns[i] - burst->entry_ns[i],
                entry = cb_clock_map_apply(map, burst->entry_ns[i]);
        int64_t delay_ns = arrival->kind ? entry - burst->start_ns[i] : 0;
        int64_t planned_ns =
            cb_arrival_delay_ns(arrival, totals->call->rank, totals->call->ranks, burst->root[i]);
        const int64_t iteration[QUANTITIES] = {
            [ARRIVAL_ERROR] = llabs(delay_ns - planned_ns),
            [SLOWEST] = counts ? spent : INT64_MIN,
            [FASTEST] = counts ? -spent : INT64_MIN,
            [FIRST_ENTRY] = -entry,
            [LAST_ENTRY] = entry,
            [FIRST_COUNTED_ENTRY] = counts ? -entry : INT64_MIN,
            [LAST_COUNTED_EXIT] = counts ? cb_clock_map_apply(map, burst->exit_ns[i]) : INT64_MIN,
            [SUM] = counts ? spent : 0,
            [CORRECTED_SUM] = counts ? cb_min(spent, cap_of(burst, i)) : 0,
        };
        for (int64_t quantity = 0; quantity < QUANTITIES; quantity++)
            column[quantity * valid] = iteration[quantity];
        column++;
        add_own_iteration(&totals->every, burst, i, delay_ns, INT64_MAX);
        if (burst->status[i] != CB_EXCLUDED)
            add_own_iteration(&totals->clean, burst, i, delay_ns, cap_of(burst, i));
    }

    cb_channel_reduce(totals->channel, values, SUM * valid, (QUANTITIES - SUM) * valid);
    column = values;
    for (int i = 0; i < burst->count && cb_channel_is_root(totals->channel); i++) {
        if (burst->status[i] == CB_LATE)
            continue;
        int64_t iteration[QUANTITIES];
        for (int64_t quantity = 0; quantity < QUANTITIES; quantity++)
            iteration[quantity] = column[quantity * valid];
        column++;
        add_iteration(totals, &totals->every, iteration, INT64_MAX);
        if (burst->status[i] != CB_EXCLUDED)
            add_iteration(totals, &totals->clean, iteration, cap_of(burst, i));
    }
    free(values);
}

static void end_cycle(struct cb_tally *tally)
{
    cb_batches_end_cycle(&tally->result);
    cb_batches_end_cycle(&tally->completion);
    cb_batches_end_cycle(&tally->after_last_entry);
}

void cb_totals_end_cycle(struct cb_totals *totals)
{
    end_cycle(&totals->every);
    end_cycle(&totals->clean);
}

double cb_totals_precision(const struct cb_totals *totals)
{
    /* With an arrival pattern, most of a rank's time is the planned wait for the last rank. That time is
     * precise long before the time after the last entry is. */
    const struct cb_tally *tally = cb_totals_tally(totals);
    return cb_batches_precision(totals->table->method.arrival.kind ? &tally->after_last_entry
                                                                   : &tally->result);
}

double cb_totals_own_delay_us(const struct cb_totals *totals)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    return (double)tally->own_delay_ns / (double)tally->iterations / CB_US;
}

double cb_totals_own_us(const struct cb_totals *totals)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    return (double)tally->own_ns / (double)tally->iterations / ns_per_us(totals);
}

static double percentile(const struct cb_histogram *histogram, int p)
{
    return cb_percentile_is_supported(histogram->total, p)
               ? cb_histogram_kth(histogram, cb_percentile_index(histogram->total, p))
               : NAN;
}

static void add_rates(const struct cb_totals *totals, struct cb_point point, struct cb_measured *measured)
{
    const struct cb_table *table = totals->table;
    const struct cb_settings *settings = totals->team->job->settings;
    /* As in IMB, groups are not added up. */
    int (*counted)(const struct cb_call *) = table->benchmark->operation->messages;
    int each = counted                    ? counted(totals->call)
               : table->membership.paired ? table->membership.group_size / 2
                                          : 0;
    double messages = (table->benchmark->mode == CB_AGGREGATE ? 1 : (double)point.window) * each,
           bytes = messages * (double)cb_table_carried_bytes(table, point);
    measured->mb_per_s = each ? bytes / measured->time_us : NAN;
    measured->all_mb_per_s = each ? bytes / measured->all_time_us : NAN;
    struct cb_bus_factors factors = table->benchmark->operation->bus
                                        ? table->benchmark->operation->bus(totals->call)
                                        : (struct cb_bus_factors){NAN, NAN};
    /* The data has not moved until the last rank has left. The mean over ranks can be far shorter than that,
     * and would give a bandwidth above the links' rate. */
    double whole_us = isnan(measured->completion_us) ? measured->max_us : measured->completion_us;
    measured->bus_time_us = isnan(factors.bus) ? NAN : whole_us;
    double size_mb_per_s = (double)cb_table_carried_bytes(table, point) / whole_us;
    measured->algorithm_mb_per_s = factors.algorithm * size_mb_per_s;
    measured->bus_mb_per_s = factors.bus * size_mb_per_s;
    measured->messages_per_s =
        table->benchmark->operation->timing.windowed || table->benchmark->family->metric == CB_RATE
            ? messages * 1e6 / measured->time_us
            : NAN;

    for (int i = 0; i < settings->output.tail_count; i++) {
        const struct cb_histogram *times = &cb_totals_tally(totals)->results;
        int p = settings->output.tails[i];
        int64_t k = cb_percentile_index(times->total, p);
        /* Parsers need a number here. With too few iterations, the extreme one is the nearest to the truth.
         */
        if (!settings->method.classic && p > 50 && !cb_percentile_is_supported(times->total, p))
            k = times->total;
        /* Bandwidths ascend as times descend. */
        measured->tails[i] =
            table->benchmark->family->metric == CB_LATENCY
                ? cb_histogram_kth(times, k) / ns_per_us(totals)
                : bytes / (cb_histogram_kth(times, times->total + 1 - k) / ns_per_us(totals));
    }
}

static void add_spread(const struct cb_totals *totals, struct cb_measured *measured)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    const struct cb_spread *spread = &tally->spread;
    double unit = spread->count ? ns_per_us(totals) : NAN;
    measured->round_min_us = spread->min / unit;
    measured->round_max_us = spread->max / unit;
    /* The histogram rounds, but not to beyond the extremes. */
    measured->median_us = fmin(fmax(cb_histogram_median(&tally->results), spread->min), spread->max) / unit;
    measured->variance_us2 = cb_spread_variance(spread) / (unit * unit);
    measured->deviation_us = sqrt(measured->variance_us2);
}

struct cb_measured cb_totals_results(const struct cb_totals *totals, struct cb_point point)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    const struct cb_method *method = &totals->table->method;
    double unit = ns_per_us(totals), total_unit = unit * (double)tally->iterations;
    struct cb_measured measured = {
        .time_us = cb_batches_mean(&tally->result) / unit,
        .ci95_pct = 100 * cb_batches_precision(&tally->result),
        .p50_us = percentile(&tally->results, 50) / unit,
        .p90_us = percentile(&tally->results, 90) / unit,
        .p99_us = percentile(&tally->results, 99) / unit,
        .avg_us = tally->mean_ns / total_unit,
        .min_us = tally->fastest_ns / total_unit,
        .max_us = tally->slowest_ns / total_unit,
        .completion_us = cb_batches_mean(&tally->completion) / unit,
        .completion_ci95_pct = 100 * cb_batches_precision(&tally->completion),
        .completion_p50_us = percentile(&tally->completions, 50) / unit,
        .completion_p99_us = percentile(&tally->completions, 99) / unit,
        .after_last_entry_us = cb_batches_mean(&tally->after_last_entry) / unit,
        .after_last_entry_ci95_pct = 100 * cb_batches_precision(&tally->after_last_entry),
        .arrival_error_us = totals->table->method.arrival.kind ? tally->arrival_error_ns / total_unit : NAN,
        .skew_us = percentile(&tally->skews, 50) / CB_US,
        .skew_p99_us = percentile(&tally->skews, 99) / CB_US,
        .all_time_us = cb_batches_mean(&totals->every.result) / unit,
        .all_p99_us = percentile(&totals->every.results, 99) / unit,
        .all_round_max_us = totals->every.spread.count ? totals->every.spread.max / unit : NAN,
        .trace = tally->trace,
    };
    measured.pure_us = measured.pure_min_us = measured.pure_max_us = measured.overlap_pct = NAN;
    measured.init_us = measured.compute_us = measured.test_us = measured.wait_us = NAN;
    if (method->extremes_of_means) {
        bool counts = own_time_counts(totals);
        int64_t extremes[] = {counts ? tally->own_ns : INT64_MIN, counts ? -tally->own_ns : INT64_MIN};
        cb_channel_reduce(totals->channel, extremes, CB_LENGTH(extremes), 0);
        measured.max_us = (double)extremes[0] / total_unit;
        measured.min_us = -(double)extremes[1] / total_unit;
        if (method->basis == CB_SLOWEST_TIME)
            measured.time_us = measured.all_time_us = measured.max_us;
    }
    add_spread(totals, &measured);
    add_rates(totals, point, &measured);
    return measured;
}

void cb_totals_overlap(const struct cb_totals *totals, const struct cb_measured *pure,
                       struct cb_measured *measured)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    /* After the parts, the ranks that work: a one-sided origin does not. */
    int64_t sums[CB_PARTS + 1] = {[CB_PARTS] =
                                      !cb_is_one_sided(totals->table->benchmark) || !totals->call->leads};
    memcpy(sums, tally->own_parts_ns, sizeof tally->own_parts_ns);
    cb_channel_reduce(totals->channel, sums, 0, CB_LENGTH(sums));
    double unit = (double)tally->iterations * totals->ranks * CB_US;
    measured->init_us = (double)sums[CB_PART_INIT] / unit;
    measured->compute_us =
        (double)sums[CB_PART_COMPUTE] / unit * totals->ranks / (double)cb_max(sums[CB_PARTS], 1);
    measured->test_us = (double)sums[CB_PART_TEST] / unit;
    measured->wait_us = (double)sums[CB_PART_WAIT] / unit;
    measured->pure_us = pure->avg_us;
    measured->pure_min_us = pure->min_us;
    measured->pure_max_us = pure->max_us;
    measured->algorithm_mb_per_s = pure->algorithm_mb_per_s;
    measured->bus_mb_per_s = pure->bus_mb_per_s;
    measured->bus_time_us = pure->bus_time_us;

    double saved_us = measured->pure_us + measured->compute_us - measured->avg_us;
    double whole_us = totals->table->method.overlap_of_longer ? fmax(measured->pure_us, measured->compute_us)
                                                              : measured->pure_us;
    measured->overlap_pct = fmin(fmax(100 * saved_us / whole_us, 0), 100);
}

static void free_tally(struct cb_tally *tally)
{
    cb_histogram_free(&tally->results);
    cb_histogram_free(&tally->completions);
    cb_histogram_free(&tally->skews);
}

void cb_totals_free(struct cb_totals *totals)
{
    free_tally(&totals->every);
    free_tally(&totals->clean);
}

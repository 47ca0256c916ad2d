#include "common/measure/totals.h"

#include "common/base/alloc.h"

#include <math.h>
#include <string.h>

/* What is reduced over ranks for each round. All but the last are maxima, so minima are negated. */
enum { SLOWEST, FASTEST, FIRST_ENTRY, LAST_ENTRY, FIRST_COUNTED_ENTRY, LAST_COUNTED_EXIT, SUM, QUANTITIES };

bool cb_totals_counts(const struct cb_table *table, int position)
{
    return !table->membership.paired || table->method.whole_loop || cb_has(table->benchmark, CB_SYMMETRIC) ||
           position < table->membership.group_size / 2;
}

static bool own_time_counts(const struct cb_totals *totals)
{
    return cb_totals_counts(totals->table, totals->team->position % totals->table->membership.group_size);
}

static int counted_ranks(const struct cb_totals *totals)
{
    return cb_totals_counts(totals->table, totals->table->membership.group_size - 1) ? totals->ranks
                                                                                     : totals->ranks / 2;
}

static double ns_per_us(const struct cb_totals *totals)
{
    const struct cb_benchmark *benchmark = totals->table->benchmark;
    if (benchmark->operation->legs)
        return CB_US * (double)benchmark->operation->legs(totals->call);
    return cb_has(benchmark, CB_ROUND_TRIP) ? 2 * CB_US : CB_US;
}

/* Adds round number `index`. When the trace is full, neighbours merge. */
static void add_to_trace(struct cb_trace *trace, int64_t index, double us)
{
    trace->rounds_each = cb_max(trace->rounds_each, 1);
    if (index == trace->rounds_each * CB_LENGTH(trace->us)) {
        for (int i = 0; i < CB_LENGTH(trace->us) / 2; i++)
            trace->us[i] = (trace->us[i + i] + trace->us[i + i + 1]) / 2;
        trace->rounds_each *= 2;
    }
    trace->count = (int)(index / trace->rounds_each) + 1;
    float *mean = &trace->us[trace->count - 1];
    *mean += ((float)us - *mean) / (float)(index % trace->rounds_each + 1);
}

static void add_round(struct cb_totals *totals, const int64_t round[QUANTITIES])
{
    double mean_ns = (double)round[SUM] / counted_ranks(totals);
    int64_t completion_ns = round[LAST_COUNTED_EXIT] + round[FIRST_COUNTED_ENTRY];
    /* An error of the clock must not make a round look shorter than one of its ranks. */
    completion_ns = totals->table->method.aligned ? cb_max(completion_ns, round[SLOWEST]) : round[SLOWEST];
    const double by_basis[] = {[CB_MEAN_TIME] = mean_ns,
                               [CB_SLOWEST_TIME] = (double)round[SLOWEST],
                               [CB_COMPLETION_TIME] = (double)completion_ns};
    double figure_ns = by_basis[totals->table->method.basis];

    totals->mean_ns += mean_ns;
    totals->fastest_ns -= (double)round[FASTEST];
    totals->slowest_ns += (double)round[SLOWEST];
    cb_batches_add(&totals->figure, figure_ns);
    if (totals->table->method.whole_loop)
        return;
    add_to_trace(&totals->trace, totals->figures.total, figure_ns / ns_per_us(totals));
    cb_spread_add(&totals->spread, figure_ns);
    cb_histogram_add(&totals->figures, llround(figure_ns));
    if (totals->table->method.aligned || counted_ranks(totals) == 1) {
        cb_batches_add(&totals->completion, (double)completion_ns);
        cb_histogram_add(&totals->completions, completion_ns);
    }
    if (totals->table->method.aligned)
        cb_histogram_add(&totals->skews, round[LAST_ENTRY] + round[FIRST_ENTRY]);
}

void cb_totals_add(struct cb_totals *totals, const struct cb_burst *burst)
{
    int valid = 0;
    for (int i = 0; i < burst->count; i++)
        valid += !burst->late[i];
    /* values[quantity][round] */
    int64_t *values = cb_alloc((int64_t)QUANTITIES * valid, sizeof *values), *column = values;
    const struct cb_clock_map *map = &totals->team->clock.map;
    bool counts = own_time_counts(totals);
    for (int i = 0; i < burst->count; i++) {
        if (burst->late[i])
            continue;
        int64_t spent = burst->exit_ns[i] - burst->entry_ns[i],
                entry = cb_clock_map_apply(map, burst->entry_ns[i]);
        const int64_t round[QUANTITIES] = {
            [SLOWEST] = counts ? spent : INT64_MIN,
            [FASTEST] = counts ? -spent : INT64_MIN,
            [FIRST_ENTRY] = -entry,
            [LAST_ENTRY] = entry,
            [FIRST_COUNTED_ENTRY] = counts ? -entry : INT64_MIN,
            [LAST_COUNTED_EXIT] = counts ? cb_clock_map_apply(map, burst->exit_ns[i]) : INT64_MIN,
            [SUM] = counts ? spent : 0,
        };
        for (int64_t quantity = 0; quantity < QUANTITIES; quantity++)
            column[quantity * valid] = round[quantity];
        column++;
        totals->own_ns += spent;
        for (int part = 0; part < CB_PARTS; part++)
            totals->own_parts_ns[part] += burst->parts_ns[i][part];
    }
    totals->rounds += valid;

    cb_channel_reduce(totals->channel, values, SUM * valid, valid);
    for (int i = 0; i < valid && cb_channel_is_root(totals->channel); i++) {
        int64_t round[QUANTITIES];
        for (int64_t quantity = 0; quantity < QUANTITIES; quantity++)
            round[quantity] = values[quantity * valid + i];
        add_round(totals, round);
    }
    free(values);
}

void cb_totals_end_cycle(struct cb_totals *totals)
{
    cb_batches_end_cycle(&totals->figure);
    cb_batches_end_cycle(&totals->completion);
}

double cb_totals_own_us(const struct cb_totals *totals)
{
    return (double)totals->own_ns / (double)totals->rounds / ns_per_us(totals);
}

static double percentile(const struct cb_histogram *histogram, int p)
{
    return cb_histogram_kth(histogram, cb_percentile_index(histogram->total, p));
}

static void add_rates(const struct cb_totals *totals, struct cb_point point, struct cb_figures *figures)
{
    const struct cb_table *table = totals->table;
    const struct cb_settings *settings = totals->team->job->settings;
    /* As in IMB, groups are not added up. */
    int (*counted)(const struct cb_call *) = table->benchmark->operation->messages;
    int each = counted                    ? counted(totals->call)
               : table->membership.paired ? table->membership.group_size / 2
                                          : 0;
    double messages = (double)point.window * each,
           bytes = messages * (double)cb_table_carried_bytes(table, settings, point);
    figures->mb_per_s = each ? bytes / figures->time_us : NAN;
    figures->messages_per_s = cb_has(table->benchmark, CB_WINDOWED) ? messages * 1e6 / figures->time_us : NAN;

    for (int i = 0; i < settings->output.tail_count; i++) {
        const struct cb_histogram *times = &totals->figures;
        int64_t k = cb_percentile_index(times->total, settings->output.tails[i]);
        /* Bandwidths ascend as times descend. */
        figures->tails[i] = table->benchmark->family->figure == CB_LATENCY
                                ? cb_histogram_kth(times, k) / ns_per_us(totals)
                                : bytes / (cb_histogram_kth(times, times->total + 1 - k) / ns_per_us(totals));
    }
}

static void add_spread(const struct cb_totals *totals, struct cb_figures *figures)
{
    const struct cb_spread *spread = &totals->spread;
    double unit = spread->count ? ns_per_us(totals) : NAN;
    figures->round_min_us = spread->least / unit;
    figures->round_max_us = spread->most / unit;
    /* The histogram rounds, but not to beyond the extremes. */
    figures->median_us =
        fmin(fmax(cb_histogram_median(&totals->figures), spread->least), spread->most) / unit;
    figures->variance_us2 = cb_spread_variance(spread) / (unit * unit);
    figures->deviation_us = sqrt(figures->variance_us2);
}

struct cb_figures cb_totals_figures(const struct cb_totals *totals, struct cb_point point)
{
    const struct cb_method *method = &totals->table->method;
    double unit = ns_per_us(totals), total_unit = unit * (double)totals->rounds;
    struct cb_figures figures = {
        .time_us = cb_batches_mean(&totals->figure) / unit,
        .ci95_pct = 100 * cb_batches_precision(&totals->figure),
        .p50_us = percentile(&totals->figures, 50) / unit,
        .p90_us = percentile(&totals->figures, 90) / unit,
        .p99_us = percentile(&totals->figures, 99) / unit,
        .avg_us = totals->mean_ns / total_unit,
        .min_us = totals->fastest_ns / total_unit,
        .max_us = totals->slowest_ns / total_unit,
        .completion_us = cb_batches_mean(&totals->completion) / unit,
        .completion_ci95_pct = 100 * cb_batches_precision(&totals->completion),
        .completion_p50_us = percentile(&totals->completions, 50) / unit,
        .completion_p99_us = percentile(&totals->completions, 99) / unit,
        .skew_us = percentile(&totals->skews, 50) / CB_US,
        .skew_p99_us = percentile(&totals->skews, 99) / CB_US,
        .trace = totals->trace,
    };
    figures.pure_us = figures.pure_min_us = figures.pure_max_us = figures.overlap_pct = NAN;
    figures.init_us = figures.compute_us = figures.test_us = figures.wait_us = NAN;
    if (method->extremes_of_means) {
        bool counts = own_time_counts(totals);
        int64_t extremes[] = {counts ? totals->own_ns : INT64_MIN, counts ? -totals->own_ns : INT64_MIN};
        cb_channel_reduce(totals->channel, extremes, CB_LENGTH(extremes), 0);
        figures.max_us = (double)extremes[0] / total_unit;
        figures.min_us = -(double)extremes[1] / total_unit;
        if (method->basis == CB_SLOWEST_TIME)
            figures.time_us = figures.max_us;
    }
    add_spread(totals, &figures);
    add_rates(totals, point, &figures);
    return figures;
}

void cb_totals_overlap(const struct cb_totals *totals, const struct cb_figures *pure,
                       struct cb_figures *figures)
{
    int64_t sums[CB_PARTS];
    memcpy(sums, totals->own_parts_ns, sizeof sums);
    cb_channel_reduce(totals->channel, sums, 0, CB_PARTS);
    double unit = (double)totals->rounds * totals->ranks * CB_US;
    figures->init_us = (double)sums[CB_PART_INIT] / unit;
    figures->compute_us = (double)sums[CB_PART_COMPUTE] / unit;
    figures->test_us = (double)sums[CB_PART_TEST] / unit;
    figures->wait_us = (double)sums[CB_PART_WAIT] / unit;
    figures->pure_us = pure->avg_us;
    figures->pure_min_us = pure->min_us;
    figures->pure_max_us = pure->max_us;

    double saved_us = figures->pure_us + figures->compute_us - figures->avg_us;
    double whole_us = totals->table->method.overlap_of_longer ? fmax(figures->pure_us, figures->compute_us)
                                                              : figures->pure_us;
    figures->overlap_pct = fmin(fmax(100 * saved_us / whole_us, 0), 100);
}

void cb_totals_free(struct cb_totals *totals)
{
    cb_histogram_free(&totals->figures);
    cb_histogram_free(&totals->completions);
    cb_histogram_free(&totals->skews);
}

#include "common/measure/tally.h"

#include "common/base/alloc.h"

#include <math.h>
#include <string.h>

/* What is reduced over ranks for each round. All but the last are maxima, so minima are negated. */
enum { SLOWEST, FASTEST, FIRST_ENTRY, LAST_ENTRY, FIRST_COUNTED_ENTRY, LAST_COUNTED_EXIT, SUM, QUANTITIES };

bool cb_tally_counts(const struct cb_table *table, int position)
{
    return !table->lineup.paired || table->method.whole_loop || cb_has(table->benchmark, CB_SYMMETRIC) ||
           position < table->lineup.group_size / 2;
}

static bool own_time_counts(const struct cb_tally *tally)
{
    return cb_tally_counts(tally->table, tally->team->position % tally->table->lineup.group_size);
}

static int counted_ranks(const struct cb_tally *tally)
{
    return cb_tally_counts(tally->table, tally->table->lineup.group_size - 1) ? tally->ranks
                                                                              : tally->ranks / 2;
}

static double ns_per_us(const struct cb_tally *tally)
{
    const struct cb_benchmark *benchmark = tally->table->benchmark;
    if (benchmark->operation->legs)
        return CB_US * (double)benchmark->operation->legs(tally->call);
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

static void add_round(struct cb_tally *tally, const int64_t round[QUANTITIES])
{
    double mean_ns = (double)round[SUM] / counted_ranks(tally);
    int64_t completion_ns = round[LAST_COUNTED_EXIT] + round[FIRST_COUNTED_ENTRY];
    /* An error of the clock must not make a round look shorter than one of its ranks. */
    completion_ns = tally->table->method.aligned ? cb_max(completion_ns, round[SLOWEST]) : round[SLOWEST];
    const double by_basis[] = {[CB_MEAN_TIME] = mean_ns,
                               [CB_SLOWEST_TIME] = (double)round[SLOWEST],
                               [CB_COMPLETION_TIME] = (double)completion_ns};
    double figure_ns = by_basis[tally->table->method.basis];

    tally->mean_ns += mean_ns;
    tally->fastest_ns -= (double)round[FASTEST];
    tally->slowest_ns += (double)round[SLOWEST];
    cb_batches_add(&tally->figure, figure_ns);
    if (tally->table->method.whole_loop)
        return;
    add_to_trace(&tally->trace, tally->figures.total, figure_ns / ns_per_us(tally));
    cb_spread_add(&tally->spread, figure_ns);
    cb_histogram_add(&tally->figures, llround(figure_ns));
    if (tally->table->method.aligned || counted_ranks(tally) == 1) {
        cb_batches_add(&tally->completion, (double)completion_ns);
        cb_histogram_add(&tally->completions, completion_ns);
    }
    if (tally->table->method.aligned)
        cb_histogram_add(&tally->skews, round[LAST_ENTRY] + round[FIRST_ENTRY]);
}

void cb_tally_add(struct cb_tally *tally, const struct cb_block *block)
{
    int valid = 0;
    for (int i = 0; i < block->count; i++)
        valid += !block->late[i];
    /* values[quantity][round] */
    int64_t *values = cb_alloc((int64_t)QUANTITIES * valid, sizeof *values), *column = values;
    const struct cb_clock_map *map = &tally->team->clock.map;
    bool counts = own_time_counts(tally);
    for (int i = 0; i < block->count; i++) {
        if (block->late[i])
            continue;
        int64_t spent = block->exit_ns[i] - block->entry_ns[i],
                entry = cb_clock_map_apply(map, block->entry_ns[i]);
        const int64_t round[QUANTITIES] = {
            [SLOWEST] = counts ? spent : INT64_MIN,
            [FASTEST] = counts ? -spent : INT64_MIN,
            [FIRST_ENTRY] = -entry,
            [LAST_ENTRY] = entry,
            [FIRST_COUNTED_ENTRY] = counts ? -entry : INT64_MIN,
            [LAST_COUNTED_EXIT] = counts ? cb_clock_map_apply(map, block->exit_ns[i]) : INT64_MIN,
            [SUM] = counts ? spent : 0,
        };
        for (int64_t quantity = 0; quantity < QUANTITIES; quantity++)
            column[quantity * valid] = round[quantity];
        column++;
        tally->own_ns += spent;
        for (int part = 0; part < CB_PARTS; part++)
            tally->own_parts_ns[part] += block->parts_ns[i][part];
    }
    tally->rounds += valid;

    cb_link_reduce(tally->link, values, SUM * valid, valid);
    for (int i = 0; i < valid && cb_link_is_root(tally->link); i++) {
        int64_t round[QUANTITIES];
        for (int64_t quantity = 0; quantity < QUANTITIES; quantity++)
            round[quantity] = values[quantity * valid + i];
        add_round(tally, round);
    }
    free(values);
}

void cb_tally_end_cycle(struct cb_tally *tally)
{
    cb_batches_end_cycle(&tally->figure);
    cb_batches_end_cycle(&tally->completion);
}

double cb_tally_own_us(const struct cb_tally *tally)
{
    return (double)tally->own_ns / (double)tally->rounds / ns_per_us(tally);
}

static double percentile(const struct cb_histogram *histogram, int p)
{
    return cb_histogram_kth(histogram, cb_percentile_index(histogram->total, p));
}

static void add_rates(const struct cb_tally *tally, struct cb_point point, struct cb_figures *figures)
{
    const struct cb_table *table = tally->table;
    const struct cb_settings *settings = tally->team->job->settings;
    /* As in IMB, groups are not added up. */
    int (*counted)(const struct cb_call *) = table->benchmark->operation->messages;
    int each = counted ? counted(tally->call) : table->lineup.paired ? table->lineup.group_size / 2 : 0;
    double messages = (double)point.window * each,
           bytes = messages * (double)cb_table_carried_bytes(table, settings, point);
    figures->mb_per_s = each ? bytes / figures->time_us : NAN;
    figures->messages_per_s = cb_has(table->benchmark, CB_WINDOWED) ? messages * 1e6 / figures->time_us : NAN;

    for (int i = 0; i < settings->tail_count; i++) {
        const struct cb_histogram *times = &tally->figures;
        int64_t k = cb_percentile_index(times->total, settings->tails[i]);
        /* Bandwidths ascend as times descend. */
        figures->tails[i] = table->benchmark->family->figure == CB_LATENCY
                                ? cb_histogram_kth(times, k) / ns_per_us(tally)
                                : bytes / (cb_histogram_kth(times, times->total + 1 - k) / ns_per_us(tally));
    }
}

static void add_spread(const struct cb_tally *tally, struct cb_figures *figures)
{
    const struct cb_spread *spread = &tally->spread;
    double unit = spread->count ? ns_per_us(tally) : NAN;
    figures->round_min_us = spread->least / unit;
    figures->round_max_us = spread->most / unit;
    /* The histogram rounds, but not to beyond the extremes. */
    figures->median_us = fmin(fmax(cb_histogram_median(&tally->figures), spread->least), spread->most) / unit;
    figures->variance_us2 = cb_spread_variance(spread) / (unit * unit);
    figures->deviation_us = sqrt(figures->variance_us2);
}

struct cb_figures cb_tally_figures(const struct cb_tally *tally, struct cb_point point)
{
    const struct cb_method *method = &tally->table->method;
    double unit = ns_per_us(tally), total_unit = unit * (double)tally->rounds;
    struct cb_figures figures = {
        .time_us = cb_batches_mean(&tally->figure) / unit,
        .ci95_pct = 100 * cb_batches_precision(&tally->figure),
        .p50_us = percentile(&tally->figures, 50) / unit,
        .p90_us = percentile(&tally->figures, 90) / unit,
        .p99_us = percentile(&tally->figures, 99) / unit,
        .avg_us = tally->mean_ns / total_unit,
        .min_us = tally->fastest_ns / total_unit,
        .max_us = tally->slowest_ns / total_unit,
        .completion_us = cb_batches_mean(&tally->completion) / unit,
        .completion_ci95_pct = 100 * cb_batches_precision(&tally->completion),
        .completion_p50_us = percentile(&tally->completions, 50) / unit,
        .completion_p99_us = percentile(&tally->completions, 99) / unit,
        .skew_us = percentile(&tally->skews, 50) / CB_US,
        .skew_p99_us = percentile(&tally->skews, 99) / CB_US,
        .trace = tally->trace,
    };
    figures.pure_us = figures.pure_min_us = figures.pure_max_us = figures.overlap_pct = NAN;
    figures.init_us = figures.compute_us = figures.test_us = figures.wait_us = NAN;
    if (method->extremes_of_means) {
        bool counts = own_time_counts(tally);
        int64_t extremes[] = {counts ? tally->own_ns : INT64_MIN, counts ? -tally->own_ns : INT64_MIN};
        cb_link_reduce(tally->link, extremes, CB_LENGTH(extremes), 0);
        figures.max_us = (double)extremes[0] / total_unit;
        figures.min_us = -(double)extremes[1] / total_unit;
        if (method->basis == CB_SLOWEST_TIME)
            figures.time_us = figures.max_us;
    }
    add_spread(tally, &figures);
    add_rates(tally, point, &figures);
    return figures;
}

void cb_tally_overlap(const struct cb_tally *tally, const struct cb_figures *pure, struct cb_figures *figures)
{
    int64_t sums[CB_PARTS];
    memcpy(sums, tally->own_parts_ns, sizeof sums);
    cb_link_reduce(tally->link, sums, 0, CB_PARTS);
    double unit = (double)tally->rounds * tally->ranks * CB_US;
    figures->init_us = (double)sums[CB_PART_INIT] / unit;
    figures->compute_us = (double)sums[CB_PART_COMPUTE] / unit;
    figures->test_us = (double)sums[CB_PART_TEST] / unit;
    figures->wait_us = (double)sums[CB_PART_WAIT] / unit;
    figures->pure_us = pure->avg_us;
    figures->pure_min_us = pure->min_us;
    figures->pure_max_us = pure->max_us;

    /* The time saved, over the call's (OSU) or over the longer of call and work (IMB). */
    bool imb = tally->table->benchmark->family->dialect == CB_IMB;
    double saved_us = figures->pure_us + figures->compute_us - figures->avg_us;
    double whole_us = imb ? fmax(figures->pure_us, figures->compute_us) : figures->pure_us;
    figures->overlap_pct = fmin(fmax(100 * saved_us / whole_us, 0), 100);
}

void cb_tally_free(struct cb_tally *tally)
{
    cb_histogram_free(&tally->figures);
    cb_histogram_free(&tally->completions);
    cb_histogram_free(&tally->skews);
}

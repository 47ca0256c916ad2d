#include "common/measure/results.h"

#include <math.h>
#include <string.h>

static double percentile(const struct cb_histogram *histogram, int percent)
{
    return cb_percentile_is_supported(histogram->total, percent)
               ? cb_histogram_kth(histogram, cb_percentile_index(histogram->total, percent))
               : NAN;
}

/* How many messages move in the reported time, or 0 if the operation has no bandwidth. As in IMB, groups are
 * not added up. */
static double messages_moved(const struct cb_loop *loop, struct cb_point point)
{
    const struct cb_benchmark *benchmark = loop->table->benchmark;
    const struct cb_membership *membership = &loop->table->membership;
    int pairs = membership->paired ? membership->group_size / 2 : 0;
    int streams = benchmark->operation->messages ? benchmark->operation->messages(&loop->call) : pairs;
    /* The time of an aggregate is already that of one access. */
    return (benchmark->mode == CB_AGGREGATE ? 1 : (double)point.window) * streams;
}

static void add_rates(struct cb_row_results *results, const struct cb_benchmark *benchmark, double messages,
                      double message_bytes)
{
    bool has_rate = benchmark->operation->timing.windowed || benchmark->family->metric == CB_RATE;
    results->mb_per_s = messages > 0 ? messages * message_bytes / results->time_us : NAN;
    results->all_mb_per_s = messages > 0 ? messages * message_bytes / results->all_time_us : NAN;
    results->messages_per_s = has_rate ? messages * 1e6 / results->time_us : NAN;
}

static void add_bus_bandwidth(struct cb_row_results *results, const struct cb_loop *loop,
                              double message_bytes)
{
    const struct cb_operation *operation = loop->table->benchmark->operation;
    struct cb_bus_factors factors =
        operation->bus ? operation->bus(&loop->call) : (struct cb_bus_factors){NAN, NAN};
    /* The data has not moved until the last rank has left. The mean over ranks can be far shorter than that,
     * and would give a bandwidth above the links' rate. */
    double time_us = isnan(results->completion_us) ? results->max_us : results->completion_us;
    results->bus_time_us = operation->bus ? time_us : NAN;
    results->algorithm_mb_per_s = factors.algorithm * (message_bytes / time_us);
    results->bus_mb_per_s = factors.bus * (message_bytes / time_us);
}

/* The percentiles of -z, as times or as bandwidths. `bytes` is what moves in the reported time. */
static void add_tails(struct cb_row_results *results, const struct cb_totals *totals, double bytes)
{
    const struct cb_table *table = totals->loop->table;
    const struct cb_output_settings *output = &totals->loop->team->job->settings->output;
    const struct cb_histogram *histogram = &cb_totals_tally(totals)->results;
    double divisor = cb_totals_divisor(totals);
    for (int i = 0; i < output->tail_count; i++) {
        int percent = output->tails[i];
        int64_t k = cb_percentile_index(histogram->total, percent);
        /* Parsers of OSU's table need a number here. With too few iterations, the extreme one is the nearest
         * to the truth. */
        if (!table->method.classic && percent > 50 && !cb_percentile_is_supported(histogram->total, percent))
            k = histogram->total;
        /* The k-th smallest bandwidth comes from the k-th largest time. */
        if (table->benchmark->family->metric == CB_LATENCY)
            results->tails[i] = cb_histogram_kth(histogram, k) / divisor;
        else
            results->tails[i] = bytes / (cb_histogram_kth(histogram, histogram->total + 1 - k) / divisor);
    }
}

static void add_spread(struct cb_row_results *results, const struct cb_totals *totals)
{
    const struct cb_tally *tally = cb_totals_tally(totals);
    const struct cb_spread *spread = &tally->spread;
    double divisor = spread->count ? cb_totals_divisor(totals) : NAN;
    results->round_min_us = spread->min / divisor;
    results->round_max_us = spread->max / divisor;
    /* The histogram gives the middle of a bin, which must not lie beyond the exact extremes. */
    results->median_us = fmin(fmax(cb_histogram_median(&tally->results), spread->min), spread->max) / divisor;
    results->variance_us2 = cb_spread_variance(spread) / (divisor * divisor);
    results->deviation_us = sqrt(results->variance_us2);
}

/* OSU's and IMB's minimum and maximum are those of the ranks' means. cb's own are taken in each iteration,
 * because with a rotating root all ranks have much the same mean. */
static void use_extremes_of_means(struct cb_row_results *results, const struct cb_totals *totals,
                                  double sum_divisor)
{
    int64_t own_ns = cb_totals_tally(totals)->own_ns;
    bool counted = cb_totals_own_time_counts(totals);
    int64_t maxima[] = {counted ? own_ns : INT64_MIN, counted ? -own_ns : INT64_MIN};
    cb_channel_reduce(totals->channel, maxima, CB_LENGTH(maxima), 0);
    results->max_us = (double)maxima[0] / sum_divisor;
    results->min_us = -(double)maxima[1] / sum_divisor;
    if (totals->loop->table->method.basis == CB_SLOWEST_TIME)
        results->time_us = results->all_time_us = results->max_us;
}

struct cb_row_results cb_results_of(const struct cb_totals *totals, struct cb_point point)
{
    const struct cb_table *table = totals->loop->table;
    const struct cb_tally *tally = cb_totals_tally(totals), *raw = &totals->raw;
    double divisor = cb_totals_divisor(totals), sum_divisor = divisor * (double)tally->iterations;
    struct cb_row_results results = {
        .time_us = cb_batches_mean(&tally->result) / divisor,
        .ci95_pct = 100 * cb_batches_precision(&tally->result),
        .p50_us = percentile(&tally->results, 50) / divisor,
        .p90_us = percentile(&tally->results, 90) / divisor,
        .p99_us = percentile(&tally->results, 99) / divisor,
        .avg_us = tally->mean_ns / sum_divisor,
        .min_us = tally->fastest_ns / sum_divisor,
        .max_us = tally->slowest_ns / sum_divisor,
        .completion_us = cb_batches_mean(&tally->completion) / divisor,
        .completion_ci95_pct = 100 * cb_batches_precision(&tally->completion),
        .completion_p50_us = percentile(&tally->completions, 50) / divisor,
        .completion_p99_us = percentile(&tally->completions, 99) / divisor,
        .after_last_entry_us = cb_batches_mean(&tally->after_last_entry) / divisor,
        .after_last_entry_ci95_pct = 100 * cb_batches_precision(&tally->after_last_entry),
        .arrival_error_us = table->method.arrival.kind ? tally->arrival_error_ns / sum_divisor : NAN,
        .skew_us = percentile(&tally->skews, 50) / CB_US,
        .skew_p99_us = percentile(&tally->skews, 99) / CB_US,
        .all_time_us = cb_batches_mean(&raw->result) / divisor,
        .all_p99_us = percentile(&raw->results, 99) / divisor,
        .all_round_max_us = raw->spread.count ? raw->spread.max / divisor : NAN,
        .trace = tally->trace,
    };
    results.pure_us = results.pure_min_us = results.pure_max_us = results.overlap_pct = NAN;
    results.init_us = results.compute_us = results.test_us = results.wait_us = NAN;
    if (table->method.classic)
        use_extremes_of_means(&results, totals, sum_divisor);
    double messages = messages_moved(totals->loop, point),
           message_bytes = (double)cb_table_carried_bytes(table, point);
    add_spread(&results, totals);
    add_rates(&results, table->benchmark, messages, message_bytes);
    add_bus_bandwidth(&results, totals->loop, message_bytes);
    add_tails(&results, totals, messages * message_bytes);
    return results;
}

void cb_results_add_overlap(struct cb_row_results *results, const struct cb_totals *totals,
                            const struct cb_row_results *pure)
{
    const struct cb_benchmark *benchmark = totals->loop->table->benchmark;
    const struct cb_tally *tally = cb_totals_tally(totals);
    int ranks = totals->channel->count;
    /* We sum the phases, and count the ranks that compute. The origin of a one-sided access does not. */
    enum { COMPUTING_RANKS = CB_PHASES };
    int64_t sums[] = {[COMPUTING_RANKS] = !cb_is_one_sided(benchmark) || !totals->loop->call.leads};
    memcpy(sums, tally->own_phases_ns, sizeof tally->own_phases_ns);
    cb_channel_reduce(totals->channel, sums, 0, CB_LENGTH(sums));
    double divisor = (double)tally->iterations * ranks * CB_US;
    results->init_us = (double)sums[CB_PHASE_INIT] / divisor;
    results->compute_us =
        (double)sums[CB_PHASE_COMPUTE] / divisor * ranks / (double)cb_max(sums[COMPUTING_RANKS], 1);
    results->test_us = (double)sums[CB_PHASE_TEST] / divisor;
    results->wait_us = (double)sums[CB_PHASE_WAIT] / divisor;
    results->pure_us = pure->avg_us;
    results->pure_min_us = pure->min_us;
    results->pure_max_us = pure->max_us;
    results->algorithm_mb_per_s = pure->algorithm_mb_per_s;
    results->bus_mb_per_s = pure->bus_mb_per_s;
    results->bus_time_us = pure->bus_time_us;

    /* If a call of 100 us and a computation of 100 us take 130 us together, 70 us are saved. OSU gives that
     * as a share of the call, and IMB as a share of the longer of the two. */
    double saved_us = results->pure_us + results->compute_us - results->avg_us;
    double base_us =
        benchmark->family->dialect == CB_IMB ? fmax(results->pure_us, results->compute_us) : results->pure_us;
    results->overlap_pct = fmin(fmax(100 * saved_us / base_us, 0), 100);
}

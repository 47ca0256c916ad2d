#include "common/stats/histogram.h"
#include "common/stats/mean.h"
#include "common/stats/median.h"
#include "tests/unit/check.h"

static void order_statistics_keep_their_error_bound(void)
{
    enum { COUNT = 5000 };
    static int64_t values[COUNT];
    struct cb_histogram histogram = {0};
    for (int i = 0; i < COUNT; i++) {
        values[i] = (int64_t)exp(27 * random_unit());
        cb_histogram_add(&histogram, values[i]);
    }
    cb_sort(values, COUNT);
    for (int k = 1; k <= COUNT; k++) {
        double truth = (double)values[k - 1];
        CHECK(fabs(cb_histogram_kth(&histogram, k) - truth) <= (truth < 2048 ? 0 : 0.0005 * truth));
    }
    CHECK(isnan(cb_histogram_kth(&histogram, COUNT + 1)));
    cb_histogram_free(&histogram);
    CHECK(isnan(cb_histogram_kth(&histogram, 1)));
}

static void percentiles_are_numbered_as_in_osu(void)
{
    CHECK(cb_percentile_index(1000, 99) == 990);
    CHECK(cb_percentile_index(15, 50) == 7);
    CHECK(cb_percentile_index(10, 5) == 1);
}

static void few_batches_give_no_confidence_interval(void)
{
    struct cb_batches batches = {0};
    CHECK(isnan(cb_batches_mean(&batches)));
    for (int cycle = 0; cycle < 5; cycle++) {
        CHECK(isnan(cb_batches_precision(&batches)));
        cb_batches_add(&batches, 10 + cycle % 2);
        cb_batches_end_cycle(&batches);
        cb_batches_end_cycle(&batches);
    }
    CHECK(cb_batches_precision(&batches) > 0);
}

static void merging_keeps_mean_and_confidence_interval(void)
{
    struct cb_batches batches = {0};
    double sum = 0;
    for (int cycle = 0; cycle < 10000; cycle++) {
        double value = 100 + 10 * random_normal();
        sum += value;
        cb_batches_add(&batches, value);
        cb_batches_end_cycle(&batches);
    }
    CHECK(fabs(cb_batches_mean(&batches) - sum / 10000) < 1e-9);
    /* In theory 1.96 * 10 / sqrt(10000) / 100; it is wider where the batches happen to be correlated. */
    CHECK(cb_batches_precision(&batches) > 0.001 && cb_batches_precision(&batches) < 0.005);
}

static void the_median_of_a_histogram_agrees_with_sorting(void)
{
    for (int repeat = 0; repeat < 300; repeat++) {
        int64_t values[50], scale = INT64_C(2) << random_below(40);
        int count = 1 + (int)random_below(CB_LENGTH(values));
        struct cb_histogram histogram = {0};
        CHECK(isnan(cb_histogram_median(&histogram)));
        for (int i = 0; i < count; i++)
            cb_histogram_add(&histogram, values[i] = random_below(scale));
        cb_sort(values, count);
        int64_t lower = values[(count - 1) / 2], upper = values[count / 2];
        double truth = (double)(lower + upper) / 2;
        CHECK(fabs(cb_histogram_median(&histogram) - truth) <= (upper < 2048 ? 0 : 0.0005 * truth));
        cb_histogram_free(&histogram);
    }
}

/* The values include a small scatter around a large mean, and values below zero. */
static void the_spread_agrees_with_the_textbook_formula(void)
{
    for (int repeat = 0; repeat < 300; repeat++) {
        double values[200], centre = pow(10, 9 * random_unit()) * (repeat % 2 ? 1 : -1);
        int count = 10 + (int)random_below(CB_LENGTH(values) - 9);
        struct cb_spread spread = {0};
        long double sum = 0, squares = 0;
        double minimum = INFINITY, maximum = -INFINITY;
        for (int i = 0; i < count; i++) {
            CHECK(isnan(cb_spread_variance(&spread)) == (i < 2));
            cb_spread_add(&spread, values[i] = centre + random_normal());
            sum += values[i];
            minimum = fmin(minimum, values[i]);
            maximum = fmax(maximum, values[i]);
        }
        for (int i = 0; i < count; i++)
            squares += (values[i] - sum / count) * (values[i] - sum / count);
        CHECK(spread.count == count && spread.min == minimum && spread.max == maximum);
        CHECK(fabsl(spread.mean - sum / count) < 1e-13 * (fabs(centre) + 10));
        CHECK(fabsl(cb_spread_variance(&spread) / (squares / (count - 1)) - 1) < 1e-5);
    }
}

static void equal_values_have_no_spread(void)
{
    struct cb_spread spread = {0};
    double value = 1e6 * random_unit();
    for (int i = 0; i < 1000; i++)
        cb_spread_add(&spread, value);
    CHECK(spread.mean == value && cb_spread_variance(&spread) == 0);
}

static void batches_lose_no_value_and_know_no_unit(void)
{
    for (int repeat = 0; repeat < 100; repeat++) {
        struct cb_batches in_us = {0}, in_ns = {0};
        int64_t count = 0;
        for (int64_t cycles = 5 + random_below(500); cycles > 0; cycles--) {
            for (int64_t i = random_below(4); i >= 0; i--, count++) {
                double value = exp(random_normal());
                cb_batches_add(&in_us, value);
                cb_batches_add(&in_ns, 1000 * value);
            }
            cb_batches_end_cycle(&in_us);
            cb_batches_end_cycle(&in_ns);
        }
        for (int i = 0; i < in_us.count; i++)
            count -= in_us.closed[i].count;
        CHECK(count == in_us.open.count);
        CHECK(fabs(cb_batches_precision(&in_ns) / cb_batches_precision(&in_us) - 1) < 1e-9);
    }
}

static void the_median_agrees_with_sorting(void)
{
    CHECK(isnan(cb_median(NULL, 0)));
    for (int repeat = 0; repeat < 2000; repeat++) {
        int count = 1 + (int)random_below(60);
        int64_t sorted[60];
        double values[60];
        for (int i = 0; i < count; i++)
            values[i] = (double)(sorted[i] = random_below(repeat % 2 ? 4 : 1000));
        cb_sort(sorted, count);
        int k = (int)random_below(count), lower = (count - 1) / 2, upper = count / 2;
        CHECK(cb_select(values, count, k) == (double)sorted[k]);
        CHECK(cb_median(values, count) == (double)(sorted[lower] + sorted[upper]) / 2);
    }
}

static void a_coarse_histogram_keeps_its_unit_and_error_bound(void)
{
    struct cb_histogram histogram = {.unit = 0.001, .bins = 16};
    for (int i = 1; i <= 1000; i++)
        cb_histogram_add(&histogram, 0.37 * i);
    for (int k = 1; k <= 1000; k++)
        CHECK(fabs(cb_histogram_kth(&histogram, k) / (0.37 * k) - 1) <= 1.0 / 32);
    cb_histogram_free(&histogram);
}

int main(void)
{
    RUN(order_statistics_keep_their_error_bound);
    RUN(percentiles_are_numbered_as_in_osu);
    RUN(few_batches_give_no_confidence_interval);
    RUN(merging_keeps_mean_and_confidence_interval);
    RUN(the_median_of_a_histogram_agrees_with_sorting);
    RUN(the_spread_agrees_with_the_textbook_formula);
    RUN(equal_values_have_no_spread);
    RUN(batches_lose_no_value_and_know_no_unit);
    RUN(the_median_agrees_with_sorting);
    RUN(a_coarse_histogram_keeps_its_unit_and_error_bound);
    return failures > 0;
}

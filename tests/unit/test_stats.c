#include "common/measure/stats.h"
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

static void few_batches_give_no_interval(void)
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

static void merging_keeps_mean_and_interval(void)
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
    /* In theory 1.96 * 10 / sqrt(10000) / 100. */
    CHECK(cb_batches_precision(&batches) > 0.0013 && cb_batches_precision(&batches) < 0.004);
}

int main(void)
{
    RUN(order_statistics_keep_their_error_bound);
    RUN(percentiles_are_numbered_as_in_osu);
    RUN(few_batches_give_no_interval);
    RUN(merging_keeps_mean_and_interval);
    return failures > 0;
}

#include "common/clock/drift.h"
#include "tests/unit/check.h"

#include <stdlib.h>

#define TCP_DELAY_NS (14 * CB_US)

/* A clock 1000 s ahead that gains `rate`. */
static int64_t true_offset(int64_t ns, double rate)
{
    return 1000 * CB_SECOND + llround(rate * (double)ns);
}

static struct cb_drift_news observe(struct cb_drift *drift, int64_t ns, int64_t offset_ns)
{
    return cb_drift_update(drift, ns, offset_ns + llround(200 * random_normal()), TCP_DELAY_NS);
}

static void follows_any_real_rate(void)
{
    for (int trial = 0; trial < 200; trial++) {
        double rate = (2 * random_unit() - 1) * 200e-6;
        struct cb_drift drift = {0};
        for (int64_t ns = 0, interval = 8 * CB_MS; ns < 20 * CB_SECOND;
             interval = cb_min(2 * interval, 256 * CB_MS)) {
            observe(&drift, ns, true_offset(ns, rate));
            ns += interval;
            if (ns > CB_SECOND)
                CHECK(llabs(cb_clock_map_apply(&drift.map, ns) - ns - true_offset(ns, rate)) < 1000);
        }
    }
}

static void a_short_noisy_burst_gives_no_wild_rate(void)
{
    struct cb_drift drift = {0};
    cb_drift_update(&drift, 0, 0, TCP_DELAY_NS);
    cb_drift_update(&drift, 100 * CB_US, 500, TCP_DELAY_NS);
    CHECK(fabs(drift.map.rate) < 10e-6);
}

static void a_disturbed_exchange_counts_for_little(void)
{
    struct cb_drift drift = {0};
    for (int64_t ns = 0; ns < CB_SECOND; ns += 100 * CB_MS)
        cb_drift_update(&drift, ns, 0, TCP_DELAY_NS);
    cb_drift_update(&drift, CB_SECOND, 50 * CB_US, TCP_DELAY_NS + 50 * CB_US);
    CHECK(llabs(drift.map.offset_ns) < 100);
}

static void a_step_is_noticed_and_followed(void)
{
    struct cb_drift drift = {0};
    int64_t ns = 0;
    for (; ns < CB_SECOND; ns += 100 * CB_MS)
        CHECK(!observe(&drift, ns, 0).surprising);
    CHECK(observe(&drift, ns, CB_MS).surprising);
    CHECK(llabs(drift.map.offset_ns - CB_MS) < 1000);
}

static void maps_chain_and_invert(void)
{
    for (int trial = 0; trial < 1000; trial++) {
        struct cb_clock_map maps[2];
        for (int i = 0; i < 2; i++)
            maps[i] = (struct cb_clock_map){random_below(1000000 * CB_SECOND),
                                            random_below(1000000 * CB_SECOND), (random_unit() - 0.5) * 1e-3};
        struct cb_clock_map both = cb_clock_map_chain(&maps[0], &maps[1]);
        int64_t ns = maps[0].anchor_ns + random_below(100 * CB_SECOND),
                mapped = cb_clock_map_apply(&both, ns);
        CHECK(llabs(mapped - cb_clock_map_apply(&maps[1], cb_clock_map_apply(&maps[0], ns))) <= 3);
        CHECK(llabs(cb_clock_map_invert(&both, mapped) - ns) <= 2);
    }
}

int main(void)
{
    RUN(follows_any_real_rate);
    RUN(a_short_noisy_burst_gives_no_wild_rate);
    RUN(a_disturbed_exchange_counts_for_little);
    RUN(a_step_is_noticed_and_followed);
    RUN(maps_chain_and_invert);
    return failures > 0;
}

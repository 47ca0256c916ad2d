#include "common/clock/drift.h"
#include "tests/unit/check.h"

#include <stdlib.h>

#define TCP_DELAY_NS (14 * CB_US)

/* Six standard deviations of the noise in one offset. With five, about one seed in some hundreds would
 * fail. */
#define MAX_ERROR_NS 1200

/* A clock 1000 s ahead that gains `rate`. */
static int64_t true_offset(int64_t ns, double rate)
{
    return 1000 * CB_SECOND + llround(rate * (double)ns);
}

static struct cb_drift_residual observe(struct cb_drift *drift, int64_t ns, int64_t offset_ns)
{
    return cb_drift_update(drift, ns, offset_ns + llround(200 * random_normal()), TCP_DELAY_NS);
}

static void follows_any_real_rate(void)
{
    for (int repeat = 0; repeat < 200; repeat++) {
        double rate = (2 * random_unit() - 1) * 200e-6;
        struct cb_drift drift = {0};
        for (int64_t ns = 0, period = 8 * CB_MS; ns < 20 * CB_SECOND;
             period = cb_min(2 * period, 256 * CB_MS)) {
            observe(&drift, ns, true_offset(ns, rate));
            ns += period;
            if (ns > CB_SECOND)
                CHECK(llabs(cb_clock_map_apply(&drift.map, ns) - ns - true_offset(ns, rate)) < MAX_ERROR_NS);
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
        CHECK(!observe(&drift, ns, 0).restarted);
    CHECK(observe(&drift, ns, CB_MS).restarted);
    CHECK(llabs(drift.map.offset_ns - CB_MS) < 1000);
}

static void maps_chain_and_invert(void)
{
    for (int repeat = 0; repeat < 1000; repeat++) {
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

/* As after months of uptime, with the other clock ahead or behind. */
static void the_fit_does_not_depend_on_where_clocks_began(void)
{
    for (int repeat = 0; repeat < 200; repeat++) {
        const int64_t year_ns = 31536000 * CB_SECOND;
        int64_t later_ns = random_below(year_ns), ahead_ns = random_below(2 * year_ns) - year_ns;
        double rate = (2 * random_unit() - 1) * 200e-6;
        struct cb_drift plain = {0}, moved = {0};
        for (int64_t ns = 0; ns < 5 * CB_SECOND; ns += 1 + random_below(300 * CB_MS)) {
            int64_t offset_ns = true_offset(ns, rate) + llround(200 * random_normal()),
                    delay_ns = TCP_DELAY_NS + random_below(2 * CB_US);
            cb_drift_update(&plain, ns, offset_ns, delay_ns);
            cb_drift_update(&moved, ns + later_ns, offset_ns + ahead_ns, delay_ns);
            CHECK(moved.map.offset_ns == plain.map.offset_ns + ahead_ns && moved.map.rate == plain.map.rate);
        }
    }
}

static void steps_of_any_size_and_time_are_left_behind(void)
{
    for (int repeat = 0; repeat < 200; repeat++) {
        double rate = (2 * random_unit() - 1) * 200e-6;
        int64_t step_ns = (repeat % 2 ? 1 : -1) * (int64_t)pow(10, 5 + 4 * random_unit()),
                step_at_ns = CB_SECOND + random_below(3 * CB_SECOND);
        struct cb_drift drift = {0};
        for (int64_t ns = 0; ns < 8 * CB_SECOND; ns += 100 * CB_MS) {
            int64_t truth_ns = true_offset(ns, rate) + (ns >= step_at_ns) * step_ns;
            if (ns > step_at_ns + CB_SECOND)
                CHECK(llabs(cb_clock_map_apply(&drift.map, ns) - ns - truth_ns) < MAX_ERROR_NS);
            bool restarted = observe(&drift, ns, truth_ns).restarted;
            CHECK(restarted || ns < step_at_ns || ns >= step_at_ns + 100 * CB_MS);
            CHECK(drift.offset_variance > 0 && drift.rate_variance > 0);
        }
    }
}

int main(void)
{
    RUN(follows_any_real_rate);
    RUN(a_short_noisy_burst_gives_no_wild_rate);
    RUN(a_disturbed_exchange_counts_for_little);
    RUN(a_step_is_noticed_and_followed);
    RUN(maps_chain_and_invert);
    RUN(the_fit_does_not_depend_on_where_clocks_began);
    RUN(steps_of_any_size_and_time_are_left_behind);
    return failures > 0;
}

#include "common/measure/interruptions.h"
#include "tests/unit/check.h"

/* One rank lost time, and the fastest iteration took 400 us. */
static enum cb_iteration_status status(int64_t took_us, int64_t lost_us)
{
    return cb_interruption_status(
        (struct cb_iteration_evidence){took_us * CB_US, lost_us * CB_US, lost_us * CB_US}, 400 * CB_US);
}

static void an_iteration_is_never_excluded_for_being_slow(void)
{
    CHECK(status(1000000, 0) == CB_CLEAN);
}

static void lost_time_that_explains_the_whole_excess_excludes_it(void)
{
    CHECK(status(4420, 4000) == CB_EXCLUDED);
    CHECK(status(410, 4000) == CB_EXCLUDED);
}

static void a_daemon_that_runs_during_a_stall_does_not_hide_it(void)
{
    CHECK(status(1500, 250) == CB_CLEAN);
    CHECK(status(1750, 250) == CB_CLEAN);
    CHECK(status(200000, 50) == CB_CLEAN);
}

static void a_time_slice_that_falls_into_a_stall_is_subtracted(void)
{
    CHECK(status(5500, 4000) == CB_CORRECTED);
}

static void small_losses_of_many_ranks_do_not_add_up_to_a_stall(void)
{
    struct cb_iteration_evidence evidence = {10 * CB_MS, .max_lost_ns = CB_MS, .total_lost_ns = 500 * CB_MS};
    CHECK(cb_interruption_status(evidence, 400 * CB_US) == CB_CLEAN);
}

int main(void)
{
    RUN(an_iteration_is_never_excluded_for_being_slow);
    RUN(lost_time_that_explains_the_whole_excess_excludes_it);
    RUN(a_daemon_that_runs_during_a_stall_does_not_hide_it);
    RUN(a_time_slice_that_falls_into_a_stall_is_subtracted);
    RUN(small_losses_of_many_ranks_do_not_add_up_to_a_stall);
    return failures > 0;
}

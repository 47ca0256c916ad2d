#include "common/measure/interruptions.h"
#include "tests/unit/check.h"

static bool interrupted(int64_t slowest_ns, int64_t lost_ns)
{
    return cb_round_was_interrupted((struct cb_round_evidence){slowest_ns, lost_ns, lost_ns}, CB_US);
}

static void slowness_is_no_evidence(void)
{
    CHECK(!interrupted(CB_SECOND, 0));
}

static void lost_time_that_explains_the_round_is(void)
{
    CHECK(interrupted(4 * CB_MS + CB_US, 4 * CB_MS));
    CHECK(interrupted(2 * CB_US, 4 * CB_MS));
}

static void a_daemon_that_runs_during_a_stall_does_not_hide_it(void)
{
    CHECK(!interrupted(200 * CB_MS, 50 * CB_US));
    CHECK(!interrupted(200 * CB_MS, 100 * CB_MS));
}

int main(void)
{
    RUN(slowness_is_no_evidence);
    RUN(lost_time_that_explains_the_round_is);
    RUN(a_daemon_that_runs_during_a_stall_does_not_hide_it);
    return failures > 0;
}

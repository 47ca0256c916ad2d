#include "common/measure/interruptions.h"

#include "common/base/numbers.h"

enum cb_iteration_status cb_interruption_status(struct cb_iteration_evidence evidence, int64_t fastest_ns)
{
    int64_t lost_ns = evidence.max_lost_ns, excess_ns = evidence.slowest_ns - fastest_ns;
    /* A loss this small distorts the iteration little, and may not have delayed it at all. */
    if (lost_ns <= 0 || 10 * lost_ns < evidence.slowest_ns)
        return CB_CLEAN;

    /* Two ranks that are preempted one after the other both delay the call, so we allow for up to twice the
     * largest loss. We do not allow for the whole sum: a thousand ranks mostly lose their time at once, and
     * their sum would explain away any stall. The extra tenth is for the context switches and the cold
     * caches. */
    int64_t explainable_ns = cb_min(evidence.total_lost_ns, 2 * lost_ns);
    if (excess_ns <= explainable_ns + explainable_ns / 10)
        return CB_EXCLUDED;
    return 2 * lost_ns >= excess_ns ? CB_CORRECTED : CB_CLEAN;
}

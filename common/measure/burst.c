#include "common/measure/burst.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

int cb_burst_count(const struct cb_burst *burst, enum cb_iteration_status status)
{
    int count = 0;
    for (int i = 0; i < burst->count; i++)
        count += burst->status[i] == status;
    return count;
}

int cb_burst_agree(struct cb_burst *burst, const struct cb_channel *channel, int64_t *defects)
{
    /* One reduction finds the maxima of `defects` and of the first three arrays, and the sums of the
     * fourth. */
    int count = burst->count;
    int64_t *values = cb_alloc(1 + 4 * (int64_t)count, sizeof *values);
    int64_t *is_late = values + 1, *slowest_ns = is_late + count;
    int64_t *max_lost_ns = slowest_ns + count, *total_lost_ns = max_lost_ns + count;
    values[0] = *defects;
    for (int i = 0; i < count; i++) {
        is_late[i] = burst->status[i] == CB_LATE;
        slowest_ns[i] = burst->exit_ns[i] - burst->entry_ns[i];
        max_lost_ns[i] = total_lost_ns[i] = burst->lost_ns[i];
    }
    cb_channel_reduce(channel, values, 1 + 3 * count, count);
    *defects = values[0];

    /* Only rank 0 has the reduced values. The broadcasts overwrite what the other ranks compute here. */
    for (int i = 0; i < count; i++)
        if (!is_late[i])
            burst->fastest_ns = cb_min(burst->fastest_ns, slowest_ns[i]);
    for (int i = 0; i < count; i++) {
        struct cb_iteration_evidence evidence = {slowest_ns[i], max_lost_ns[i], total_lost_ns[i]};
        burst->status[i] =
            (uint8_t)(is_late[i] ? CB_LATE : cb_interruption_status(evidence, burst->fastest_ns));
        burst->cap_ns[i] = slowest_ns[i] - max_lost_ns[i];
    }
    free(values);
    cb_channel_broadcast(channel, burst->status, (size_t)count);
    if (cb_burst_count(burst, CB_CORRECTED) > 0)
        cb_channel_broadcast(channel, burst->cap_ns, (size_t)count * sizeof *burst->cap_ns);
    return cb_burst_count(burst, CB_LATE);
}

#include "common/measure/burst.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

int cb_burst_agree(struct cb_burst *burst, const struct cb_channel *channel, int64_t *defects)
{
    /* One reduction: the maxima of `defects` and of the first three arrays, and the sums of the fourth. */
    int count = burst->count;
    int64_t *values = cb_alloc(1 + 4 * (int64_t)count, sizeof *values);
    int64_t *is_late = values + 1, *slowest = is_late + count, *max_lost = slowest + count,
            *lost = max_lost + count;
    values[0] = *defects;
    for (int i = 0; i < count; i++) {
        is_late[i] = burst->status[i] == CB_LATE;
        slowest[i] = burst->exit_ns[i] - burst->entry_ns[i];
        max_lost[i] = lost[i] = burst->lost_ns[i];
    }
    cb_channel_reduce(channel, values, 1 + 3 * count, count);
    *defects = values[0];

    for (int i = 0; i < count; i++)
        if (!is_late[i])
            burst->fastest_ns = cb_min(burst->fastest_ns, slowest[i]);
    for (int i = 0; i < count; i++) {
        struct cb_iteration_evidence evidence = {slowest[i], max_lost[i], lost[i]};
        burst->status[i] =
            (uint8_t)(is_late[i] ? CB_LATE : cb_interruption_status(evidence, burst->fastest_ns));
        burst->cap_ns[i] = slowest[i] - max_lost[i];
    }
    free(values);
    cb_channel_broadcast(channel, burst->status, (size_t)count);

    int late = 0, corrected = 0;
    for (int i = 0; i < count; i++) {
        late += burst->status[i] == CB_LATE;
        corrected += burst->status[i] == CB_CORRECTED;
    }
    if (corrected > 0)
        cb_channel_broadcast(channel, burst->cap_ns, (size_t)count * sizeof *burst->cap_ns);
    return late;
}

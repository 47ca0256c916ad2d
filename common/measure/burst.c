#include "common/measure/burst.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/measure/interruptions.h"

#include <string.h>

/* Some rank lost time near these rounds. Clears those that it does not account for. */
static void weigh_evidence(struct cb_burst *burst, const struct cb_channel *channel, int64_t usual_ns)
{
    int count = burst->count;
    int64_t *slowest = cb_alloc(3 * (int64_t)count, sizeof *slowest), *most = slowest + count,
            *sum = most + count;
    for (int i = 0; i < count; i++) {
        slowest[i] = burst->exit_ns[i] - burst->entry_ns[i];
        most[i] = sum[i] = burst->lost_ns[i];
    }
    cb_channel_reduce(channel, slowest, 2 * count, count);
    for (int i = 0; i < count; i++)
        usual_ns = cb_min(usual_ns, slowest[i]);
    for (int i = 0; i < count; i++)
        if (burst->fate[i] == CB_INTERRUPTED &&
            !cb_round_was_interrupted((struct cb_round_evidence){slowest[i], most[i], sum[i]}, usual_ns))
            burst->fate[i] = CB_CLEAN;
    free(slowest);
    cb_channel_broadcast(channel, burst->fate, (size_t)count);
}

int cb_burst_agree(struct cb_burst *burst, const struct cb_channel *channel, int64_t usual_ns,
                   int64_t *defects)
{
    int64_t *found = cb_alloc(burst->count + 1, sizeof *found);
    found[0] = *defects;
    for (int i = 0; i < burst->count; i++)
        found[1 + i] = cb_max(burst->fate[i], burst->lost_ns[i] > 0 ? CB_INTERRUPTED : CB_CLEAN);
    cb_channel_reduce(channel, found, burst->count + 1, 0);
    *defects = found[0];
    for (int i = 0; i < burst->count; i++)
        burst->fate[i] = (uint8_t)found[1 + i];
    free(found);
    cb_channel_broadcast(channel, burst->fate, (size_t)burst->count);

    if (memchr(burst->fate, CB_INTERRUPTED, (size_t)burst->count))
        weigh_evidence(burst, channel, usual_ns);
    int late = 0;
    for (int i = 0; i < burst->count; i++)
        late += burst->fate[i] == CB_LATE;
    return late;
}

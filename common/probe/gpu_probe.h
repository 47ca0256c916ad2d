/* Watches the copies that the library makes of data in GPU memory. */
#ifndef CB_PROBE_GPU_PROBE_H
#define CB_PROBE_GPU_PROBE_H

#include "common/fabric/evidence.h"
#include "common/measure/loop.h"

/* Whether the hooks see this library's copies at all. To find out, the rank sends itself a message from
 * device memory to host memory, which the library cannot do without a copy. No other rank takes part. */
bool cb_gpu_copies_are_visible(const struct cb_job *job);

/* Called by the team's members. Counts the copies in one iteration of the table's own operation, at a large
 * size. Every member gets the sum over all members. */
struct cb_gpu_evidence cb_gpu_observe(const struct cb_table *table, struct cb_team *team);

/* Called by the channel's members. Replaces each member's evidence with the sum over all members. */
void cb_gpu_evidence_sum(struct cb_gpu_evidence *gpu, const struct cb_channel *channel);

#endif

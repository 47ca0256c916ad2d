/* Watches the copies that the library makes of data in GPU memory. */
#ifndef CB_PROBE_GPU_PROBE_H
#define CB_PROBE_GPU_PROBE_H

#include "common/fabric/evidence.h"
#include "common/measure/loop.h"

/* Whether the library's copies can be seen at all: it is given one that it cannot avoid. Sends to no other
 * rank. */
bool cb_gpu_copies_show(const struct cb_job *job);

/* Called by the team's members. Watches one iteration of the table's own operation at a large size, and gives
 * all the sum over the ranks. */
struct cb_gpu_evidence cb_gpu_observe(const struct cb_table *table, struct cb_team *team);

/* Adds up the members' evidence, for all. */
void cb_gpu_pool(struct cb_gpu_evidence *gpu, const struct cb_channel *channel);

#endif

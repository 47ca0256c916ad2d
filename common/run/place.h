/* Decides whether the buffers are in host memory or on a GPU, from the user's options and from the GPUs that
 * the ranks find. */
#ifndef CB_RUN_PLACE_H
#define CB_RUN_PLACE_H

#include "common/measure/team.h"

/* Before MPI starts: opens a GPU if the settings may need one. */
void cb_place_prepare(const struct cb_program *program, const struct cb_settings *settings);

/* Called by all ranks: completes settings->gpu, and changes the defaults that depend on it. */
bool cb_place_buffers(const struct cb_program *program, struct cb_settings *settings,
                      const struct cb_job *job, struct cb_error *error);

#endif

/* Starting and ending MPI. */
#ifndef CB_RUN_JOIN_H
#define CB_RUN_JOIN_H

#include "common/measure/team.h"

/* Starts MPI, sets up the job's communicators, and gives every rank the settings, or the error, of rank 0.
 * Returns whether this rank is the one that prints errors and help. */
bool cb_join(const struct cb_program *program, struct cb_settings *settings, struct cb_job *job,
             struct cb_error *error);

/* Called by all ranks. Ends MPI. */
void cb_leave(struct cb_job *job);

#endif

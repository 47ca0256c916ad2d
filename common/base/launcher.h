/* What the launcher says about this process in its environment, which is known before MPI starts, and what cb
 * asks of it. */
#ifndef CB_BASE_LAUNCHER_H
#define CB_BASE_LAUNCHER_H

#include "common/base/error.h"

/* Whether a known launcher started this process, and not a user at a shell's prompt. */
bool cb_launcher_is_present(void);

/* The rank that the launcher gave this process, or -1 if no known launcher started it. */
int cb_launcher_rank(void);

/* The same among the ranks of its node. */
int cb_launcher_local_rank(void);

/* The nodes that the scheduler gave the job, or 0 if unknown. */
int cb_launcher_nodes(void);

/* Fails if the launcher started several tasks and MPI made a job of one out of each. */
bool cb_launcher_check(int world_size, struct cb_error *error);

/* For a rank that is giving up: srun waits for ever for a task that is stopped, so this has Slurm continue
 * the step's tasks, whose own time-outs then end them. It may be called in a signal handler. */
void cb_launcher_wake_tasks(void);

#endif

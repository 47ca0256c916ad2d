/* What the launcher (mpirun, srun and the like) says about this process through environment variables. Unlike
 * what MPI says, it is known before MPI starts. */
#ifndef CB_BASE_LAUNCHER_H
#define CB_BASE_LAUNCHER_H

#include "common/base/error.h"

/* Whether a known launcher started this process, and not a user at a shell's prompt. */
bool cb_launcher_is_present(void);

/* The rank that the launcher gave this process, or -1 if no known launcher started it. */
int cb_launcher_rank(void);

/* This process's rank among those of its node, or -1 if unknown. */
int cb_launcher_local_rank(void);

/* Whether srun started this process, with no other launcher in between. */
bool cb_launcher_is_srun(void);

/* The number of nodes that the scheduler gave the job, or 0 if unknown. */
int cb_launcher_nodes(void);

/* Fails if the launcher started several tasks, but each became an MPI job of one rank. That happens when the
 * launcher does not match the MPI library. */
bool cb_launcher_check(int world_size, struct cb_error *error);

/* Asks Slurm to send SIGCONT to all tasks of the step. A rank that has timed out calls this, because srun
 * waits for ever for a task that is stopped. Once continued, that task times out too. It may be called in a
 * signal handler. */
void cb_launcher_wake_tasks(void);

#endif

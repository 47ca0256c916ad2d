/* What Slurm says about the node that this process runs on.
 *
 * Slurm describes the node in the environment of each task that it starts. If a task is mpirun or one of its
 * daemons, the ranks' copy of those variables can be wrong: MPICH's mpiexec on node1 passes its own
 * SLURMD_NODENAME=node1 to the ranks of every node. */
#ifndef CB_RANKS_SLURM_TASK_H
#define CB_RANKS_SLURM_TASK_H

#include <stdbool.h>
#include <stddef.h>

/* Copies a variable such as SLURMD_NODENAME as Slurm set it on this node. Returns false, with an empty
 * value, if it is unset or does not fit, or if Slurm started neither this process nor an ancestor of it. */
bool cb_slurm_task_variable(const char *name, char *value, size_t capacity);

#endif

/* Probes the paths that a plan's messages take, through MPI and through the raw layers of --layer. All ranks
 * call these functions, unless a comment says otherwise. */
#ifndef CB_RUN_PATHS_H
#define CB_RUN_PATHS_H

#include "common/plan/plan.h"
#include "common/report/launch.h"

/* MPI is probed even if it will not be measured, since a raw layer follows it in its choice of device. */
void cb_paths_probe_mpi(struct cb_launch *launch, const struct cb_plan *plan, const struct cb_job *job);

/* Opens and probes the raw layers, and gives all layers to the plan's tables. */
bool cb_paths_open_layers(struct cb_launch *launch, struct cb_plan *plan, const struct cb_job *job,
                          struct cb_error *error);

/* On rank 0: fails unless the paths of every layer that is measured meet --expect. */
void cb_paths_check(struct cb_launch *launch, struct cb_error *error);

/* Closes the raw layers, and frees the surveys. */
void cb_paths_close(struct cb_launch *launch, const struct cb_job *job);

#endif

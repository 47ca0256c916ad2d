/* Before anything is timed, finds out what the plan's messages will really use: the transport, Open MPI's
 * collective component, and the path from a GPU. Compares that with --expect. */
#ifndef CB_RUN_INSPECT_H
#define CB_RUN_INSPECT_H

#include "common/plan/plan.h"
#include "common/report/report.h"

/* Called by all ranks. Fills in the tables' components and GPU evidence, and on rank 0 the launch's survey of
 * the transport and its CPU contention. Opens and probes the layers of --layer, which is all that can fail.
 */
bool cb_inspect(struct cb_launch *launch, struct cb_plan *plan, struct cb_team *team,
                const struct cb_job *job, struct cb_error *error);

/* On rank 0: describes the launch, opens the report, and fails if anything is not as expected. */
bool cb_inspect_report(struct cb_launch *launch, const struct cb_plan *plan, struct cb_report *report,
                       struct cb_error *error);

#endif

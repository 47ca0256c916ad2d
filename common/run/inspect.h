/* Before anything is timed: what the plan's messages will really cross, and whether that is as expected. */
#ifndef CB_RUN_INSPECT_H
#define CB_RUN_INSPECT_H

#include "common/report/launch.h"
#include "common/run/plan.h"

/* Called by all ranks. Fills in the launch's survey, on rank 0, and the tables' components. */
void cb_inspect(struct cb_launch *launch, struct cb_plan *plan, struct cb_team *team,
                const struct cb_job *job);

/* On rank 0. */
bool cb_inspect_verdict(const struct cb_launch *launch, const struct cb_plan *plan, struct cb_error *error);

#endif

/* Before anything is timed: what the plan's messages will really cross, and whether that is as expected. */
#ifndef CB_RUN_INSPECT_H
#define CB_RUN_INSPECT_H

#include "common/plan/plan.h"
#include "common/report/report.h"

/* Called by all ranks. Fills in the launch's survey, on rank 0, and the tables' components. */
void cb_inspect(struct cb_launch *launch, struct cb_plan *plan, struct cb_team *team,
                const struct cb_job *job);

/* On rank 0: describes the launch, opens the report, and fails if anything is not as expected. */
bool cb_inspect_report(struct cb_launch *launch, const struct cb_plan *plan, struct cb_report *report,
                       struct cb_error *error);

#endif

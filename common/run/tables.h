/* Measures a plan's tables and reports them. */
#ifndef CB_RUN_TABLES_H
#define CB_RUN_TABLES_H

#include "common/report/report.h"
#include "common/run/plan.h"

/* Both are called by all ranks, with a team that starts zeroed and that the caller disbands. */

/* Finds out by trial whether the clock start works, so that the header can say. If not, changes the plan. */
bool cb_tables_try_start(struct cb_plan *plan, struct cb_team *team, const struct cb_job *job,
                         struct cb_error *error);

/* Only rank 0's report is used. */
bool cb_tables_measure(const struct cb_plan *plan, struct cb_team *team, const struct cb_job *job,
                       struct cb_report *report, struct cb_error *error);

#endif

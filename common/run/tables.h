/* Measures a plan's tables and reports them. */
#ifndef CB_RUN_TABLES_H
#define CB_RUN_TABLES_H

#include "common/report/report.h"
#include "common/run/plan.h"

/* These are called by all ranks, with a team and a report that start zeroed. Only rank 0's report is used. */

/* All that comes before the first row: inspects the transport, tries the start and opens the report. */
bool cb_tables_prepare(struct cb_launch *launch, struct cb_plan *plan, struct cb_team *team,
                       const struct cb_job *job, struct cb_report *report, struct cb_error *error);

bool cb_tables_measure(const struct cb_plan *plan, struct cb_team *team, const struct cb_job *job,
                       struct cb_report *report, struct cb_error *error);

/* Undoes cb_tables_prepare, whether that failed or not, and records the outcome. */
void cb_tables_finish(struct cb_launch *launch, struct cb_team *team, struct cb_report *report,
                      struct cb_error *error);

struct cb_progress {
    int done, total;
    int64_t began_ns;
};

/* On rank 0: counts a row, and with --progress says so. */
void cb_progress_step(struct cb_progress *progress, const struct cb_job *job);

#endif

/* cb_run's table, and the job file that --pilot prints in its place. Used on rank 0 only. */
#ifndef CB_RUN_VIEW_H
#define CB_RUN_VIEW_H

#include "common/report/view.h"

/* The sheet has one point for each job. */
extern const struct cb_view cb_jobs_view;

#endif

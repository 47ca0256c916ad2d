/* cb_run's table, and the job file that a pilot prints in its place. Used on rank 0 only. */
#ifndef CB_RUN_VIEW_H
#define CB_RUN_VIEW_H

#include "common/report/view.h"

/* Prints the header and chooses the sheet's columns. Its rows are the jobs', one a point. */
void cb_jobs_begin(struct cb_sheet *sheet);

void cb_jobs_print(const struct cb_sheet *sheet, int index);

/* Prints the doubts about the first `count` rows. */
void cb_jobs_end(const struct cb_sheet *sheet, int count);

/* The rounds that would give the row's figure this precision, by what the row shows; NaN if it cannot tell.
 */
double cb_rounds_needed(const struct cb_row *row, double precision_pct);

#endif

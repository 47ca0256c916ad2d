/* Turns the operations on the command line, or the jobs in a file, into the list of rows that cb_run
 * measures. */
#ifndef CB_RUN_SCHEDULE_H
#define CB_RUN_SCHEDULE_H

#include "common/run/driver.h"

/* Starts zeroed. The caller frees the entries. */
struct cb_schedule {
    int count;
    struct cb_entry *entries; /* in the order in which they are printed */
};

/* Called by all ranks; they get the same schedule or the same error. The plan gets a table for each operation
 * and type. */
bool cb_schedule_make(struct cb_schedule *schedule, struct cb_plan *plan, const struct cb_job *job,
                      struct cb_error *error);

#endif

/* From what the user listed to the rows that cb_run measures. */
#ifndef CB_RUN_SCHEDULE_H
#define CB_RUN_SCHEDULE_H

#include "common/run/plan.h"

/* Starts zeroed. */
struct cb_schedule {
    struct cb_plan plan; /* a table for each operation and type */
    int count;
    struct cb_entry {
        int table;
        struct cb_point point;
    } * entries; /* in the order in which they are printed */
};

/* Called by all ranks; they get the same schedule or the same error. */
bool cb_schedule_make(struct cb_schedule *schedule, const struct cb_job *job, struct cb_error *error);
void cb_schedule_free(struct cb_schedule *schedule);

#endif

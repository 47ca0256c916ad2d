/* The tables of a launch. All that can be refused is refused here, before anything is printed. */
#ifndef CB_PLAN_PLAN_H
#define CB_PLAN_PLAN_H

#include "common/measure/buffers.h"
#include "common/measure/team.h"

/* Starts zeroed. */
struct cb_plan {
    struct cb_table *tables;
    int table_count;
    struct cb_reach pairs, groups; /* of the paired tables, and of the others */
};

/* Called by all ranks; they get the same plan or the same error. */
bool cb_plan_make(struct cb_plan *plan, const struct cb_program *program, const struct cb_job *job,
                  struct cb_error *error);

/* The same in steps, where each benchmark has settings of its own: add each one's tables, then check the
 * whole. */
bool cb_plan_add(struct cb_plan *plan, const struct cb_job *job, const struct cb_benchmark *benchmark,
                 struct cb_error *error);
bool cb_plan_check(struct cb_plan *plan, const struct cb_job *job, struct cb_error *error);

void cb_plan_free(struct cb_plan *plan);

#endif

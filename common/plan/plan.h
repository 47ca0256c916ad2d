/* A plan is the list of tables that a launch will measure. Whatever can be refused is refused while planning,
 * so that a run does not fail after it has begun to print. */
#ifndef CB_PLAN_PLAN_H
#define CB_PLAN_PLAN_H

#include "common/measure/buffers.h"
#include "common/measure/team.h"

/* Starts zeroed. */
struct cb_plan {
    struct cb_table *tables;
    int table_count;
    struct cb_locality pairs, groups; /* how the pairs, and the groups of other tables, lie on the nodes */
};

/* Called by all ranks; they get the same plan or the same error. */
bool cb_plan_make(struct cb_plan *plan, const struct cb_program *program, const struct cb_job *job,
                  struct cb_error *error);

/* The two halves of cb_plan_make(), for a tool whose benchmarks each have settings of their own. Add each
 * benchmark's tables, and then check that the whole plan can be placed and fits into memory. */
bool cb_plan_add(struct cb_plan *plan, const struct cb_job *job, const struct cb_benchmark *benchmark,
                 struct cb_error *error);
bool cb_plan_check(struct cb_plan *plan, const struct cb_job *job, struct cb_error *error);

void cb_plan_free(struct cb_plan *plan);

#endif

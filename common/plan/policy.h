/* Turns the user's choice of iterations (--policy, -i, -x, and IMB's -iter, -iter_policy and -time) into the
 * stopping rule and the warm-up of one row. Makes no MPI call. */
#ifndef CB_PLAN_POLICY_H
#define CB_PLAN_POLICY_H

#include "common/measure/controller.h"
#include "common/measure/table.h"

/* Under IMB's dynamic rule, a size gets no more iterations than a smaller size of its table had.
 * `smaller_size_iterations` is that limit, or INT64_MAX. */
struct cb_run_length cb_policy_run_length(const struct cb_table *table,
                                          const struct cb_policy_settings *policy, struct cb_point point,
                                          int64_t smaller_size_iterations);

/* The run length of the pass that -c validates, given that of the timed pass. */
struct cb_run_length cb_policy_validation_run(struct cb_run_length timed);

/* In IMB's aggregate mode: how many one-sided accesses make one iteration. */
int64_t cb_policy_aggregate(const struct cb_table *table, const struct cb_policy_settings *policy,
                            int64_t bytes);

#endif

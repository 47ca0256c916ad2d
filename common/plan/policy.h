/* The iteration policies, each reduced to a quota for one row. Makes no MPI call. */
#ifndef CB_PLAN_POLICY_H
#define CB_PLAN_POLICY_H

#include "common/measure/controller.h"
#include "common/measure/table.h"

/* `smaller_rounds` is the fewest iterations that a smaller size of the table has had, or INT64_MAX. */
struct cb_run_length cb_policy_run_length(const struct cb_table *table, const struct cb_settings *settings,
                                          struct cb_point point, int64_t smaller_iterations);

/* The accesses that an iteration of an aggregate mode makes. */
int64_t cb_policy_aggregate(const struct cb_table *table, const struct cb_settings *settings, int64_t bytes);

/* The quota of the untimed iterations that -c validates, given the quota of the timed ones. */
struct cb_run_length cb_policy_validation_length(struct cb_run_length timed);

#endif

/* The iteration policies, each reduced to a quota for one row. Makes no MPI call. */
#ifndef CB_PLAN_POLICY_H
#define CB_PLAN_POLICY_H

#include "common/measure/controller.h"
#include "common/measure/table.h"

/* `smaller_rounds` is the fewest rounds that a smaller size of the table has had, or INT64_MAX. */
struct cb_quota cb_policy_quota(const struct cb_table *table, const struct cb_settings *settings,
                                struct cb_point point, int64_t smaller_rounds);

/* The accesses that a round of an aggregate mode makes. */
int64_t cb_policy_aggregate(const struct cb_table *table, const struct cb_settings *settings, int64_t bytes);

/* The quota of the untimed iterations that -c validates, given the quota of the timed ones. */
struct cb_quota cb_policy_validation_quota(struct cb_quota timed);

#endif

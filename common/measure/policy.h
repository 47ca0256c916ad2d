/* The iteration policies, each reduced to a quota for one row. Makes no MPI call. */
#ifndef CB_MEASURE_POLICY_H
#define CB_MEASURE_POLICY_H

#include "common/measure/table.h"

enum { CB_FEWEST_ROUNDS = 10 };

struct cb_quota {
    /* An exact quota is `rounds`, less if the warm-up shows that they would overrun the budget. Any other
     * ends at the first of rounds, budget and precision. A budget or precision of 0 is none. */
    bool exact;
    int64_t rounds, budget_ns;
    double precision;

    int64_t warmup, warmup_budget_ns;
    int settling; /* untimed rounds after a change of root, and the fewest in a warm-up */
};

/* `smaller_rounds` is the fewest rounds that a smaller size of the table has had, or INT64_MAX. */
struct cb_quota cb_policy_quota(const struct cb_table *table, const struct cb_settings *settings,
                                struct cb_point point, int64_t smaller_rounds);

#endif

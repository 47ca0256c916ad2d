/* Steps 2 and 3 of the procedure in verdict.h: retests suspects beside controls until each is decided. */
#ifndef CB_CHECK_VERDICT_CONFIRM_H
#define CB_CHECK_VERDICT_CONFIRM_H

#include "suite/check/verdict/retests.h"

enum cb_part_status { CB_UNDECIDED, CB_PART_PASSED, CB_PART_FAILED };

struct cb_suspect {
    /* The caller names the part and the measure: scope, measure, and node, level and index, or pair.
     * cb_confirm() fills in the rest. */
    struct cb_finding finding;
    int height;       /* of the fabric or a rail: which of its links */
    int control_rail; /* of a rail: the one that it is compared with; otherwise -1 */
    double limit;     /* the speed that it must reach whatever its control does, or 0 */
    double baseline;  /* its speed in an earlier check, or 0 */
    double shortfall; /* its speed in the screen over what was required; the smallest is retested first */
    enum cb_part_status decision;
};

/* Decides as many of the suspects as it can, and reorders them. They must all have the same measure. Stops
 * early once `enough` of them have failed. */
void cb_confirm(struct cb_judging *judging, const struct cb_pool *pool, struct cb_suspect *suspects,
                int count, int enough);

/* Reports a suspect that has failed, or that is still undecided. */
void cb_report_suspect(const struct cb_judging *judging, const struct cb_suspect *suspect);

/* Whether tests scatter so widely that a part at half speed could look healthy in one of them. */
bool cb_is_too_noisy(const struct cb_judging *judging);

/* The standard deviation of the logarithms of some speeds of a measure. Overwrites them. */
double cb_standard_deviation(enum cb_measure measure, double *logarithms, int count);

/* The speed that the user's limit asks of a link with this rate, or 0. */
double cb_limit_of(const struct cb_rules *rules, enum cb_measure measure, double gbit_per_s);

#endif

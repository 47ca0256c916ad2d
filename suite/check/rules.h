/* What a verdict is given beside the sweep: the standards to meet, and the means to retest. */
#ifndef CB_CHECK_RULES_H
#define CB_CHECK_RULES_H

#include "suite/check/matrix.h"

/* The nodes' best speeds in an earlier check. 0 is unknown. */
struct cb_earlier {
    float usual[CB_MEASURES];    /* the median node's */
    float (*nodes)[CB_MEASURES]; /* by node of this check */
};

struct cb_rules {
    double keep[CB_MEASURES];  /* the share of its peers' speed that a part must have */
    double limit[CB_MEASURES]; /* the least speed; 0 is none */
    double least_share;        /* of a link's rate; 0 is none */
    const struct cb_earlier *baseline;
};

/* Tests disjoint pairs at once. False ends the retests. */
typedef bool cb_retester(void *context, const struct cb_pair *pairs, int count, struct cb_outcome *outcomes);

#endif

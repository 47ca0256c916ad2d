/* What the verdict is given, and what it returns. verdict.h has the overview. */
#ifndef CB_CHECK_VERDICT_TYPES_H
#define CB_CHECK_VERDICT_TYPES_H

#include "suite/check/findings.h"
#include "suite/check/switches.h"

/* The nodes' best speeds in an earlier check. 0 is unknown. */
struct cb_earlier {
    float usual[CB_MEASURES];    /* the median node's */
    float (*nodes)[CB_MEASURES]; /* by node of this check */
};

/* What parts are held to. matrix.h explains speeds. */
struct cb_rules {
    double threshold[CB_MEASURES]; /* the share of its peers' speed that a part must have, such as 0.9 */
    double limit[CB_MEASURES];     /* the minimum speed; 0 is none */
    double min_share;              /* the minimum bandwidth as a share of the link's rate; 0 is none */
    const struct cb_earlier *baseline;
    const bool *reference; /* by node: it is known to be healthy. NULL if none is */
};

/* A test of two switches' uplinks: the nodes from[i] and to[i] make a pair, and all pairs stream at once. */
struct cb_group_test {
    int level, switches[2];
    int count;
    const int *from, *to;
};

/* The verdict's access to the fabric. Each test function runs one round, and returns false if the check must
 * end. */
struct cb_tester {
    bool (*test_pairs)(void *context, int rail, const struct cb_pair *pairs, int count,
                       struct cb_outcome *outcomes);
    /* An outcome's bandwidths are the totals of all its pairs: first from `from` to `to`, and then back. */
    bool (*test_groups)(void *context, int rail, const struct cb_group_test *tests, int count,
                        struct cb_outcome *outcomes);
    void (*found)(void *context,
                  const struct cb_finding *finding); /* called as soon as a finding is proved */
    const bool *lost; /* by node: it no longer answers. A round may change this */
    void *context;
};

/* What the verdict on one rail learnt, apart from its findings. A link's height is the number of switch
 * levels that it leaves: 0 within a leaf. */
struct cb_verdict {
    double usual[CB_MAX_LEVELS + 1]
                [CB_MEASURES]; /* by height: a healthy link's speed with few others at work, or 0 */
    struct cb_pair ordinary;   /* a healthy link of the lowest height */
    double ordinary_mb_per_s, gbit_per_s; /* the usual bandwidth of such a link, and its rate or 0 */
    double noise;                         /* how much a bandwidth scatters between tests, as a share */
    bool compared;                        /* there were enough nodes to compare them with each other */
    int uplinks, uplinks_judged;
    int64_t crowded;   /* links that were slow in the sweep, and were not retested because others like them
                          passed */
    int64_t unsettled; /* suspects that were not retested to the end, because enough parts had failed */
};

#endif

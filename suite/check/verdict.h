/* Weighs a sweep, retests what is suspect, and says what is at fault. Makes no MPI call. */
#ifndef CB_CHECK_VERDICT_H
#define CB_CHECK_VERDICT_H

#include "suite/check/findings.h"
#include "suite/check/switches.h"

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

/* Adds the retests to the matrix, and infers the switches if none are known. With a sparse matrix, sweep and
 * retests together take at most 8 log2(N) rounds, or 48. */
void cb_verdict_reach(struct cb_verdict *verdict, struct cb_matrix *matrix, struct cb_switches *switches,
                      const struct cb_rules *rules, cb_retester *retest, void *context);

/* A link of the node with the median bandwidth. */
struct cb_pair cb_ordinary_link(const struct cb_matrix *matrix);

#endif

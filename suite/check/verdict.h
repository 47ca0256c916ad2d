/* Weighs a sweep, retests what is suspect, and says what is at fault. Makes no MPI call. */
#ifndef CB_CHECK_VERDICT_H
#define CB_CHECK_VERDICT_H

#include "suite/check/findings.h"
#include "suite/check/rules.h"
#include "suite/check/switches.h"

/* Adds the retests to the matrix, and infers the switches if none are known. With a sparse matrix, sweep and
 * retests together take at most 8 log2(N) rounds, or 48. */
void cb_verdict_reach(struct cb_verdict *verdict, struct cb_matrix *matrix, struct cb_switches *switches,
                      const struct cb_rules *rules, cb_retester *retest, void *context);

/* A link of the node with the median bandwidth. */
struct cb_pair cb_ordinary_link(const struct cb_matrix *matrix);

#endif

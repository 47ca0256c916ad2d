/* Turns the matrix into findings, or into the retests that are needed first. Makes no MPI call.
 * docs/check.md states the rules. */
#ifndef CB_CHECK_VERDICT_H
#define CB_CHECK_VERDICT_H

#include "suite/check/judges.h"

/* Call again once the retests are in the matrix. They come to an end. */
void cb_verdict_reach(struct cb_verdict *verdict, const struct cb_matrix *matrix, struct cb_pair control,
                      struct cb_limits limits);

enum cb_status cb_verdict_status(const struct cb_verdict *verdict);

#endif

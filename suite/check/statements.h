/* Turns findings into the statements of a check, and marks the nodes to take out. */
#ifndef CB_CHECK_STATEMENTS_H
#define CB_CHECK_STATEMENTS_H

#include "suite/check/results.h"

/* Takes in a verdict on the current rail, or on the load. */
void cb_statements_add(struct cb_check_results *results, const struct cb_verdict *verdict);

/* Adds what the nodes' ranks have not met together, and puts the gravest findings first. */
void cb_statements_conclude(struct cb_check_results *results);

#endif

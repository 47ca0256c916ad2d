/* Takes findings as they are proved, and makes each last at once: a check can be ended at any moment. */
#ifndef CB_CHECK_STATEMENTS_H
#define CB_CHECK_STATEMENTS_H

#include "suite/check/state.h"

/* Puts the finding in words, and adds it to the result file, to --bad-nodes, and to what is printed if a
 * signal or a time-out ends the check. The context is the check. */
void cb_state_finding(void *context, const struct cb_finding *found);

/* The same, for a finding that the caller has put in words. */
void cb_state_in_words(struct cb_check *check, const struct cb_finding *finding, const char *text);

/* States the nodes that were unreachable from the start. */
void cb_state_absent_nodes(struct cb_check *check);

/* States the expectations, such as rails:2, that the ranks of a node have not met together. */
void cb_state_node_wide_expectations(struct cb_check *check);

/* States the nodes on which a port in use has an error counter that can grow no more. */
void cb_state_saturated_counters(struct cb_check *check);

/* If the finding is a failure, adds its nodes to --bad-nodes. */
void cb_list_bad_nodes_of(struct cb_check *check, const struct cb_finding *finding);

/* Writes --bad-nodes again. */
void cb_update_bad_nodes(struct cb_check *check);

/* Puts the gravest first. From now on, a signal does not print them. */
void cb_sort_statements(struct cb_check_results *results);

#endif

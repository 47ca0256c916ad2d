/* Runs rounds of tests on rank 0, and deals with nodes and links that stop answering in them. */
#ifndef CB_CHECK_ROUNDS_H
#define CB_CHECK_ROUNDS_H

#include "suite/check/state.h"

struct cb_pair_round {
    const int *ranks; /* by node: which of its ranks takes part */
    bool probes, measures, on_gpu, without_mpi;
    const char *stage; /* such as "round 3 of 63" */
    /* Optional. Called for each pair that has finished, with its index among the round's pairs. */
    void (*visit)(void *context, struct cb_pair pair, int index, const struct cb_end ends[2]);
    void *context;
};

/* Tests disjoint pairs at once. Pairs with a lost node or a hung link are left out. */
void cb_run_pairs(struct cb_check *check, const struct cb_pair_round *round, const struct cb_pair *pairs,
                  int count);

/* Runs any round, reports the nodes that fell silent, and finds out what made a rank give up. */
void cb_run_round(struct cb_check *check, struct cb_assignment *assignments, int count, const char *stage);

/* Whether both nodes answer and the link between them has not hung. */
bool cb_can_test(const struct cb_check *check, struct cb_pair pair);

/* Adds an assignment for each member of a group's order, and returns the new count. */
int cb_assign_group(const struct cb_check *check, const struct cb_check_order *order,
                    struct cb_assignment *assignments, int count);

#endif

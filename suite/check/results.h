/* All that a check has learnt. Held by rank 0. */
#ifndef CB_CHECK_RESULTS_H
#define CB_CHECK_RESULTS_H

#include "common/report/launch.h"
#include "suite/check/ladder.h"
#include "suite/check/pair_test.h"
#include "suite/check/verdict.h"

struct cb_check_results {
    const struct cb_launch *launch;
    struct cb_matrix matrix;
    struct cb_end *worst_ends; /* by node: its own account of its worst path */
    int differing_nodes;
    int rounds, pairs, retests;
    struct cb_verdict verdict;
    struct cb_ladder ladder;
};

static inline const char *cb_results_host(const struct cb_check_results *results, int node)
{
    return results->launch->placement->hosts[node];
}

#endif

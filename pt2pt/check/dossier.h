/* All that a check has learnt. Held by rank 0. */
#ifndef CB_CHECK_DOSSIER_H
#define CB_CHECK_DOSSIER_H

#include "common/report/launch.h"
#include "pt2pt/check/ladder.h"
#include "pt2pt/check/pair_test.h"
#include "pt2pt/check/verdict.h"

struct cb_dossier {
    const struct cb_launch *launch;
    struct cb_matrix matrix;
    struct cb_end *worst_ends; /* by node: its own account of its worst path */
    int differing_nodes;
    int rounds, pairs, retests;
    struct cb_verdict verdict;
    struct cb_ladder ladder;
};

static inline const char *cb_dossier_host(const struct cb_dossier *dossier, int node)
{
    return dossier->launch->placement->hosts[node];
}

#endif

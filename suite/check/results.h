/* All that a check has learnt. Held by rank 0. */
#ifndef CB_CHECK_RESULTS_H
#define CB_CHECK_RESULTS_H

#include "common/report/launch.h"
#include "suite/check/baseline.h"
#include "suite/check/findings.h"
#include "suite/check/ladder.h"
#include "suite/check/load_tally.h"
#include "suite/check/nodes.h"
#include "suite/check/switches.h"

/* A finding, put in words while its rail's evidence is at hand. */
struct cb_statement {
    struct cb_finding finding;
    int rail, order;
    char *text;
    char *port, *switch_name; /* NULL where they do not apply */
};

struct cb_check_results {
    const struct cb_launch *launch;
    struct cb_nodes nodes;
    struct cb_baseline baseline;
    int rail_count, gpu_count; /* the GPUs are tested as further rails */

    /* Of the current rail */
    int rail;
    struct cb_matrix matrix;
    struct cb_switches switches;
    int rail_rounds, baseline_nodes;
    int64_t rail_pairs, rail_retests;
    struct cb_earlier earlier;

    /* Of all */
    int rounds, retest_rounds;
    int64_t pairs, retests, unsettled, crowded, erring_links;
    bool by_tcp, unknown_path;
    double share; /* cb_median_share() of the rail where it is least */
    struct cb_step steps[CB_MEASURES];
    struct cb_statement *statements;
    int statement_count;
    bool *bad, *bad_on_host; /* by node */
    struct cb_ladder ladder;
    struct cb_load_tally load;
};

enum cb_status cb_results_status(const struct cb_check_results *results);
void cb_results_free(struct cb_check_results *results);

/* The caller frees these Slurm host lists. */
char *cb_results_bad_nodes(const struct cb_check_results *results);
char *cb_results_switch_nodes(const struct cb_check_results *results, int level, int index);

/* Of its rate, for the node's best link; NAN if that is unknown. And the median of those that are known. */
double cb_node_share(const struct cb_node_best *best);
double cb_median_share(const struct cb_matrix *matrix);

/* Which of a node's GPUs is being tested; negative for host memory. */
static inline int cb_results_gpu(const struct cb_check_results *results)
{
    return results->rail - results->rail_count;
}

static inline const char *cb_results_host(const struct cb_check_results *results, int node)
{
    return results->launch->placement->hosts[node];
}

#endif

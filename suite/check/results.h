/* All that a check has learnt. Rank 0 computes it once; the terminal, the result files and the page only show
 * it. */
#ifndef CB_CHECK_RESULTS_H
#define CB_CHECK_RESULTS_H

#include "common/report/launch.h"
#include "suite/check/baseline.h"
#include "suite/check/load_tally.h"
#include "suite/check/nodes.h"
#include "suite/check/verdict/verdict.h"

#include <math.h>

/* A finding, put in words while its rail's evidence is at hand. */
struct cb_statement {
    struct cb_finding finding;
    int rail, order;
    char *text;
    char *port, *switch_name; /* NULL where they do not apply */
    const char *
        absent_host; /* of a node that was unreachable from the start, and so has no number; otherwise NULL */
};

/* A line under the verdict. */
enum cb_note_kind { CB_JUDGED, CB_NOT_JUDGED, CB_NOTE };
struct cb_check_note {
    enum cb_note_kind kind;
    char *text;
};

struct cb_range {
    double min, median, max;
};

/* The sums over the tested links of one rail. */
struct cb_rail_totals {
    int rounds;
    int64_t pairs, retests; /* tests */
    int64_t links, staged, direct, corrupt, erring, uncounted;
    int64_t paths[CB_PATH_KINDS][CB_BY_MEASUREMENT + 1];
    struct cb_range latency_us, mb_per_s;
    double median_share, min_share; /* of its rate that a node's best link carries; NaN if no rate is known */
};

/* The bandwidth of one pair of nodes as more and more is put in flight. */
enum cb_rung { CB_ONE_MESSAGE, CB_ONE_WINDOW, CB_EVERY_RANK, CB_RUNGS };
struct cb_ladder {
    bool measured;
    struct cb_pair pair;
    int ranks;                 /* on each node, for the last rung */
    double mb_per_s[CB_RUNGS]; /* NaN if not measured */
    double link_mb_per_s;      /* NaN if unknown */
};

/* The nodes of --reference. */
struct cb_references {
    struct cb_hosts names; /* as the user gave them */
    int count, first;      /* of those that could be reached */
    bool *has;             /* by node */
    bool are_baseline;     /* on the current rail, the only one's stored speeds are all nodes' baseline */
    bool are_doubted;      /* a finding is about them alone, so they prove nothing about the others */
};

struct cb_check_results {
    const struct cb_launch *launch;
    struct cb_nodes nodes;
    struct cb_baseline baseline;
    struct cb_references references;
    int rail_count, gpu_count; /* the GPUs are tested as further rails */

    /* Of the current rail */
    int rail;
    struct cb_matrix matrix;
    struct cb_switches switches;
    struct cb_rail_totals totals;
    struct cb_earlier earlier;
    int baseline_nodes;

    /* Of all rails */
    int judged_rails;
    struct cb_verdict *verdicts; /* by rail */
    int rounds, retest_rounds;
    int64_t pairs, retests, unsettled, crowded, erring_links;
    char why_no_raw_test[CB_MAX_WHY]; /* empty unless a test without MPI has failed */
    bool by_tcp, unknown_path;
    double share; /* of the links' rate: the smallest median_share of any rail, or the ladder's if that is
                     more */
    struct cb_ladder ladder;
    struct cb_load_tally load;

    /* By node */
    bool *lost;        /* it no longer answers, or hangs, and takes no further part */
    bool *doubted;     /* a finding concerns it, even if only an unconfirmed one */
    bool *bad;         /* it belongs in --bad-nodes */
    bool *bad_on_host; /* it was bad before the GPUs were tested */
    bool any_silent;

    int statement_count, note_count;
    struct cb_statement *statements;
    struct cb_check_note *notes;
};

void cb_results_init(struct cb_check_results *results, const struct cb_launch *launch);
void cb_results_free(struct cb_check_results *results);

/* Completes the current rail's totals from its matrix, and adds them and its verdict to those of all rails.
 */
void cb_results_end_rail(struct cb_check_results *results, const struct cb_verdict *verdict);

enum cb_status cb_results_status(const struct cb_check_results *results);

/* Whether the check has shown the node to be healthy, which it can do although other nodes fail. */
bool cb_results_node_passed(const struct cb_check_results *results, int node);

/* The names of the bad nodes, and of those that are silent right now, but of no reference. The caller frees
 * the array. */
char (*cb_results_bad_hosts(const struct cb_check_results *results, int *count))[CB_MAX_HOST];

/* The caller frees these Slurm host lists. */
char *cb_results_bad_nodes(const struct cb_check_results *results);
char *cb_results_switch_nodes(const struct cb_check_results *results, int level, int index);

/* The share of its rate that a node's best link carries; NaN if the rate is unknown. */
double cb_node_share(const struct cb_node_best *best);

static inline double cb_ladder_best(const struct cb_ladder *ladder)
{
    return fmax(ladder->mb_per_s[CB_ONE_MESSAGE],
                fmax(ladder->mb_per_s[CB_ONE_WINDOW], ladder->mb_per_s[CB_EVERY_RANK]));
}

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

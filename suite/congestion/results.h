/* What a run found, and which of it may be reported. Only rank 0 has it. It makes no MPI call.
 *
 * A factor is withheld if it might not be the fabric's:
 *
 *   a busy CPU    a victim rank lost 5% of its time in the test, quiet or loaded, to other processes. Waiting
 *                 for a core can look like congestion, and can hide it
 *   no load       every congestor was weak: its busiest link carried under 1% of the link's rate
 *
 * If only some congestors were weak, the factors stand, but they cannot earn a pass. */
#ifndef CB_CONGESTION_RESULTS_H
#define CB_CONGESTION_RESULTS_H

#include "common/base/error.h"
#include "suite/congestion/roles.h"
#include "suite/congestion/times.h"
#include "suite/congestion/traffic.h"

enum { CB_BUSY_PCT = 5, CB_WEAK_PCT = 1, CB_MAX_REASON = 400 };

struct cb_test_result {
    /* Measured */
    struct cb_test_times times;
    double lost_pct; /* the maximum over the victim ranks, and over quiet and loaded */
    int lost_rank;

    /* Concluded */
    struct cb_impact impacts[CB_STATISTICS];
    char withheld[CB_MAX_REASON]; /* why the factors are NaN, or empty */
};

struct cb_congestor_result {
    double link_mb_per_s; /* measured: through its busiest node's link, one way; the mean over the periods */
    double total_mb_per_s, share_pct;
    bool is_weak;
};

/* A victim node's part in the ring bandwidth: the time of its own exchange, without the barrier. A node
 * behind a congested link is slow in every ring. Its neighbours are slow too, but only in some rings, and a
 * geometric mean keeps those few from dominating. */
struct cb_victim_result {
    int node;
    double log_us[2]; /* measured: quiet and loaded; the mean logarithm over its ranks and the periods */
    double factor;
};

struct cb_congestion_results {
    const struct cb_congestion_settings *own;
    const struct cb_placement *placement;
    const struct cb_roles *roles;
    const struct cb_test_list *list;
    bool loaded; /* the program has congestors */

    int blocks;
    double seconds;
    double link_mb_per_s;      /* a node's usable rate, or 0 if it is unknown */
    double reference_mb_per_s; /* that, or else what a victim node sent in the quiet ring */
    struct cb_test_result tests[CB_MAX_TESTS];
    struct cb_congestor_result congestors[CB_CONGESTORS];
    struct cb_victim_result *victims; /* at first in the order of their role, and then the worst first */
};

/* Fills in all that follows from the measurements. */
void cb_congestion_conclude(struct cb_congestion_results *results);

/* Fails if a factor is withheld, or does not meet --max-impact. */
bool cb_congestion_verdict(const struct cb_congestion_results *results, struct cb_error *error);

/* A test's result for an iteration of `ns`. The second is NaN unless the test measures a bandwidth. */
double cb_congestion_us(const struct cb_congestion_results *results, int test, double ns);
double cb_congestion_mb_per_s(const struct cb_congestion_results *results, int test, double ns);

static inline const char *cb_statistic_name(enum cb_statistic statistic)
{
    return statistic == CB_MEAN ? "mean" : "p99";
}

#endif

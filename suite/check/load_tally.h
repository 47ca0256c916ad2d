/* Judges the nodes under load, in memory that does not grow with time. Makes no MPI call.
 *
 * A link that is slow only now and then passes the sweep, which keeps the best of several trials. Under load,
 * each node meets another partner several times a second, and every pairing counts. The steps are those of
 * verdict/verdict.h:
 *
 * 1. Screen. A pair has a throughput drop if it gets under 70% of what its controls get. They are the other
 *    pairs of that moment that are as many switches apart.
 * 2. Confirm. Shared uplinks cause some drops everywhere, so count whether a node has more than its share.
 * 3. Decide, by a binomial test. A node fails if chance would give any node that many drops in under 1% of
 *    checks. If that chance is under 5%, the node is unconfirmed, and a default check runs longer.
 * 4. Explain. A drop is the partner's too. So the worst node is judged first, and its drops are taken from
 *    its partners. Corrupt data is attributed in the same way, since the sender may have spoilt it. */
#ifndef CB_CHECK_LOAD_TALLY_H
#define CB_CHECK_LOAD_TALLY_H

#include "common/stats/histogram.h"
#include "suite/check/findings.h"
#include "suite/check/switches.h"

enum { CB_LOAD_PERIODS = 40 };

/* One pair of nodes in one pairing. */
struct cb_load_pair {
    struct cb_pair pair;
    int height; /* -1 if it has fewer ranks than most pairs, and so no control */
    double mb_per_s;
    int lost_pct;
    bool corrupt; /* either end received wrong bytes */
};

struct cb_load_tally {
    int nodes;
    double seconds, ran_s; /* as planned, and as it turned out */
    int64_t pairings, judged_pairs;
    struct cb_histogram latencies, rates[CB_MAX_LEVELS + 1]; /* the rates by height */
    struct cb_load_node {
        int64_t pairings, judged, drops;
        int64_t contended; /* drops that lost CPU time explains. They count for nothing */
        int64_t wrong_bytes;
        double sum, min, controls_sum;
        struct cb_load_period {
            float sum, min;
            int count;
        } periods[CB_LOAD_PERIODS];
    } * node;
    /* The pairs that had a throughput drop and those that had corrupt data, once for each time. */
    struct cb_pair_log {
        int count;
        struct cb_pair *pairs;
    } drops, corruptions;
};

void cb_load_tally_init(struct cb_load_tally *tally, int nodes, double seconds);
void cb_load_tally_free(struct cb_load_tally *tally);

/* Adds a pairing that began `at_s` seconds into the load. */
void cb_load_tally_add(struct cb_load_tally *tally, const struct cb_load_pair *pairs, int count, double at_s);

static inline double cb_load_mean(const struct cb_load_node *node)
{
    return node->pairings ? node->sum / (double)node->pairings : 0;
}

/* The mean of the pairings' totals, in MB/s. */
double cb_load_total(const struct cb_load_tally *tally);

struct cb_load_latencies {
    double p50_us, p99_us, max_us;
};
struct cb_load_latencies cb_load_latencies(const struct cb_load_tally *tally);

/* Whether more pairings might turn a node's drops into a finding, or decide an unconfirmed one. */
bool cb_load_is_undecided(const struct cb_load_tally *tally);

void cb_load_judge(const struct cb_load_tally *tally,
                   void (*found)(void *context, const struct cb_finding *finding), void *context);

#endif

/* What the nodes did under --load, in memory that does not grow with time. Makes no MPI call. */
#ifndef CB_CHECK_LOAD_TALLY_H
#define CB_CHECK_LOAD_TALLY_H

#include "suite/check/findings.h"

/* Rates from 1/16 MB/s and times from 1/16 us, in 16 bins an octave. */
enum { CB_LOAD_BINS = 16 * 26, CB_LOAD_PERIODS = 40 };
int cb_load_bin(double value);

/* The value that a share of the others lie below; 0 if there are none. */
double cb_load_quantile(const int64_t bins[CB_LOAD_BINS], double share);

/* A node's part in one pairing. */
struct cb_load_report {
    int node, ranks;
    double mb_per_s; /* each way; 0 if it rested */
    int lost_pct;    /* the most of its ranks and their partners */
    int64_t wrong_bytes;
};

struct cb_load_tally {
    int nodes;
    double seconds;
    int64_t pairings;
    int64_t latencies[CB_LOAD_BINS];
    struct cb_load_node {
        int ranks;
        int64_t pairings, contested, sags, wrong_bytes;
        double sum, least, usual, lost_sum;
        uint32_t rates[CB_LOAD_BINS]; /* of the pairings that were not contested */
        struct cb_load_period {
            float sum, least;
            int count;
        } periods[CB_LOAD_PERIODS];
    } * node;
};

void cb_load_tally_init(struct cb_load_tally *tally, int nodes, double seconds);
void cb_load_tally_add(struct cb_load_tally *tally, const struct cb_load_report *report, double at_s);

static inline double cb_load_mean(const struct cb_load_node *node)
{
    return node->pairings ? node->sum / (double)node->pairings : 0;
}

double cb_load_total(const struct cb_load_tally *tally);

/* Fills in each node's usual rate and sags, and adds the findings. */
void cb_load_judge(struct cb_load_tally *tally, struct cb_verdict *verdict);

#endif

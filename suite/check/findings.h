/* What a verdict is made of. */
#ifndef CB_CHECK_FINDINGS_H
#define CB_CHECK_FINDINGS_H

#include "suite/check/matrix.h"

/* The gravest first. */
enum cb_fault {
    CB_CORRUPTS,
    CB_WRONG_PATH,
    CB_LOW_BANDWIDTH,
    CB_HIGH_LATENCY,
    CB_COUNTS_ERRORS,
    CB_UNCONFIRMED_PATH,
};
enum cb_scope { CB_OF_NODE, CB_OF_LINK, CB_OF_FABRIC };

/* Seen from the node, or from node a of a link. */
enum cb_way { CB_BOTH_WAYS, CB_SENDING, CB_RECEIVING };

extern const char *const cb_fault_names[], *const cb_scope_names[], *const cb_way_names[];

struct cb_finding {
    enum cb_fault fault;
    enum cb_scope scope;
    int node;            /* with CB_OF_NODE */
    struct cb_pair pair; /* the link, or one that shows the fault */
    int links;           /* how many show it */
    int retests;         /* how often it was tested alone */

    /* Of a speed, in MB/s or microseconds. The peers' figure and the limit are 0 where none applies. */
    enum cb_way way;
    double figure, peers, limit;
};

/* Links that are slow in the pattern of a switch level: all those between two groups of nodes. */
struct cb_step {
    int links;
    struct cb_pair example; /* tested alone */
    double figure, within;  /* the example's speed, and that inside a group */
};

/* 0 is none. */
struct cb_limits {
    double min_mb_per_s, max_latency_us;
};

struct cb_verdict {
    /* While there are retests, the rest is provisional. */
    struct cb_pair *retests;
    int retest_count;
    enum cb_load load; /* CB_ALONE or CB_AMONG_FEW */

    struct cb_finding *findings;
    int finding_count;
    int unsettled; /* suspects that were not retested, because enough are proven */
    struct cb_step bandwidth_step, latency_step;
};

void cb_verdict_find(struct cb_verdict *verdict, struct cb_finding finding);
void cb_verdict_retest(struct cb_verdict *verdict, struct cb_pair pair);
void cb_verdict_free(struct cb_verdict *verdict);

#endif

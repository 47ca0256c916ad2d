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
    CB_SAGS,
    CB_COUNTS_ERRORS,
    CB_UNCONFIRMED_PATH, /* from here on, nothing has failed and nothing has passed */
    CB_BUSY_CPU,
    CB_TOO_NOISY,
    CB_UNKNOWN_RATE,
};
enum cb_scope { CB_OF_NODE, CB_OF_LINK, CB_OF_FABRIC, CB_OF_UPLINK, CB_OF_SWITCH };

/* Seen from the node or switch, or from node a of a link. */
enum cb_way { CB_BOTH_WAYS, CB_SENDING, CB_RECEIVING };

extern const char *const cb_fault_names[], *const cb_scope_names[], *const cb_way_names[];

struct cb_finding {
    enum cb_fault fault;
    enum cb_scope scope;
    int node;            /* with CB_OF_NODE */
    int level, index;    /* of a switch or its uplink */
    struct cb_pair pair; /* the link, or one that shows the fault */
    int64_t links;       /* how many show it */
    int retests;
    bool under_load;         /* then `links` counts sags or wrong bytes, and `retests` pairings */
    int busy_node, lost_pct; /* with CB_BUSY_CPU */

    /* Of a speed, in MB/s or microseconds. What it is held against is 0 where that does not apply. */
    enum cb_measure measure;
    enum cb_way way;
    double figure, peers, limit, baseline;
};

/* Errors that grow on every link may be the fabric's way of working. */
static inline enum cb_status cb_finding_status(const struct cb_finding *finding)
{
    return finding->fault >= CB_UNCONFIRMED_PATH ||
                   (finding->fault == CB_COUNTS_ERRORS && finding->scope == CB_OF_FABRIC)
               ? CB_UNCONFIRMED
               : CB_UNEXPECTED;
}

static inline enum cb_fault cb_fault_of(enum cb_measure measure)
{
    return measure == CB_BY_BANDWIDTH ? CB_LOW_BANDWIDTH : CB_HIGH_LATENCY;
}

/* Links that are slow in the pattern of a switch level. */
struct cb_step {
    int64_t links;
    struct cb_pair example;
    double figure, within; /* their usual speed, and that inside a group */
};

struct cb_verdict {
    struct cb_finding *findings;
    int finding_count;
    int64_t unsettled; /* suspects that were not retested, because enough are proven */
    int64_t
        crowded; /* links that were slow in the sweep and not retested, because others like them were sound */
    struct cb_step steps[CB_MEASURES];
};

void cb_verdict_find(struct cb_verdict *verdict, struct cb_finding finding);
enum cb_status cb_verdict_status(const struct cb_verdict *verdict);
void cb_verdict_free(struct cb_verdict *verdict);

#endif

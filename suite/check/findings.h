/* What a check can find. */
#ifndef CB_CHECK_FINDINGS_H
#define CB_CHECK_FINDINGS_H

#include "suite/check/matrix.h"

/* The gravest first. */
enum cb_fault {
    CB_UNREACHABLE, /* a node does not answer */
    CB_HANGS,       /* small messages pass, and larger ones never arrive */
    CB_OUTAGE,      /* a node did not answer for some seconds, and came back */
    CB_CORRUPTS,
    CB_WRONG_PATH,
    CB_LOW_BANDWIDTH,
    CB_HIGH_LATENCY,
    CB_THROUGHPUT_DROPS, /* now and then, under load */
    CB_COUNTS_ERRORS,
    CB_SETUP_DIFFERS, /* in an aspect that --require-same lists */
    /* With the rest, nothing has failed and nothing has passed. */
    CB_UNCONFIRMED_PATH,
    CB_UNKNOWN_SETUP, /* no node reports an aspect that --require-same lists */
    CB_BUSY_CPU,
    CB_TOO_NOISY,
    CB_UNKNOWN_RATE, /* --min-bw is a share of a rate that is not known */
    CB_UNFILLED,     /* the links carry under half their rate, but there may be too few ranks to fill them */
    CB_SATURATED_COUNTER, /* an error counter is at its maximum, so new errors cannot be seen */
};

enum cb_scope { CB_OF_NODE, CB_OF_LINK, CB_OF_FABRIC, CB_OF_UPLINK, CB_OF_SWITCH };

/* Seen from the node or switch, or from node a of a link. */
enum cb_way { CB_BOTH_WAYS, CB_SENDING, CB_RECEIVING };

/* Their names in result files. */
extern const char *const cb_fault_names[], *const cb_scope_names[], *const cb_way_names[];

/* Why a part is slow, as a test without MPI shows. */
enum cb_cause { CB_CAUSE_UNTESTED, CB_CAUSE_FABRIC, CB_CAUSE_MPI, CB_CAUSE_BOTH, CB_CAUSE_OTHER_PATH };
extern const char *const cb_cause_names[];

struct cb_finding {
    enum cb_fault fault;
    enum cb_scope scope;
    int node;         /* with CB_OF_NODE */
    int level, index; /* of a switch or its uplink. Of the whole fabric, `level` is the height of its links */
    struct cb_pair pair; /* the link, or one that shows the fault */
    int64_t links;       /* how many links show the fault, or how many pairs tested an uplink at once */
    int retests;
    bool alone_on_switch; /* the node is its leaf's only one, so the uplink may be at fault instead */
    bool of_ladder;       /* the fabric carries less than half its rate */
    bool under_load; /* then `links` counts the pairings with the fault, and `retests` all that were judged */
    int64_t hung_bytes; /* of a node that is unreachable or hangs: the message that was under way, or 0 */
    const char *aspect; /* of a finding about the set-up: its name */
    int busy_node, lost_pct; /* with CB_BUSY_CPU */

    enum cb_measure measure;
    enum cb_way way;
    /* In MB/s, microseconds or errors per 100 GB. For a silence it is seconds, and for a noisy
     * fabric per cent. */
    double value;
    double peers, limit, baseline; /* what the value was held against; 0 where that does not apply */

    /* The same pair on a raw layer */
    struct {
        enum cb_cause cause;
        char layer[64]; /* such as "ofi:verbs;ofi_rxm@mlx5_0" */
        enum cb_path_kind path;
        double value;
    } raw;
};

/* Errors that grow on every link fail nothing, since there is no healthy link to compare with. */
static inline enum cb_status cb_finding_status(const struct cb_finding *finding)
{
    bool errors_everywhere = finding->fault == CB_COUNTS_ERRORS && finding->scope == CB_OF_FABRIC;
    return finding->fault >= CB_UNCONFIRMED_PATH || errors_everywhere ? CB_UNCONFIRMED : CB_UNEXPECTED;
}

/* Whether the finding concerns one rail or GPU, and not a node's traffic as a whole. */
static inline bool cb_is_of_rail(const struct cb_finding *finding)
{
    return !finding->under_load && !finding->of_ladder && finding->fault > CB_OUTAGE &&
           finding->fault != CB_SATURATED_COUNTER && !finding->aspect;
}

static inline enum cb_fault cb_fault_of(enum cb_measure measure)
{
    return measure == CB_BY_BANDWIDTH ? CB_LOW_BANDWIDTH
           : measure == CB_BY_LATENCY ? CB_HIGH_LATENCY
                                      : CB_COUNTS_ERRORS;
}

#endif

/* The messages between rank 0, which directs a check, and the other ranks.
 *
 * A node's link can die at any moment, and MPI has no time-outs: a rank that waits for a dead node waits for
 * ever, and so does everybody who waits for that rank. Therefore:
 *
 * - Rank 0 sends every order straight to its rank, and hears back the same way. No tree passes through a node
 *   that may be dead.
 * - A rank that is at work tells rank 0 so four times a second. Silence therefore points to the node that is
 *   cut off, and not to its partner, which is stuck too but still says so.
 * - A rank gives up a test when one wait has lasted for the check's patience. It leaves the test's messages
 *   behind, and all later tests use a spare communicator, where those messages cannot turn up.
 *
 * worker.c carries orders out, and workers.c is rank 0's side. */
#ifndef CB_CHECK_ORDERS_H
#define CB_CHECK_ORDERS_H

#include "suite/check/load.h"
#include "suite/check/pair_test.h"

enum { CB_ORDER_TAG = CB_FIRST_FREE_TAG + 8, CB_REPLY_TO_ORDER_TAG };

enum cb_task {
    /* A node's first rank passes these on to the node's other ranks. */
    CB_STAY, /* rank 0 is alive */
    CB_TAKE_INVENTORY,
    CB_RUN_LOAD,
    CB_LEAVE,

    CB_TEST_PAIR,
    CB_TEST_PAIR_WITHOUT_MPI,
    CB_TEST_GROUP,
    CB_WATCH_PORTS, /* begin to watch the error counters of all ports */
    CB_READ_PORTS,  /* and report their growth */
    CB_PING,        /* answer that you are there */
    CB_REPORT,      /* send your result. Not before, since rank 0 may still be timing its own pair */
};

/* What a group of pairs does at once. */
enum cb_group_traffic { CB_ONE_MESSAGE_IN_FLIGHT, CB_STREAM_ONE_WAY, CB_STREAM_EACH_WAY };

struct cb_check_order {
    enum cb_task task;
    int round; /* numbers the orders that get a reply */
    int epoch; /* which communicator the tests use */
    bool on_gpu;
    int peer;                     /* a rank; with CB_RUN_LOAD, a node */
    bool leads, probes, measures; /* with CB_TEST_PAIR */
    double seconds;               /* with CB_RUN_LOAD */
    enum cb_status status;        /* with CB_LEAVE, if a rank was lost: leave MPI at once, with this status */

    /* With CB_TEST_GROUP. The first half of the members are paired with the second half. */
    enum cb_group_traffic traffic;
    int window, member_count;
    int members[];
};

struct cb_reply {
    enum cb_reply_kind { CB_WORKING, CB_DONE, CB_GAVE_UP, CB_SILENT } kind; /* rank 0 fills in the last */
    int rank, round;
    double away_s;      /* the longest that the rank did not look at MPI, since its last reply */
    int64_t hung_bytes; /* with CB_GAVE_UP: the size of the message that it waited for */
    union {
        struct cb_end end; /* in a group, only the first member's has results */
        struct cb_load_report load;
    };
};

/* How often a rank at work tells rank 0 so. */
#define CB_ALIVE_EVERY_S 0.25

/* How long a node may be silent, or a message be under way, before the check gives up on it. Shorter would
 * mistake the retransmissions after an outage for death; longer, and some libraries abort the job first. */
static inline double cb_patience_s(double timeout_s)
{
    return timeout_s > 0 && timeout_s < 20 ? timeout_s : 20;
}

#endif

/* Rank 0's side of the protocol in orders.h: gives the orders of one round, and collects the replies. */
#ifndef CB_CHECK_WORKERS_H
#define CB_CHECK_WORKERS_H

#include "suite/check/worker.h"

/* One rank's part in a round. */
struct cb_assignment {
    int rank;
    const struct cb_check_order
        *order;       /* on the heap. Neighbouring assignments may share one; the round frees it */
    int partner_node; /* for the message of a time-out */
    struct cb_reply reply;

    double heard_s; /* when the rank was last heard, on the workers' clock */
    int culprit;    /* the node that its present silence points to, or -1 */
};

/* What has become of a node's link. */
struct cb_contact {
    bool lost;
    int outages;      /* silences after which the node came back */
    double longest_s; /* the longest silence */
};

/* Holds pointers into itself. */
struct cb_workers {
    struct cb_worker own;
    struct cb_contact *contacts; /* by node */
    int epoch, round;
    bool broken; /* some rank has given up or been lost */
    /* Called as soon as a node falls silent, in case the library then aborts the job. */
    void (*on_silence)(void *context, int node);
    void *context;

    /* Of the present round */
    struct cb_assignment *assignments;
    int count, waiting_for;
    int *assignment_of; /* by rank: an index plus one, or 0 */
    bool *contacted;    /* by rank: it has answered before, so its connection is open */
    bool collecting;
    jmp_buf all_answered;
    struct cb_reply inbox;

    /* The workers' clock counts only the time in which rank 0 listens, so that its own pauses accuse nobody.
     */
    double clock_s, wtime_s;
    double scanned_s, pinged_s, heard_anyone_s, heartbeat_wtime_s;
    int witness;
};

/* Called by all ranks. All but rank 0 serve in it, until rank 0 calls cb_workers_stop(). */
void cb_workers_start(struct cb_workers *workers, const struct cb_job *job);

/* The rest are for rank 0. */

/* Visits each node's cb_inventory. Comes before any round. */
void cb_workers_take_inventory(struct cb_workers *workers, cb_item_visitor *visit, void *context);

/* A new order for the next round, with room for its members. */
struct cb_check_order *cb_workers_new_order(const struct cb_workers *workers, enum cb_task task, int members);

/* Runs a round, and fills in the replies. `stage`, such as "round 3 of 63", is for the message of a time-out.
 */
void cb_workers_run(struct cb_workers *workers, struct cb_assignment *assignments, int count,
                    const char *stage);

/* Whether further rounds can be run. */
static inline bool cb_workers_can_go_on(const struct cb_workers *workers)
{
    return !workers->contacts[0].lost && workers->epoch < CB_EPOCHS;
}

/* Dismisses the other ranks. In a broken job it does not return, and all ranks leave with the error's status.
 */
void cb_workers_stop(struct cb_workers *workers, const struct cb_error *error);

#endif

/* Carries out orders. Every rank has a worker, rank 0 included. orders.h explains the protocol. */
#ifndef CB_CHECK_WORKER_H
#define CB_CHECK_WORKER_H

#include "suite/check/by_node.h"
#include "suite/check/orders.h"

#include <setjmp.h>

/* A check survives one less than this many rounds in which a rank gives up. */
enum { CB_EPOCHS = 8 };

/* Holds pointers into itself. */
struct cb_worker {
    const struct cb_job *job;
    struct cb_by_node by_node;
    double patience_s;
    struct cb_watch watch;

    /* For each epoch: the job with a communicator of its own for cb's messages, and one for the tests' data.
     */
    struct cb_job jobs[CB_EPOCHS];
    MPI_Comm data_comms[CB_EPOCHS];
    int epoch;
    struct cb_transfer *transfers[2]; /* in host and in GPU memory, made when they are first needed */

    bool testing;
    jmp_buf give_up;
};

/* Called by all ranks. */
void cb_worker_init(struct cb_worker *worker, const struct cb_job *job);
void cb_worker_free(struct cb_worker *worker);

/* Called by all ranks but 0, until rank 0 dismisses them. */
void cb_worker_serve(struct cb_worker *worker);

/* Carries out one order that gets a reply. */
void cb_worker_carry_out(struct cb_worker *worker, const struct cb_check_order *order,
                         struct cb_reply *reply);

/* For the function that watches this rank's waits: if a test has waited too long, this gives it up and does
 * not return. */
void cb_worker_limit_wait(struct cb_worker *worker, double waited_s, MPI_Request *request);

/* Called by all ranks. Rank 0 visits each node's cb_inventory. */
void cb_worker_take_inventory(const struct cb_worker *worker, cb_item_visitor *visit, void *context);

/* Sends an order without waiting for it to arrive. The order must stay as it is until it has. */
void cb_worker_send(const struct cb_worker *worker, int rank, const struct cb_check_order *order);

/* On a node's first rank: sends an order to the node's other ranks. */
void cb_worker_pass_on(const struct cb_worker *worker, const struct cb_check_order *order);

#endif

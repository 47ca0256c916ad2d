/* Checks that all ranks run the same program, in the same version. Different programs would otherwise wait
 * for each other until the time-out, or misread each other's settings.
 *
 * Each rank sends its identity to its neighbours in a tree over all ranks. The messages are nonblocking, and
 * begin before any collective call. That lets cb_check use them to name a link that carries no message at
 * all. */
#ifndef CB_RUN_IDENTITY_H
#define CB_RUN_IDENTITY_H

#include "common/benchmark.h"
#include "common/ranks/channel.h"

struct cb_identity {
    char program[48];
    uint64_t build; /* a hash that differs between versions that cannot work together */
};

/* An exchange of identities that is in progress. */
struct cb_identities {
    struct cb_channel tree;
    char comm_name[MPI_MAX_OBJECT_NAME]; /* the communicator's own name, which it gets back afterwards */
    struct cb_identity own;
    int count; /* of the neighbours */
    struct cb_neighbour {
        int rank;
        struct cb_identity identity; /* valid once `receive` is complete */
        MPI_Request receive, send;
    } neighbours[CB_CHANNEL_DEPTH + 1]; /* the parent, if there is one, and then the children */
};

/* Starts the exchange, on a communicator of all ranks. */
void cb_identities_begin(struct cb_identities *identities, const struct cb_program *program, MPI_Comm comm);

/* Waits for the identity of neighbours[index], and fails if it differs from this rank's. */
bool cb_identities_compare(struct cb_identities *identities, int index, struct cb_error *error);

/* Compares with all neighbours, and ends the exchange. */
bool cb_identities_finish(struct cb_identities *identities, struct cb_error *error);

/* Prints the error and calls MPI_Abort. This is for a rank that cannot agree on an error with the other
 * ranks, because they run another program and expect other messages. */
void cb_abort_job(const struct cb_identities *identities, const struct cb_error *error);

#endif

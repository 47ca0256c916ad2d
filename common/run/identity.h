/* Finds out whether all ranks run the same program. Others would wait for each other until the time-out.
 *
 * Each rank tells its neighbours in a tree, before any collective call. */
#ifndef CB_RUN_IDENTITY_H
#define CB_RUN_IDENTITY_H

#include "common/benchmark.h"
#include "common/ranks/channel.h"

struct cb_identity {
    char program[48];
    uint64_t build; /* differs between versions that cannot work together */
};

struct cb_identities {
    struct cb_channel tree;
    char comm_name[MPI_MAX_OBJECT_NAME];
    struct cb_identity own;
    int count;
    struct cb_neighbour {
        int rank;
        struct cb_identity identity;
        MPI_Request receive, send;
    } neighbours[CB_CHANNEL_DEPTH + 1];
};

/* Starts the messages, on a communicator of all ranks. */
void cb_identities_begin(struct cb_identities *identities, const struct cb_program *program, MPI_Comm comm);

/* Waits for neighbour number `index`, and fails if it runs something else. */
bool cb_identities_compare(struct cb_identities *identities, int index, struct cb_error *error);

/* The same for all, and ends the exchange. */
bool cb_identities_finish(struct cb_identities *identities, struct cb_error *error);

/* For a rank that cannot tell the others of its error, since they do not speak its language. */
void cb_abort_job(const struct cb_identities *identities, const struct cb_error *error);

#endif

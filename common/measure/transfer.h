/* Runs iterations of an operation between any two ranks, outside a plan: for probing a path or checking a
 * link.
 *
 * They run in the measuring loop, on ordinary buffers in the benchmarks' kind of memory. So the path that is
 * proved is the path that is measured. The user's other settings do not apply. */
#ifndef CB_MEASURE_TRANSFER_H
#define CB_MEASURE_TRANSFER_H

#include "common/measure/loop.h"

/* It holds pointers into itself, so do not copy it. */
struct cb_transfer {
    const struct cb_job *job;
    MPI_Comm comm;
    struct cb_gpu_settings gpu; /* where the buffers are; zeroed for host memory */
    struct cb_layer_use layer;  /* its `raw` is NULL at first, for MPI */
    int64_t seed;               /* of the data that is validated; both ranks must have the same */
    const struct cb_operation
        *probe_operation; /* the stream that the transport probe sends; at first cb_stream */

    /* A table of one point, made up for the present peer */
    struct cb_benchmark benchmark;
    struct cb_point point;
    struct cb_table table;

    struct cb_team team;
    struct cb_buffers buffers; /* their memory is kept from one peer to the next */
    struct cb_error error;
    struct cb_loop loop;
    struct cb_burst burst; /* the times of the latest iterations, up to CB_MAX_BURST of them */
};

/* `comm` holds all ranks of the job. Neither function sends a message. */
struct cb_transfer *cb_transfer_new(const struct cb_job *job, MPI_Comm comm,
                                    const struct cb_gpu_settings *gpu);
void cb_transfer_free(struct cb_transfer *transfer);

/* The remaining functions are called by both ranks. */

/* Returns once both ranks have called it. With `checkable`, each message of the window has a buffer of its
 * own, which cb_transfer_run() needs in order to validate. */
void cb_transfer_begin(struct cb_transfer *transfer, const struct cb_operation *operation, int peer,
                       bool leads, struct cb_point point, bool checkable);

/* Returns this rank's nanoseconds in the iterations, without the time spent validating. */
int64_t cb_transfer_run(struct cb_transfer *transfer, int64_t iterations, bool validate);

/* Returns how many wrong bytes this rank has received since cb_transfer_begin(). */
int64_t cb_transfer_end(struct cb_transfer *transfer);

#endif

/* Iterations of an operation between any two ranks, outside a plan: for probing a path or checking a link.
 *
 * They run in the measuring loop, on ordinary buffers in the benchmarks' kind of memory. So the path that is
 * proved is the path that is measured. The user's other settings do not apply. */
#ifndef CB_MEASURE_TRANSFER_H
#define CB_MEASURE_TRANSFER_H

#include "common/measure/loop.h"

/* Holds pointers into itself. */
struct cb_transfer {
    const struct cb_job *job;
    MPI_Comm comm;
    struct cb_gpu_settings gpu; /* where the buffers are; zeroed for host memory */
    int64_t seed;               /* of the data: the same on both ranks */
    struct cb_benchmark benchmark;
    struct cb_point point;
    struct cb_table table;
    struct cb_team team;
    struct cb_buffers buffers; /* kept from one peer to the next */
    struct cb_error error;
    struct cb_loop loop;
    struct cb_burst burst; /* the last */
};

/* `comm` has all ranks of the job. Neither sends anything. */
struct cb_transfer *cb_transfer_new(const struct cb_job *job, MPI_Comm comm,
                                    const struct cb_gpu_settings *gpu);
void cb_transfer_free(struct cb_transfer *transfer);

/* The rest are called by both ranks. No data leaves one of them before the other has called the first. With
 * `checkable`, each message of the window has a buffer of its own. */
void cb_transfer_begin(struct cb_transfer *transfer, const struct cb_operation *operation, int peer,
                       bool leads, struct cb_point point, bool checkable);

/* Returns this rank's time in those iterations, which leaves out the validation. */
int64_t cb_transfer_run(struct cb_transfer *transfer, int64_t iterations, bool validate);

/* Returns the wrong bytes that this rank has received since the beginning. */
int64_t cb_transfer_end(struct cb_transfer *transfer);

#endif

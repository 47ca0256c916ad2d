/* The forms in which a collective is called: blocking, non-blocking and persistent. The last two can be
 * overlapped with computation. */
#ifndef CB_MEASURE_FORMS_H
#define CB_MEASURE_FORMS_H

#include "common/benchmark.h"
#include "common/clock/timer.h"

typedef void cb_call_function(const struct cb_call *call);

/* The phases of an overlapped iteration: starting the call, computing, MPI_Test and MPI_Wait. */
enum { CB_PHASE_INIT, CB_PHASE_COMPUTE, CB_PHASE_TEST, CB_PHASE_WAIT, CB_PHASES };

/* As compute_ns: the call is timed alone, which gives its pure time. */
enum { CB_NO_COMPUTATION = -1 };

/* The computation that a call is overlapped with. */
struct cb_compute_options {
    int64_t test_calls;   /* how often MPI_Test interrupts it */
    int64_t array_length; /* of the array that it works on */
    enum cb_compute where;
};

struct cb_overlap {
    const struct cb_timer *timer;
    struct cb_compute_options options;
    cb_call_function *begin;      /* starts the non-blocking or persistent call */
    int64_t compute_ns;           /* for how long to compute in each iteration, or CB_NO_COMPUTATION */
    float *array;                 /* what the CPU works on */
    int64_t next_element;         /* of that array */
    const struct cb_memory *gpu;  /* NULL unless the GPU computes */
    void *gpu_array;              /* what the GPU works on */
    int64_t phases_ns[CB_PHASES]; /* of the last iteration */
};

/* Leaves compute_ns at CB_NO_COMPUTATION. */
void cb_overlap_init(struct cb_overlap *overlap, const struct cb_benchmark *benchmark,
                     const struct cb_compute_options *options, const struct cb_timer *timer);
void cb_overlap_free(struct cb_overlap *overlap);

/* The function that is one iteration of the benchmark. */
cb_call_function *cb_form_function(const struct cb_benchmark *benchmark, const struct cb_overlap *overlap);

/* Call the operation's open() and close(), and make and free the request of a persistent collective. */
void cb_form_open(const struct cb_benchmark *benchmark, struct cb_call *call);
void cb_form_close(const struct cb_benchmark *benchmark, struct cb_call *call);

#endif

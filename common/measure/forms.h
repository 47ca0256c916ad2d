/* The forms of a call: blocking, non-blocking, with work beside it, and persistent. */
#ifndef CB_MEASURE_FORMS_H
#define CB_MEASURE_FORMS_H

#include "common/benchmark.h"
#include "common/clock/timer.h"

/* The parts of an overlapped iteration. */
enum { CB_PART_INIT, CB_PART_COMPUTE, CB_PART_TEST, CB_PART_WAIT, CB_PARTS };

/* The computation that a call is overlapped with. */
struct cb_compute_options {
    int64_t test_calls;   /* how often MPI_Test interrupts it */
    int64_t array_length; /* of the array that it works on */
    enum cb_compute where;
};

struct cb_overlap {
    const struct cb_timer *timer;
    void (*begin)(const struct cb_call *call);
    int64_t compute_ns; /* negative: no work, which gives the pure time of the call */
    int64_t test_calls;
    float *array;                /* what the work is done on */
    int64_t array_length, next;  /* next is the element to work on */
    const struct cb_memory *gpu; /* if there is work on the GPU, */
    void *gpu_array;
    bool gpu_only;
    int64_t parts_ns[CB_PARTS]; /* of the last iteration */
};

/* Has the GPU rewrite an array over and over, as work. */
void cb_overlap_use_gpu(struct cb_overlap *overlap, bool alone);

typedef void cb_timed(const struct cb_call *call);

/* What begins a call that is not blocking. */
cb_timed *cb_form_beginning(const struct cb_benchmark *benchmark);

/* What an iteration of the benchmark calls. */
cb_timed *cb_form_of(const struct cb_benchmark *benchmark, const struct cb_overlap *overlap);

/* The operation's open() and close(), with those of the form. */
void cb_form_open(const struct cb_benchmark *benchmark, struct cb_call *call);
void cb_form_close(const struct cb_benchmark *benchmark, struct cb_call *call);

#endif

#include "common/measure/forms.h"

#include "common/base/alloc.h"
#include "common/gpu/driver.h"
#include "common/memory/memory.h"

/* Between two reads of the timer. So few take only nanoseconds, and a short computation ends on time. */
enum { ELEMENTS_AT_A_TIME = 8 };

static void start_request(const struct cb_call *call)
{
    MPI_Start(call->requests);
}

static void start_and_wait(const struct cb_call *call)
{
    MPI_Start(call->requests);
    MPI_Wait(call->requests, MPI_STATUS_IGNORE);
}

static void begin_and_wait(const struct cb_call *call)
{
    call->overlap->begin(call);
    MPI_Wait(call->requests, MPI_STATUS_IGNORE);
}

void cb_overlap_init(struct cb_overlap *overlap, const struct cb_benchmark *benchmark,
                     const struct cb_compute_options *options, const struct cb_timer *timer)
{
    *overlap = (struct cb_overlap){
        .timer = timer,
        .options = *options,
        .begin = benchmark->form == CB_PERSISTENT ? start_request : benchmark->operation->nonblocking,
        .compute_ns = CB_NO_COMPUTATION,
        .array = cb_alloc(options->array_length, sizeof(float)),
    };
    if (options->where == CB_COMPUTE_CPU || benchmark->overlap != CB_COMPUTE_BEFORE_WAIT)
        return;
    overlap->gpu = cb_gpu_memory(CB_ON_DEVICE);
    overlap->gpu_array = overlap->gpu->allocate(options->array_length * (int64_t)sizeof(float));
    cb_gpu_must(overlap->gpu_array ? 0 : CB_GPU_OUT_OF_MEMORY, "allocate an array to work on");
}

void cb_overlap_free(struct cb_overlap *overlap)
{
    free(overlap->array);
    if (overlap->gpu_array)
        overlap->gpu->release(overlap->gpu_array);
}

/* The CPU does some arithmetic, and the GPU rewrites its array. Only the time that this takes matters. */
static void compute_a_little(void *context, int64_t left_ns)
{
    struct cb_overlap *overlap = context;
    int64_t array_length = overlap->options.array_length;
    bool on_cpu = !overlap->gpu || overlap->options.where == CB_COMPUTE_BOTH;
    if (left_ns <= 0)
        return;
    if (overlap->gpu)
        overlap->gpu->fill(overlap->gpu_array, 0, array_length * (int64_t)sizeof(float));
    for (int i = 0; i < ELEMENTS_AT_A_TIME && on_cpu; i++) {
        int64_t at = overlap->next_element;
        overlap->array[at] = overlap->array[at] * 0.5F + 1;
        overlap->next_element = at + 1 < array_length ? at + 1 : 0;
    }
    if (overlap->gpu)
        overlap->gpu->wait();
}

/* Computes, with no MPI call, until the timer reads `until_ns`. Returns when it really stopped. */
static int64_t compute_until(struct cb_overlap *overlap, int64_t until_ns)
{
    return cb_timer_spin_until(overlap->timer, until_ns, compute_a_little, overlap);
}

/* This timed region reads the clock inside, because its phases are columns of the table. */
static void begin_compute_and_wait(const struct cb_call *call)
{
    struct cb_overlap *overlap = call->overlap;
    int64_t slices = cb_max(overlap->options.test_calls, 1), slice_ns = overlap->compute_ns / slices;
    int64_t began_ns = cb_timer_ns(overlap->timer), computed_ns = 0;
    overlap->begin(call);
    int64_t posted_ns = cb_timer_ns(overlap->timer), now_ns = posted_ns;
    for (int64_t slice = 0; slice < slices; slice++) {
        int64_t before_ns = now_ns;
        now_ns = compute_until(overlap, now_ns + slice_ns);
        computed_ns += now_ns - before_ns;
        if (overlap->options.test_calls > 0) {
            MPI_Test(call->requests, &(int){0}, MPI_STATUS_IGNORE);
            now_ns = cb_timer_ns(overlap->timer);
        }
    }
    MPI_Wait(call->requests, MPI_STATUS_IGNORE);
    overlap->phases_ns[CB_PHASE_WAIT] = cb_timer_ns(overlap->timer) - now_ns;
    overlap->phases_ns[CB_PHASE_INIT] = posted_ns - began_ns;
    overlap->phases_ns[CB_PHASE_COMPUTE] = computed_ns;
    overlap->phases_ns[CB_PHASE_TEST] = now_ns - posted_ns - computed_ns;
}

void cb_compute(const struct cb_call *call)
{
    struct cb_overlap *overlap = call->overlap;
    if (overlap->compute_ns == CB_NO_COMPUTATION)
        return;
    int64_t began_ns = cb_timer_ns(overlap->timer);
    overlap->phases_ns[CB_PHASE_COMPUTE] = compute_until(overlap, began_ns + overlap->compute_ns) - began_ns;
}

cb_call_function *cb_form_function(const struct cb_benchmark *benchmark, const struct cb_overlap *overlap)
{
    if (benchmark->form == CB_BLOCKING)
        return benchmark->operation->call;
    if (overlap->compute_ns != CB_NO_COMPUTATION)
        return begin_compute_and_wait;
    return benchmark->form == CB_PERSISTENT ? start_and_wait : begin_and_wait;
}

void cb_form_open(const struct cb_benchmark *benchmark, struct cb_call *call)
{
    if (benchmark->operation->open)
        benchmark->operation->open(call);
    if (benchmark->form == CB_PERSISTENT)
        benchmark->operation->persistent(call);
}

void cb_form_close(const struct cb_benchmark *benchmark, struct cb_call *call)
{
    if (benchmark->form == CB_PERSISTENT)
        MPI_Request_free(call->requests);
    if (benchmark->operation->close)
        benchmark->operation->close(call);
}

#include "common/measure/forms.h"

#include "common/gpu/driver.h"
#include "common/memory/memory.h"

static void start(const struct cb_call *call)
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

void cb_overlap_use_gpu(struct cb_overlap *overlap, bool alone)
{
    overlap->gpu = cb_gpu_memory(CB_ON_DEVICE);
    overlap->gpu_array = overlap->gpu->allocate(overlap->array_length * (int64_t)sizeof(float));
    overlap->gpu_only = alone;
    cb_gpu_must(overlap->gpu_array ? 0 : CB_GPU_OUT_OF_MEMORY, "allocate an array to work on");
}

/* Works on only a few elements, so that the timer is read often enough to keep to a short time. */
static void compute_a_little(void *context, int64_t left_ns)
{
    struct cb_overlap *overlap = context;
    if (left_ns <= 0)
        return;
    if (overlap->gpu)
        overlap->gpu->fill(overlap->gpu_array, 0, overlap->array_length * (int64_t)sizeof(float));
    for (int i = 0; i < 8 && !overlap->gpu_only; i++) {
        overlap->array[overlap->next] = overlap->array[overlap->next] * 0.5F + 1;
        overlap->next = overlap->next + 1 < overlap->array_length ? overlap->next + 1 : 0;
    }
    if (overlap->gpu)
        overlap->gpu->wait();
}

/* Computes, with no MPI call, from `now` for a time. Returns when it really stopped. */
static int64_t compute(struct cb_overlap *overlap, int64_t now, int64_t ns)
{
    return cb_timer_spin_until(overlap->timer, now + ns, compute_a_little, overlap);
}

/* The one timed region with clock reads inside: its parts are columns of the table. */
static void begin_work_and_wait(const struct cb_call *call)
{
    struct cb_overlap *overlap = call->overlap;
    int64_t began = cb_timer_ns(overlap->timer), computed = 0;
    overlap->begin(call);
    int64_t posted = cb_timer_ns(overlap->timer), now = posted;
    for (int64_t slice = 0; slice < cb_max(overlap->test_calls, 1); slice++) {
        int64_t before = now;
        now = compute(overlap, now, overlap->compute_ns / cb_max(overlap->test_calls, 1));
        computed += now - before;
        if (overlap->test_calls > 0) {
            MPI_Test(call->requests, &(int){0}, MPI_STATUS_IGNORE);
            now = cb_timer_ns(overlap->timer);
        }
    }
    MPI_Wait(call->requests, MPI_STATUS_IGNORE);
    overlap->parts_ns[CB_PART_WAIT] = cb_timer_ns(overlap->timer) - now;
    overlap->parts_ns[CB_PART_INIT] = posted - began;
    overlap->parts_ns[CB_PART_COMPUTE] = computed;
    overlap->parts_ns[CB_PART_TEST] = now - posted - computed;
}

void cb_compute(const struct cb_call *call)
{
    struct cb_overlap *overlap = call->overlap;
    if (overlap->compute_ns < 0)
        return;
    int64_t began = cb_timer_ns(overlap->timer);
    overlap->parts_ns[CB_PART_COMPUTE] = compute(overlap, began, overlap->compute_ns) - began;
}

cb_timed *cb_form_beginning(const struct cb_benchmark *benchmark)
{
    return benchmark->form == CB_PERSISTENT ? start : benchmark->operation->begin;
}

cb_timed *cb_form_of(const struct cb_benchmark *benchmark, const struct cb_overlap *overlap)
{
    if (benchmark->form == CB_PERSISTENT && overlap->compute_ns < 0)
        return start_and_wait;
    if (benchmark->form != CB_BLOCKING)
        return overlap->compute_ns < 0 ? begin_and_wait : begin_work_and_wait;
    return benchmark->operation->call;
}

void cb_form_open(const struct cb_benchmark *benchmark, struct cb_call *call)
{
    if (benchmark->operation->open)
        benchmark->operation->open(call);
    if (benchmark->form == CB_PERSISTENT)
        benchmark->operation->bind(call);
}

void cb_form_close(const struct cb_benchmark *benchmark, struct cb_call *call)
{
    if (benchmark->form == CB_PERSISTENT)
        MPI_Request_free(call->requests);
    if (benchmark->operation->close)
        benchmark->operation->close(call);
}

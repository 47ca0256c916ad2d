#include "common/run/place.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/fabric/expect.h"
#include "common/gpu/driver.h"

#include <string.h>

struct wish {
    enum cb_vendor vendor;   /* CB_NO_VENDOR takes any */
    enum cb_place places[2]; /* of the two halves */
    bool binding;            /* otherwise the host will do where no node has a driver */
};

/* As in OSU, only its point-to-point and one-sided programs place each side by a word. */
static bool takes_words(const struct cb_program *program)
{
    return !program->tool && cb_dialect_of(program) == CB_OSU && !cb_is_collective(program->benchmarks) &&
           program->benchmarks->operation->ranks.workers == CB_NO_WORKERS;
}

static struct wish wish_of(const struct cb_program *program, const struct cb_settings *settings)
{
    static const enum cb_place by_imb_type[] = {CB_ON_HOST, CB_ON_HOST, CB_ON_DEVICE, CB_PINNED,
                                                CB_MANAGED_ON_DEVICE};
    const struct cb_gpu_settings *gpu = &settings->gpu;
    struct wish wish = {gpu->memory > CB_MEMORY_HOST  ? gpu->memory - CB_MEMORY_HOST
                        : gpu->accelerator <= CB_ROCM ? gpu->accelerator
                                                      : CB_NO_VENDOR,
                        .binding = gpu->memory || gpu->accelerator || gpu->imb_type || settings->chosen.gpu};
    enum cb_place all = gpu->imb_type                                ? by_imb_type[gpu->imb_type]
                        : gpu->memory || settings->chosen.gpu        ? CB_ON_DEVICE
                        : !gpu->accelerator || takes_words(program)  ? CB_ON_HOST
                        : gpu->accelerator == CB_ACCELERATOR_MANAGED ? CB_MANAGED_ON_DEVICE
                                                                     : CB_ON_DEVICE;
    for (int half = 0; half < 2 && gpu->memory != CB_MEMORY_HOST; half++)
        wish.places[half] =
            takes_words(program) && gpu->word_count ? gpu->words[half % gpu->word_count] : all;
    return wish;
}

static bool wants_gpu(struct wish wish)
{
    return wish.places[0] != CB_ON_HOST || wish.places[1] != CB_ON_HOST;
}

void cb_place_prepare(const struct cb_program *program, const struct cb_settings *settings)
{
    struct wish wish = wish_of(program, settings);
    if (wants_gpu(wish))
        cb_gpu_open(wish.vendor);
}

static void check_own(const struct cb_settings *settings, struct wish wish, int rank, struct cb_error *error)
{
    const struct cb_gpu *gpu = cb_gpu();
    const char *way_out = wish.binding ? "" : ". CB_MEMORY=host gives host figures";
    char host[CB_MAX_HOST];
    cb_own_host(host);
    if (settings->gpu.own_place == CB_ON_HOST)
        return;
    if (gpu->fault[0] || (wish.vendor && wish.vendor != gpu->vendor))
        cb_fail(error, "no GPU buffers for rank %d on %s: %s%s", rank, host,
                gpu->fault[0] ? gpu->fault : "it was given other options than rank 0", way_out);
    else if (settings->gpu.own_place == CB_ON_DEVICE && !settings->gpu.assume_support &&
             !cb_gpu_is_supported(gpu->vendor))
        cb_fail(error,
                "the MPI library does not say that it takes %s device memory, and would most likely crash. "
                "Use a build "
                "that does, with its GPU support turned on; if it is mistaken, add --assume-gpu-support%s",
                cb_vendor_titles[gpu->vendor], way_out);
}

static bool check_options(const struct cb_program *program, const struct cb_settings *settings,
                          struct cb_error *error)
{
    const struct cb_gpu_settings *gpu = &settings->gpu;
    if (gpu->compute != CB_COMPUTE_CPU && !gpu->in_use)
        return cb_fail(error, "-r %s needs buffers on a GPU: add -d cuda or -d rocm",
                       cb_compute_names[gpu->compute]);
    if (gpu->in_use && settings->call.win_kind == CB_WIN_ALLOCATE)
        return cb_fail(error, "-w allocate gives host memory: use create or dynamic with buffers on a GPU");
    if (gpu->places[0] != gpu->places[1] &&
        (settings->ranks.pairs || program->benchmarks->family->ranks == CB_EQUAL_NODES))
        return cb_fail(error, "two kinds of buffer go by the halves of the ranks, which are not the two "
                              "sides here: give one kind twice");
    bool on_gpu = gpu->places[0] != CB_ON_HOST && gpu->places[0] != CB_PINNED && gpu->places[1] != CB_ON_HOST;
    if (!on_gpu &&
        (cb_expects(settings, CB_EXPECT_GPU_BUFFERS) || cb_expects(settings, CB_EXPECT_GPU_DIRECT)))
        return cb_fail_as(error, CB_UNEXPECTED, "expected %s, but buffers are in host memory%s%s",
                          cb_expects(settings, CB_EXPECT_GPU_BUFFERS) ? "device" : "gpu-direct",
                          cb_gpu()->fault[0] ? ": " : ". Ask for the GPU's with --memory=cuda or rocm",
                          cb_gpu()->fault);
    return true;
}

/* Fills in the ranks that share a device: the highest that shares with a lower one. */
static void find_sharing(struct cb_gpu_settings *settings, const struct cb_job *job)
{
    struct user {
        int rank;
        char device[sizeof cb_gpu()->pci_address];
    } own = {job->world.rank, ""};
    if (settings->own_place != CB_ON_HOST)
        memcpy(own.device, cb_gpu()->pci_address, sizeof own.device);
    int locals;
    MPI_Comm_size(job->placement.node_comm, &locals);
    struct user *all = cb_alloc(locals, sizeof *all);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, job->placement.node_comm);
    int64_t pair = 0;
    for (int i = 0; i < locals && own.device[0] && !pair; i++)
        if (all[i].rank < own.rank && strcmp(all[i].device, own.device) == 0)
            pair = (int64_t)own.rank << 32 | all[i].rank;
    free(all);
    pair = cb_channel_max(&job->world, pair);
    settings->sharers[0] = (int)(pair & INT32_MAX);
    settings->sharers[1] = (int)(pair >> 32);
}

/* OSU touches managed buffers in every iteration, and has one for each message. */
static void adapt(const struct cb_program *program, struct cb_settings *settings)
{
    for (int half = 0; half < 2; half++) {
        if (settings->gpu.places[half] != CB_MANAGED_ON_DEVICE &&
            settings->gpu.places[half] != CB_MANAGED_ON_HOST)
            continue;
        settings->data.multiple_buffers |= takes_words(program) && !cb_is_one_sided(program->benchmarks);
        settings->method.touch = settings->method.touch ? settings->method.touch : CB_TOUCH_WRITE;
    }
    cb_watchdog_explain_crashes(
        "The buffers are in GPU memory, which this MPI library most likely cannot take in that operation");
}

bool cb_place_buffers(const struct cb_program *program, struct cb_settings *settings,
                      const struct cb_job *job, struct cb_error *error)
{
    struct cb_gpu_settings *gpu = &settings->gpu;
    struct wish wish = wish_of(program, settings);
    if (!wants_gpu(wish))
        return check_options(program, settings, error);
    cb_watchdog_doing("opening the GPUs");
    gpu->vendor = (int)cb_channel_max(&job->world, cb_gpu_open(wish.vendor)->vendor);
    if (!gpu->vendor && !wish.binding)
        return check_options(program, settings, error);

    gpu->in_use = true;
    memcpy(gpu->places, wish.places, sizeof gpu->places);
    int64_t half =
        settings->ranks.pair_count == CB_UNSET ? job->placement.ranks / 2 : settings->ranks.pair_count;
    gpu->own_place = gpu->places[job->world.rank >= half];
    check_own(settings, wish, job->world.rank, error);
    if (!cb_channel_agree(&job->world, error) || !check_options(program, settings, error))
        return false;
    find_sharing(gpu, job);
    adapt(program, settings);
    return true;
}

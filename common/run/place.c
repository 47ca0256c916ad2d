#include "common/run/place.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/fabric/expect.h"
#include "common/fabric/sysfs.h"
#include "common/gpu/driver.h"

#include <stdio.h>
#include <string.h>

/* What the options ask for. */
struct request {
    enum cb_vendor vendor;   /* CB_NO_VENDOR accepts any */
    enum cb_place places[2]; /* for the first and the second half of the ranks */
    bool mandatory;          /* if not, host memory is used instead when no node has a GPU */
};

/* As in OSU, only its point-to-point and one-sided programs take last words such as "H D", which place each
 * side. */
static bool takes_words(const struct cb_program *program)
{
    return !program->tool && cb_dialect_of(program) == CB_OSU && !cb_is_collective(program->benchmarks) &&
           program->benchmarks->operation->ranks.workers == CB_NO_WORKERS;
}

/* The place of all buffers, where no last words say otherwise. */
static enum cb_place common_place(const struct cb_program *program, const struct cb_gpu_settings *gpu,
                                  bool named_gpu)
{
    /* In the order of cb_imb_memory_names. */
    static const enum cb_place by_imb_type[] = {CB_ON_HOST, CB_ON_HOST, CB_ON_DEVICE, CB_PINNED,
                                                CB_MANAGED_ON_DEVICE};
    if (gpu->imb_type)
        return by_imb_type[gpu->imb_type];
    if (gpu->memory || named_gpu)
        return CB_ON_DEVICE;
    if (!gpu->accelerator || takes_words(program))
        return CB_ON_HOST;
    return gpu->accelerator == CB_ACCELERATOR_MANAGED ? CB_MANAGED_ON_DEVICE : CB_ON_DEVICE;
}

/* `named_gpu` says that the program was called by a name such as IMB-MPI1-GPU. */
static struct request request_of(const struct cb_program *program, const struct cb_gpu_settings *gpu,
                                 bool named_gpu)
{
    struct request request = {.mandatory = gpu->memory || gpu->accelerator || gpu->imb_type || named_gpu};
    if (gpu->memory > CB_MEMORY_HOST)
        request.vendor = gpu->memory - CB_MEMORY_HOST;
    else if (gpu->accelerator != CB_ACCELERATOR_MANAGED)
        request.vendor = gpu->accelerator;
    /* --memory=host overrides all else. */
    for (int half = 0; half < 2 && gpu->memory != CB_MEMORY_HOST; half++)
        request.places[half] = takes_words(program) && gpu->word_count
                                   ? gpu->words[half % gpu->word_count]
                                   : common_place(program, gpu, named_gpu);
    return request;
}

static bool wants_gpu(struct request request)
{
    return request.places[0] != CB_ON_HOST || request.places[1] != CB_ON_HOST;
}

void cb_place_prepare(const struct cb_program *program, const struct cb_settings *settings)
{
    struct request request = request_of(program, &settings->gpu, settings->chosen.gpu);
    if (wants_gpu(request))
        cb_gpu_open(request.vendor);
}

static void check_own_gpu(const struct cb_gpu_settings *settings, struct request request, int rank,
                          struct cb_error *error)
{
    const struct cb_gpu *gpu = cb_gpu();
    const char *advice = request.mandatory ? "" : ". CB_MEMORY=host measures host memory instead";
    char host[CB_MAX_HOST];
    cb_own_host(host);
    if (settings->own_place == CB_ON_HOST)
        return;
    if (gpu->fault[0] || (request.vendor && request.vendor != gpu->vendor))
        cb_fail(error, "no GPU buffers for rank %d on %s: %s%s", rank, host,
                gpu->fault[0] ? gpu->fault : "it was given other options than rank 0", advice);
    else if (settings->own_place == CB_ON_DEVICE && !settings->assume_support &&
             !cb_gpu_is_supported(gpu->vendor))
        cb_fail(error,
                "the MPI library does not say that it takes %s device memory, and would most likely crash. "
                "Use a build that does, with its GPU support turned on; if it is mistaken, add "
                "--assume-gpu-support%s",
                cb_vendor_titles[gpu->vendor], advice);
}

enum { MAX_PCI_ADDRESS = 20 };

/* If this PCI device is a GPU, and `address` is still empty, puts the device's address there. A GPU is a
 * display controller (class 03) or an accelerator (class 12) from NVIDIA or AMD. The vendor is needed to
 * leave out a server's management chip, which is a display controller too. */
static void note_if_gpu(const char *folder, void *address)
{
    char vendor[16], class[16];
    if (!*(char *)address && cb_sysfs_text(vendor, sizeof vendor, folder, "vendor") &&
        cb_text_lists("0x10de 0x1002", vendor) && cb_sysfs_text(class, sizeof class, folder, "class") &&
        (cb_text_after(class, "0x03") || cb_text_after(class, "0x12")))
        snprintf(address, MAX_PCI_ADDRESS, "%s", strrchr(folder, '/') + 1);
}

/* Called by all ranks, when none has found a driver. Scripts pass D D to OSU's CPU build too, which ignores
 * the words. But on a node that has a GPU, the user means that GPU, and results for host memory would
 * mislead. */
static bool check_no_node_has_gpu(const struct cb_job *job, struct cb_error *error)
{
    char address[MAX_PCI_ADDRESS] = "", host[CB_MAX_HOST];
    int local_rank;
    MPI_Comm_rank(job->placement.node_comm, &local_rank);
    if (local_rank == 0)
        cb_sysfs_each("/sys/bus/pci/devices/*", note_if_gpu, address);
    cb_own_host(host);
    if (address[0])
        cb_fail(
            error,
            "no GPU buffers on %s: it has a GPU at PCI address %s, but %s. Install the driver, or start the "
            "container with the GPU. CB_MEMORY=host measures host memory instead",
            host, address, cb_gpu()->fault);
    return cb_channel_agree(&job->world, error);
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
        return cb_fail(
            error, "the two buffer places apply to the first and second half of the ranks, but the halves "
                   "are not the two sides of this benchmark. Give the same place twice, as in D D");
    bool on_gpu = gpu->places[0] != CB_ON_HOST && gpu->places[0] != CB_PINNED && gpu->places[1] != CB_ON_HOST;
    if (!on_gpu &&
        (cb_expects(settings, CB_EXPECT_GPU_BUFFERS) || cb_expects(settings, CB_EXPECT_GPU_DIRECT)))
        return cb_fail_as(error, CB_UNEXPECTED, "expected %s, but buffers are in host memory%s%s",
                          cb_expects(settings, CB_EXPECT_GPU_BUFFERS) ? "device" : "gpu-direct",
                          cb_gpu()->fault[0] ? ": " : ". Ask for GPU memory with --memory=cuda or rocm",
                          cb_gpu()->fault);
    return true;
}

/* Finds two ranks that use the same GPU, if there are any, for a warning. */
static void find_sharing(struct cb_gpu_settings *settings, const struct cb_job *job)
{
    struct user {
        int rank;
        char device[sizeof cb_gpu()->pci_address];
    } own = {job->world.rank, ""};
    if (settings->own_place != CB_ON_HOST)
        memcpy(own.device, cb_gpu()->pci_address, sizeof own.device);
    int node_ranks;
    struct user *all = cb_node_allgather(&job->placement, &own, sizeof own, &node_ranks);
    /* Both ranks in one number, so that one maximum brings a pair to every rank. */
    int64_t pair = 0;
    for (int i = 0; i < node_ranks && own.device[0] && !pair; i++)
        if (all[i].rank < own.rank && strcmp(all[i].device, own.device) == 0)
            pair = (int64_t)own.rank << 32 | all[i].rank;
    free(all);
    pair = cb_channel_max(&job->world, pair);
    settings->sharers[0] = (int)(pair & INT32_MAX);
    settings->sharers[1] = (int)(pair >> 32);
}

/* With managed memory, OSU writes to the buffers in every iteration, and has a buffer for each message. */
static void adapt_to_managed_memory(const struct cb_program *program, struct cb_settings *settings)
{
    for (int half = 0; half < 2; half++) {
        if (settings->gpu.places[half] != CB_MANAGED_ON_DEVICE &&
            settings->gpu.places[half] != CB_MANAGED_ON_HOST)
            continue;
        settings->data.multiple_buffers |= takes_words(program) && !cb_is_one_sided(program->benchmarks);
        settings->method.touch = settings->method.touch ? settings->method.touch : CB_TOUCH_WRITE;
    }
}

bool cb_place_buffers(const struct cb_program *program, struct cb_settings *settings,
                      const struct cb_job *job, struct cb_error *error)
{
    struct cb_gpu_settings *gpu = &settings->gpu;
    struct request request = request_of(program, &settings->gpu, settings->chosen.gpu);
    if (!wants_gpu(request))
        return check_options(program, settings, error);
    cb_watchdog_doing("opening the GPUs");
    gpu->vendor = (int)cb_channel_max(&job->world, cb_gpu_open(request.vendor)->vendor);
    if (!gpu->vendor && !request.mandatory)
        return check_no_node_has_gpu(job, error) && check_options(program, settings, error);

    gpu->in_use = true;
    memcpy(gpu->places, request.places, sizeof gpu->places);
    int64_t half =
        settings->ranks.pair_count == CB_UNSET ? job->placement.ranks / 2 : settings->ranks.pair_count;
    gpu->own_place = gpu->places[job->world.rank >= half];
    check_own_gpu(gpu, request, job->world.rank, error);
    if (!cb_channel_agree(&job->world, error) || !check_options(program, settings, error))
        return false;
    find_sharing(gpu, job);
    adapt_to_managed_memory(program, settings);
    cb_watchdog_explain_crashes(
        "The buffers are in GPU memory, which this MPI library most likely cannot take in that operation");
    return true;
}

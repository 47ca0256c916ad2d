#include "common/gpu/driver.h"

#include "common/base/error.h"
#include "common/base/host.h"
#include "common/base/launcher.h"
#include "common/base/numbers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct cb_gpu gpu;

/* clang-format off */
#define CALL(member, cuda, hip) {offsetof(struct cb_gpu_calls, member), {[CB_CUDA] = #cuda, [CB_ROCM] = #hip}}
static const struct {
    size_t offset;
    const char *names[CB_ROCM + 1];
} symbols[] = {
    CALL(init, cuInit, hipInit),
    CALL(device_count, cuDeviceGetCount, hipGetDeviceCount),
    CALL(device, cuDeviceGet, hipDeviceGet),
    CALL(device_name, cuDeviceGetName, hipDeviceGetName),
    CALL(pci_address, cuDeviceGetPCIBusId, hipDeviceGetPCIBusId),
    CALL(retain_context, cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain),
    CALL(set_context, cuCtxSetCurrent, hipCtxSetCurrent),
    CALL(free_bytes, cuMemGetInfo_v2, hipMemGetInfo),
    CALL(allocate, cuMemAlloc_v2, hipMalloc),
    CALL(allocate_managed, cuMemAllocManaged, hipMallocManaged),
    CALL(allocate_pinned, cuMemHostAlloc, hipHostMalloc),
    CALL(release, cuMemFree_v2, hipFree),
    CALL(release_pinned, cuMemFreeHost, hipHostFree),
    CALL(set_bytes, cuMemsetD8_v2, hipMemsetD8),
    CALL(set_words, cuMemsetD32_v2, hipMemsetD32),
    CALL(copy, cuMemcpyDtoD_v2, hipMemcpyDtoD),
    CALL(copy_in, cuMemcpyHtoD_v2, hipMemcpyHtoD),
    CALL(copy_out, cuMemcpyDtoH_v2, hipMemcpyDtoH),
    CALL(wait, cuStreamSynchronize, hipStreamSynchronize),
};
/* clang-format on */

/* Error codes of the drivers. */
enum { CUDA_STUB_LIBRARY = 34, NO_DEVICE = 100 };

static void *load(enum cb_vendor vendor)
{
    const char *names = vendor == CB_CUDA
                            ? "libcuda.so.1"
                            : "libamdhip64.so libamdhip64.so.7 libamdhip64.so.6 libamdhip64.so.5";
    void *library = NULL;
    for (char name[32]; !library && cb_text_next_word(&names, name, sizeof name);)
        library = cb_host_library(name, RTLD_NOW);
    return library;
}

static bool succeeds(int status, const char *what)
{
    if (status != 0)
        snprintf(gpu.fault, sizeof gpu.fault, "the %s driver cannot %s (error %d%s)",
                 cb_vendor_titles[gpu.vendor], what, status,
                 status == NO_DEVICE              ? ": no device is visible; ask the scheduler for one"
                 : status == CB_GPU_OUT_OF_MEMORY ? ": out of memory"
                                                  : "");
    return status == 0;
}

/* The scheduler's variables decide which devices the driver shows. */
static void choose_device(void)
{
    const struct cb_gpu_calls *calls = &gpu.calls;
    int device = 0;
    void *context = NULL;
    if (!succeeds(calls->device_count(&gpu.count), "count devices") ||
        !succeeds(gpu.count > 0 ? 0 : NO_DEVICE, "find a device"))
        return;
    gpu.ordinal = (int)cb_max(cb_launcher_local_rank(), 0) % gpu.count;
    if (succeeds(calls->device(&device, gpu.ordinal), "find the device") &&
        succeeds(calls->retain_context(&context, device), "open the device") &&
        succeeds(calls->set_context(context), "use the device")) {
        calls->device_name(gpu.name, sizeof gpu.name - 1, device);
        calls->pci_address(gpu.pci_address, sizeof gpu.pci_address - 1, device);
    }
}

static void open_driver(enum cb_vendor vendor)
{
    void *library = load(vendor);
    if (!library)
        return;
    gpu = (struct cb_gpu){.vendor = vendor};
    for (int i = 0; i < CB_LENGTH(symbols); i++) {
        void *function = dlsym(library, symbols[i].names[vendor]);
        memcpy((char *)&gpu.calls + symbols[i].offset, &function, sizeof function);
        if (!function)
            snprintf(gpu.fault, sizeof gpu.fault, "the %s driver lacks %s", cb_vendor_titles[vendor],
                     symbols[i].names[vendor]);
    }
    int status = gpu.fault[0] ? 0 : gpu.calls.init(0);
    /* The CUDA toolkit has a stub of the driver to link against. Finding that is the same as finding none. */
    if (vendor == CB_CUDA && status == CUDA_STUB_LIBRARY)
        gpu = (struct cb_gpu){0};
    else if (!gpu.fault[0] && succeeds(status, "start"))
        choose_device();
}

static void open_vendor(enum cb_vendor vendor)
{
    gpu = (struct cb_gpu){0};
    open_driver(vendor);
    if (!gpu.vendor)
        snprintf(gpu.fault, sizeof gpu.fault, "there is no %s",
                 vendor == CB_CUDA ? "CUDA driver (libcuda.so.1)" : "ROCm runtime (libamdhip64.so)");
}

/* A node may have both vendors' libraries, whatever GPU it has. So if neither works, both faults are given.
 */
static void open_any_vendor(void)
{
    open_vendor(CB_CUDA);
    if (!gpu.fault[0])
        return;
    struct cb_gpu cuda = gpu;
    open_vendor(CB_ROCM);
    if (!gpu.fault[0])
        return;
    if (!cuda.vendor && !gpu.vendor) {
        snprintf(gpu.fault, sizeof gpu.fault, "there is no GPU driver (libcuda.so.1 or libamdhip64.so)");
        return;
    }
    if (gpu.vendor) {
        cuda.vendor = cuda.vendor ? cuda.vendor : gpu.vendor;
        cb_text_append(cuda.fault, sizeof cuda.fault, ", and %s", gpu.fault);
    }
    gpu = cuda;
}

const struct cb_gpu *cb_gpu_open(enum cb_vendor vendor)
{
    static bool tried;
    if (!tried && vendor)
        open_vendor(vendor);
    else if (!tried)
        open_any_vendor();
    tried = true;
    return &gpu;
}

const struct cb_gpu *cb_gpu(void)
{
    return &gpu;
}

void cb_gpu_must(int status, const char *what)
{
    if (succeeds(status, what))
        return;
    fprintf(stderr, "cb: %s\n", gpu.fault);
    exit(CB_FAILED);
}

/* Open MPI has a function for each vendor. MPICH has one function for all, which takes 0 for CUDA and 2 for
 * HIP. It has MPIX_Query_cuda_support() too, but in MPICH 3.4 and the Cray MPICH built on it that function
 * aborts on a wrong assertion. */
bool cb_gpu_is_supported(enum cb_vendor vendor)
{
    int (*query_vendor)(void), (*query_by_number)(int, int *), answer = 0;
    void *found[] = {
        cb_host_symbol(vendor == CB_CUDA ? "MPIX_Query_cuda_support" : "MPIX_Query_rocm_support"),
        cb_host_symbol("MPIX_GPU_query_support")};
    memcpy(&query_vendor, &found[0], sizeof query_vendor);
    memcpy(&query_by_number, &found[1], sizeof query_by_number);
    if (query_by_number)
        return query_by_number(vendor == CB_CUDA ? 0 : 2, &answer) == 0 && answer;
    return query_vendor && query_vendor();
}

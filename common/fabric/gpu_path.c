#include "common/fabric/gpu_path.h"

#include "common/base/host.h"
#include "common/base/text.h"
#include "common/fabric/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Shares of the payload. Data counts as staged if a quarter of it was copied to or from the host: a library
 * may stage only part of a message, but its headers and handles are far less than that. A direct copy within
 * a node must account for nearly all of the data. */
enum { STAGED_PCT = 25, IPC_PCT = 90 };

const char *cb_gpu_path_name(enum cb_gpu_path path)
{
    static const char *const names[] = {"", "ipc(measured)", "rdma(measured)", "unknown", "staged(measured)"};
    return names[path];
}

enum cb_gpu_path cb_gpu_path_from_copies(const struct cb_gpu_evidence *gpu, bool same_node, bool by_ports)
{
    if (gpu->bytes == 0)
        return CB_NO_GPU;
    if (100 * gpu->copies.through_host >= STAGED_PCT * gpu->bytes)
        return CB_GPU_STAGED;
    /* Seeing no copy proves a direct path only if this library's copies would have been seen. */
    if (!gpu->copies_visible)
        return CB_GPU_UNKNOWN;
    if (same_node)
        return 100 * gpu->copies.within_devices >= IPC_PCT * gpu->bytes ? CB_GPU_IPC : CB_GPU_UNKNOWN;
    return by_ports ? CB_GPU_RDMA : CB_GPU_UNKNOWN;
}

/* Between nodes, the only sign of a direct path is that no copy was seen. That is worth something only if the
 * layer that drives the port copies with calls that cb sees, as UCX and Open MPI's ob1 do. The forced copy
 * does not show this, since a message to oneself need not reach that layer. Returns why the layer's copies
 * may be hidden, or NULL. */
static const char *why_transport_hides_copies(const struct cb_stack *stack)
{
    if (strcmp(stack->mtl, "psm2") == 0)
        return "PSM2 can stage GPU data with calls that cb cannot see";
    if (stack->provider[0] || stack->provider_is_hidden || (stack->opened[0] && !stack->ucx_transports[0]))
        return "libfabric can stage GPU data with calls that cb cannot see";
    if (!stack->ucx_transports[0] && strcmp(stack->pml, "ob1") != 0)
        return "the library does not name its transport, which may stage GPU data with calls that cb cannot "
               "see";
    return NULL;
}

enum cb_gpu_path cb_gpu_path_of(const struct cb_evidence *evidence)
{
    struct cb_path path = cb_path_of(evidence);
    /* A socket can send only from host memory, so TCP proves staging even if no copy was seen. */
    if (evidence->gpu.bytes > 0 && cb_tcp_carried_large_payload(evidence))
        return CB_GPU_STAGED;
    return cb_gpu_path_from_copies(&evidence->gpu, evidence->same_node,
                                   cb_path_is_rdma(path.kind) && path.known == CB_BY_MEASUREMENT &&
                                       !cb_fabric_of(path.kind)->software &&
                                       !why_transport_hides_copies(&evidence->stack));
}

enum cb_status cb_gpu_path_status(enum cb_gpu_path path)
{
    return path == CB_GPU_STAGED                       ? CB_UNEXPECTED
           : path == CB_GPU_IPC || path == CB_GPU_RDMA ? CB_OK
                                                       : CB_UNCONFIRMED;
}

static bool has_module(const char *name)
{
    char state[16], folder[64];
    snprintf(folder, sizeof folder, "/sys/module/%s", name);
    return cb_sysfs_text(state, sizeof state, folder, "initstate");
}

/* UCX_TLS lists the transports to use, or after a "^" those to leave out. */
static bool ucx_excludes_ipc(void)
{
    const char *transports = cb_host_variable("UCX_TLS");
    char words[300] = "";
    cb_text_append(words, sizeof words, "%s", transports ? transports + (*transports == '^') : "all");
    for (char *comma = words; (comma = strchr(comma, ','));)
        *comma = ' ';
    bool listed =
        cb_text_lists(words, "cuda_ipc") || cb_text_lists(words, "cuda") || cb_text_lists(words, "all");
    return listed == (transports && *transports == '^');
}

void cb_gpu_find_cause(struct cb_evidence *evidence)
{
    const char *ipc = cb_host_variable("OMPI_MCA_btl_smcuda_use_cuda_ipc"), *cause = "";
    bool ob1 = strcmp(evidence->stack.pml, "ob1") == 0;
    if (cb_path_crosses_kernel(cb_path_of(evidence).kind))
        cause = "the kernel's network stack cannot reach GPU memory";
    else if (evidence->same_node && evidence->stack.ucx_transports[0] && ucx_excludes_ipc())
        cause = "UCX_TLS leaves out cuda_ipc";
    else if (evidence->same_node && ob1 && ipc && strcmp(ipc, "0") == 0)
        cause = "btl_smcuda_use_cuda_ipc is off";
    else if (evidence->same_node)
        cause = ob1 ? "the smcuda BTL is not in use, or the ranks cannot see or reach each other's GPU"
                    : "the ranks cannot see or reach each other's GPU";
    else if (!has_module("nvidia_peermem") && !has_module("nv_peer_mem") && !has_module("efa_nv_peermem"))
        cause = "no peer-memory module (nvidia_peermem) is loaded, and the library did not use dma-buf";
    else
        cause = "the library has GPUDirect RDMA off, or finds the GPU too far from the port";
    snprintf(evidence->gpu.cause, sizeof evidence->gpu.cause, "%s", cause);
}

void cb_gpu_path_explain(const struct cb_evidence *evidence, char *text, size_t capacity)
{
    const char *hidden = evidence->same_node ? NULL : why_transport_hides_copies(&evidence->stack);
    if (cb_gpu_path_of(evidence) == CB_GPU_STAGED)
        snprintf(text, capacity, "GPU data is staged through host memory. Likely cause: %s",
                 evidence->gpu.cause);
    else if (evidence->gpu.bytes == 0)
        snprintf(text, capacity, "cb can follow only device memory: managed memory moves by page faults");
    else if (hidden)
        snprintf(text, capacity,
                 "%s. Use --expect=device,rdma instead, and compare the bandwidth with that of host memory",
                 hidden);
    else if (!evidence->gpu.copies_visible)
        snprintf(text, capacity,
                 "cb cannot see this library's copies between GPU and host. It sees none under ROCm, "
                 "and none that Open MPI 4 makes without UCX");
    else
        snprintf(text, capacity, "no copy through the host was seen, but %s",
                 evidence->same_node ? "no copy between GPUs was seen either"
                                     : "no RDMA port counted the bytes");
}

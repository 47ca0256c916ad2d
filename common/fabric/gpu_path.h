/* Decides from the evidence whether GPU data was staged through host memory. */
#ifndef CB_FABRIC_GPU_PATH_H
#define CB_FABRIC_GPU_PATH_H

#include "common/base/error.h"
#include "common/fabric/path.h"

enum cb_gpu_path {
    CB_NO_GPU,      /* no data was in device memory */
    CB_GPU_IPC,     /* copied from device to device, within a node */
    CB_GPU_RDMA,    /* moved by an RDMA port, straight from device memory */
    CB_GPU_UNKNOWN, /* the evidence proves neither a direct path nor staging */
    CB_GPU_STAGED,  /* copied through host memory */
};

/* The name with its basis, such as "staged(measured)". */
const char *cb_gpu_path_name(enum cb_gpu_path path);

/* Decides from the copies alone. `by_ports` says whether RDMA hardware counted the payload. */
enum cb_gpu_path cb_gpu_path_from_copies(const struct cb_gpu_evidence *gpu, bool same_node, bool by_ports);

/* Decides from all the evidence of a probe. */
enum cb_gpu_path cb_gpu_path_of(const struct cb_evidence *evidence);

/* Whether the path meets --expect=gpu-direct. */
enum cb_status cb_gpu_path_status(enum cb_gpu_path path);

/* For a path that is staged or unknown, describes what was seen and the likely cause. */
void cb_gpu_path_explain(const struct cb_evidence *evidence, char *text, size_t capacity);

/* For staged data, puts the likely cause into evidence->gpu.cause. Call it on the rank that probed, since it
 * reads that rank's environment. */
void cb_gpu_find_cause(struct cb_evidence *evidence);

#endif

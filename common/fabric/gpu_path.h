/* Whether data in GPU memory went through the host: a pure function of the copies that were seen. */
#ifndef CB_FABRIC_GPU_PATH_H
#define CB_FABRIC_GPU_PATH_H

#include "common/base/error.h"
#include "common/fabric/path.h"

enum cb_gpu_path { CB_NO_GPU, CB_GPU_IPC, CB_GPU_RDMA, CB_GPU_UNKNOWN, CB_GPU_STAGED };

/* With its basis, such as "staged(measured)". */
const char *cb_gpu_path_name(enum cb_gpu_path path);

/* `by_ports`: RDMA ports counted the bytes. */
enum cb_gpu_path cb_gpu_path_judge(const struct cb_gpu_evidence *gpu, bool same_node, bool by_ports);
enum cb_gpu_path cb_gpu_path_of(const struct cb_evidence *evidence);

/* For --expect=gpu-direct. */
enum cb_status cb_gpu_path_status(enum cb_gpu_path path);

/* What was seen of a path that is staged or unknown, and the likely cause. */
void cb_gpu_path_explain(const struct cb_evidence *evidence, char *text, size_t capacity);

/* The same for settings of the caller's own, to go into the evidence. */
void cb_gpu_hint(struct cb_evidence *evidence);

#endif

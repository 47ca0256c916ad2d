/* What the header says about buffers on a GPU, and whether their data takes the path that --expect asks for.
 * Data is "staged" if the MPI library copies it through host memory. */
#ifndef CB_REPORT_GPU_H
#define CB_REPORT_GPU_H

#include "common/report/launch.h"

/* Adds the launch's facts and warnings about GPUs. */
void cb_gpu_describe(struct cb_launch *launch);

/* Checks --expect=gpu-direct for the tables whose copies were counted during their own operation. For
 * messages between pairs, the transport probe checks it. */
bool cb_gpu_expect(const struct cb_launch *launch, struct cb_error *error);

#endif

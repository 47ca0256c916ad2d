/* What the header says of buffers on a GPU, and whether their path is as expected. */
#ifndef CB_REPORT_GPU_H
#define CB_REPORT_GPU_H

#include "common/report/launch.h"

void cb_gpu_describe(struct cb_launch *launch);

/* Of the operations that were watched; pairs are held to --expect with the rest of their path. */
bool cb_gpu_expect(const struct cb_launch *launch, struct cb_error *error);

#endif

/* Counts the copies that the MPI library asks of the CUDA driver, by standing between the two as the fabric's
 * hooks do. A library that loads the driver by name, or uses the runtime API or kernels, is not seen. */
#ifndef CB_GPU_COPIES_H
#define CB_GPU_COPIES_H

#include <stdint.h>

/* In bytes. */
struct cb_gpu_copies {
    int64_t through_host, within_devices;
};

/* Outside these two, a copy costs one more jump. */
void cb_gpu_copies_begin(void);
struct cb_gpu_copies cb_gpu_copies_end(void);

#endif

/* Counts the bytes that the MPI library copies to, from and within CUDA device memory.
 *
 * cb defines the copy functions of the CUDA driver, the CUDA runtime and GDRCopy itself, so the dynamic
 * linker sends the library's calls here first, as in fabric/hooks.h. Copies are not seen if the library looks
 * the functions up with dlsym(), has the runtime linked in statically, or copies with kernels. */
#ifndef CB_GPU_COPIES_H
#define CB_GPU_COPIES_H

#include <stdint.h>

struct cb_gpu_copies {
    int64_t through_host;   /* bytes copied between a device and host memory, in either direction */
    int64_t within_devices; /* bytes copied from device memory to device memory */
};

/* Copies are counted only between these two calls. At other times a hook only passes the call on. */
void cb_gpu_copies_begin(void);
struct cb_gpu_copies cb_gpu_copies_end(void);

#endif

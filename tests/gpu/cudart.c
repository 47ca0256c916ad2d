/* A stand-in for the CUDA runtime, libcudart.so.11.0, over the stand-in driver: enough for UCX 1.16. Like the
 * real runtime, it looks the driver's functions up by name, so hooks on those do not see its copies. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* The driver's function of the same meaning takes the same parameters. */
#define FORWARD(name, driver_name, parameters, ...)                                                          \
    int name parameters                                                                                      \
    {                                                                                                        \
        __typeof__(name) *function;                                                                          \
        void *found = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #driver_name);                                \
        memcpy(&function, &found, sizeof found);                                                             \
        return function(__VA_ARGS__);                                                                        \
    }

FORWARD(cudaGetDeviceCount, cuDeviceGetCount, (int *count), count)
FORWARD(cudaHostRegister, cuMemHostRegister_v2, (void *p, size_t size, unsigned flags), p, size, flags)
FORWARD(cudaHostUnregister, cuMemHostUnregister, (void *p), p)
static FORWARD(copy, cuMemcpyAsync, (void *to, const void *from, size_t size, void *stream), to, from, size,
               stream)
    FORWARD(cudaStreamCreateWithFlags, cuStreamCreate, (void **stream, unsigned flags), stream, flags)
        FORWARD(cudaStreamDestroy, cuStreamDestroy_v2, (void *stream), stream)
            FORWARD(cudaStreamSynchronize, cuStreamSynchronize, (void *stream), stream)
                FORWARD(cudaEventCreateWithFlags, cuEventCreate, (void **event, unsigned flags), event, flags)
                    FORWARD(cudaEventDestroy, cuEventDestroy_v2, (void *event), event)
                        FORWARD(cudaEventRecord, cuEventRecord, (void *event, void *stream), event, stream)
                            FORWARD(cudaEventQuery, cuEventQuery, (void *event), event)

                                const char *cudaGetErrorString(int error)
{
    return error ? "stand-in error" : "no error";
}

int cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream)
{
    return copy(to, from, size, stream);
}

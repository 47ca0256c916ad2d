/* A stand-in for ROCm's runtime, libamdhip64.so, whose device memory is the host's: no MPI library here takes
 * another. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With STANDIN_DEVICES=0 it fails, as the real runtime does on a node without an AMD GPU. */
int hipInit(unsigned flags)
{
    const char *devices = getenv("STANDIN_DEVICES");
    return devices && *devices == '0' ? 101 : 0;
}
int hipGetDeviceCount(int *count)
{
    return *count = 2, 0;
}
int hipDeviceGet(int *device, int ordinal)
{
    return *device = ordinal, 0;
}
int hipDeviceGetName(char *name, int size, int device)
{
    return snprintf(name, (size_t)size, "Stand-in") < 0;
}
int hipDeviceGetPCIBusId(char *id, int size, int device)
{
    return snprintf(id, (size_t)size, "0000:%02x:00.0", device) < 0;
}
int hipDevicePrimaryCtxRetain(void **context, int device)
{
    return *context = NULL, 0;
}
int hipCtxSetCurrent(void *context)
{
    return 0;
}
int hipMemGetInfo(size_t *free_bytes, size_t *all)
{
    return *free_bytes = *all = (size_t)1 << 34, 0;
}
int hipMalloc(void **p, size_t size)
{
    return !(*p = malloc(size));
}
int hipMallocManaged(void **p, size_t size, unsigned flags)
{
    return hipMalloc(p, size);
}
int hipHostMalloc(void **p, size_t size, unsigned flags)
{
    return hipMalloc(p, size);
}
int hipFree(void *p)
{
    return free(p), 0;
}
int hipHostFree(void *p)
{
    return hipFree(p);
}
int hipMemsetD8(void *p, unsigned char value, size_t count)
{
    return !memset(p, value, count);
}
int hipMemcpyDtoD(void *to, const void *from, size_t size)
{
    return !memcpy(to, from, size);
}
int hipMemcpyHtoD(void *to, const void *from, size_t size)
{
    return hipMemcpyDtoD(to, from, size);
}
int hipMemcpyDtoH(void *to, const void *from, size_t size)
{
    return hipMemcpyDtoD(to, from, size);
}
int hipStreamSynchronize(void *stream)
{
    return 0;
}

int hipMemsetD32(int *p, int value, size_t count)
{
    while (count--)
        *p++ = value;
    return 0;
}

/* A stand-in for GDRCopy, to be preloaded. No library here uses GDRCopy, so this also plays a library that
 * stages data with it: each copy between devices is accompanied by a call of gdr_copy_from_mapping(). */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include <dlfcn.h>
#include <stddef.h>

int gdr_copy_from_mapping(unsigned long mapping, void *host, const void *mapped, size_t size)
{
    return 0;
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t size, void *stream)
{
    __typeof__(cuMemcpyDtoDAsync_v2) *driver;
    *(void **)&driver = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuMemcpyDtoDAsync_v2");
    gdr_copy_from_mapping(0, NULL, from, size);
    return driver(to, from, size, stream);
}

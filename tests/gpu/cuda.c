/* A stand-in for the CUDA driver, libcuda.so.1: enough for Open MPI 5 and UCX to move "device" buffers
 * without a GPU.
 *
 * Each allocation is a memfd mapped twice: the program gets the PROT_NONE mapping, and copies use the other.
 * Blocking calls that a real driver only begins are not done until someone waits for them. Work on the
 * library's own streams is done at once, and so does not see theirs.
 *
 *   STANDIN_DEVICES=N    number of devices (1); with 0, cuInit fails
 *   STANDIN_MIB=N        free memory of each (16384)
 *   STANDIN_NO_WAIT=1    waiting does nothing, as if cb had forgotten to
 *   STANDIN_FLIP=N       flips a bit in each copy of N bytes or more that the library makes to a device
 *   STANDIN_DELAY_US=N   each of those copies takes this long */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    OK,
    INVALID_VALUE,
    OUT_OF_MEMORY,
    NOT_INITIALIZED,
    NO_DEVICE = 100,
    INVALID_DEVICE,
    INVALID_CONTEXT = 201,
    NOT_FOUND = 500,
    NOT_SUPPORTED = 801
};
enum { MAX_DEVICES = 16, MAX_BLOCKS = 1024, MAX_DEPTH = 16 };
typedef unsigned long long address;

static struct context {
    atomic_int references;
} contexts[MAX_DEVICES];
static _Thread_local struct context *stack[MAX_DEPTH];
static _Thread_local int top;
static int devices;

static struct block {
    char *device, *bytes;
    size_t size;
    int fd, ordinal;
    unsigned long long id;
} blocks[MAX_BLOCKS];
static int block_count;
static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;

#define NEED_INIT()                                                                                          \
    do {                                                                                                     \
        if (!devices)                                                                                        \
            return NOT_INITIALIZED;                                                                          \
    } while (0)
#define NEED_DEVICE(d)                                                                                       \
    do {                                                                                                     \
        NEED_INIT();                                                                                         \
        if ((d) < 0 || (d) >= devices)                                                                       \
            return INVALID_DEVICE;                                                                           \
    } while (0)
#define NEED_CONTEXT()                                                                                       \
    do {                                                                                                     \
        NEED_INIT();                                                                                         \
        if (!stack[top])                                                                                     \
            return INVALID_CONTEXT;                                                                          \
    } while (0)

static char *pointer_to(address p)
{
    char *pointer;
    memcpy(&pointer, &p, sizeof pointer);
    return pointer;
}

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

/* Writes to device memory that have not landed yet, oldest first. */
static struct late {
    char *target, *bytes;
    size_t size;
    struct late *next;
} * late_writes, **late_end = &late_writes;

/* Returns where to put the bytes. */
static void *write_late(char *target, size_t size)
{
    struct late *write = malloc(sizeof *write);
    *write = (struct late){target, malloc(size), size, NULL};
    pthread_mutex_lock(&table);
    *late_end = write;
    late_end = &write->next;
    pthread_mutex_unlock(&table);
    return write->bytes;
}

static void land_writes(void)
{
    pthread_mutex_lock(&table);
    while (late_writes) {
        struct late *write = late_writes;
        late_writes = write->next;
        memcpy(write->target, write->bytes, write->size);
        free(write->bytes);
        free(write);
    }
    late_end = &late_writes;
    pthread_mutex_unlock(&table);
}

static int wait_for_default_stream(void)
{
    if (!setting("STANDIN_NO_WAIT", 0))
        land_writes();
    return OK;
}

/* Devices and contexts */

int cuInit(unsigned flags)
{
    int count = (int)setting("STANDIN_DEVICES", 1);
    devices = count < 0 ? 0 : count > MAX_DEVICES ? MAX_DEVICES : count;
    return devices ? OK : NO_DEVICE;
}

int cuDriverGetVersion(int *version)
{
    return *version = 13000, OK;
}
int cuGetErrorString(int error, const char **text)
{
    return *text = error ? "stand-in error" : "no error", OK;
}
int cuGetErrorName(int error, const char **text)
{
    return *text = error ? "STANDIN_ERROR" : "CUDA_SUCCESS", OK;
}
int cuDeviceGetCount(int *count)
{
    NEED_INIT();
    return *count = devices, OK;
}
int cuDeviceGet(int *device, int ordinal)
{
    NEED_DEVICE(ordinal);
    return *device = ordinal, OK;
}
int cuDeviceGetName(char *name, int size, int d)
{
    NEED_DEVICE(d);
    snprintf(name, size, "Stand-in GPU");
    return OK;
}
int cuDeviceGetPCIBusId(char *id, int size, int d)
{
    NEED_DEVICE(d);
    snprintf(id, size, "0000:%02x:00.0", 0xe0 + d);
    return OK;
}
int cuDeviceGetUuid_v2(char *uuid, int d)
{
    NEED_DEVICE(d);
    memset(uuid, d + 1, 16);
    return OK;
}
int cuDeviceGetUuid(char *uuid, int d) __attribute__((alias("cuDeviceGetUuid_v2")));
int cuDeviceTotalMem_v2(size_t *bytes, int d)
{
    NEED_DEVICE(d);
    return *bytes = (size_t)16 << 30, OK;
}
int cuDeviceCanAccessPeer(int *can, int d, int peer)
{
    NEED_DEVICE(d);
    return *can = d != peer, OK;
}

int cuDeviceGetAttribute(int *value, int attribute, int d)
{
    enum { PCI_BUS_ID = 33, UNIFIED_ADDRESSING = 41, MAJOR = 75 };
    NEED_DEVICE(d);
    *value = attribute == PCI_BUS_ID ? 0xe0 + d : attribute == MAJOR ? 9 : attribute == UNIFIED_ADDRESSING;
    return OK;
}

int cuDevicePrimaryCtxRetain(struct context **c, int d)
{
    NEED_DEVICE(d);
    (*c = &contexts[d])->references++;
    return OK;
}
int cuDevicePrimaryCtxRelease_v2(int d)
{
    NEED_DEVICE(d);
    contexts[d].references--;
    return OK;
}
int cuDevicePrimaryCtxGetState(int d, unsigned *flags, int *active)
{
    NEED_DEVICE(d);
    return *flags = 0, *active = contexts[d].references > 0, OK;
}
int cuCtxGetCurrent(struct context **c)
{
    NEED_INIT();
    return *c = stack[top], OK;
}
int cuCtxSetCurrent(struct context *c)
{
    NEED_INIT();
    return stack[top] = c, OK;
}
int cuCtxPushCurrent_v2(struct context *c)
{
    NEED_INIT();
    return c && top + 1 < MAX_DEPTH ? stack[++top] = c, OK : INVALID_VALUE;
}
int cuCtxGetDevice(int *d)
{
    NEED_CONTEXT();
    return *d = (int)(stack[top] - contexts), OK;
}
int cuCtxSynchronize(void)
{
    NEED_CONTEXT();
    return wait_for_default_stream();
}
int cuCtxSetFlags(unsigned flags)
{
    NEED_CONTEXT();
    return OK;
}

int cuCtxPopCurrent_v2(struct context **c)
{
    NEED_CONTEXT();
    if (c)
        *c = stack[top];
    stack[top] = NULL;
    top -= top > 0;
    return OK;
}

int cuCtxGetId(struct context *c, unsigned long long *id)
{
    NEED_INIT();
    c = c ? c : stack[top];
    return c ? *id = c - contexts + 1, OK : INVALID_CONTEXT;
}

/* Memory */

/* A copy of the block that holds p; its size is 0 if p is host memory. */
static struct block find(address p)
{
    struct block found = {0};
    pthread_mutex_lock(&table);
    for (int i = 0; i < block_count && !found.size; i++)
        if (p - (address)blocks[i].device < blocks[i].size)
            found = blocks[i];
    pthread_mutex_unlock(&table);
    return found;
}

/* Takes over fd. No lock is held during mmap, because UCX hooks it. */
static int attach(address *p, int fd, size_t size, int ordinal)
{
    static atomic_ullong last_id;
    struct block b = {mmap(NULL, size, PROT_NONE, MAP_SHARED, fd, 0),
                      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
                      size,
                      fd,
                      ordinal,
                      ++last_id};
    pthread_mutex_lock(&table);
    bool good = b.device != MAP_FAILED && b.bytes != MAP_FAILED && block_count < MAX_BLOCKS;
    if (good)
        blocks[block_count++] = b;
    pthread_mutex_unlock(&table);
    if (good)
        return *p = (address)b.device, OK;
    munmap(b.device, size), munmap(b.bytes, size), close(fd);
    return OUT_OF_MEMORY;
}

static int detach(address p)
{
    struct block b = {0};
    pthread_mutex_lock(&table);
    for (int i = 0; i < block_count && !b.size; i++)
        if ((address)blocks[i].device == p)
            b = blocks[i], blocks[i] = blocks[--block_count];
    pthread_mutex_unlock(&table);
    if (!b.size)
        return INVALID_VALUE;
    munmap(b.device, b.size), munmap(b.bytes, b.size), close(b.fd);
    return OK;
}

int cuMemAlloc_v2(address *p, size_t size)
{
    NEED_CONTEXT();
    if (!size)
        return INVALID_VALUE;
    int fd = memfd_create("standin-device", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, (off_t)size) != 0)
        return close(fd), OUT_OF_MEMORY;
    return attach(p, fd, size, (int)(stack[top] - contexts));
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *all)
{
    NEED_CONTEXT();
    return *free_bytes = *all = (size_t)setting("STANDIN_MIB", 16384) << 20, OK;
}

/* Managed memory is the host's here. */
int cuMemAllocManaged(void **p, size_t size, unsigned flags)
{
    NEED_CONTEXT();
    return posix_memalign(p, 4096, size) ? OUT_OF_MEMORY : OK;
}
int cuMemHostAlloc(void **p, size_t size, unsigned flags)
{
    return cuMemAllocManaged(p, size, flags);
}

int cuMemFree_v2(address p)
{
    NEED_INIT();
    land_writes();
    if (detach(p) != OK)
        free(pointer_to(p));
    return OK;
}

int cuMemHostRegister_v2(void *p, size_t size, unsigned flags)
{
    NEED_CONTEXT();
    return OK;
}
int cuMemHostUnregister(void *p)
{
    NEED_INIT();
    return OK;
}
int cuMemHostGetDevicePointer_v2(address *p, void *host, unsigned flags)
{
    NEED_CONTEXT();
    return *p = (address)host, OK;
}
int cuMemAllocHost_v2(void **p, size_t size)
{
    NEED_CONTEXT();
    return posix_memalign(p, 4096, size) ? OUT_OF_MEMORY : OK;
}
int cuMemFreeHost(void *p)
{
    NEED_INIT();
    free(p);
    return OK;
}

int cuMemGetAddressRange_v2(address *base, size_t *size, address p)
{
    NEED_CONTEXT();
    struct block b = find(p);
    if (b.size && base)
        *base = (address)b.device;
    if (b.size && size)
        *size = b.size;
    return b.size ? OK : NOT_FOUND;
}

static int describe(void *value, int attribute, address p, struct block b)
{
    enum {
        CONTEXT = 1,
        MEMORY_TYPE,
        DEVICE_POINTER,
        SYNC_MEMOPS = 6,
        BUFFER_ID,
        IS_MANAGED,
        ORDINAL,
        LEGACY_IPC,
        RANGE_START,
        RANGE_SIZE,
        MAPPED,
        HANDLE_TYPES,
        MEMPOOL = 17
    };
    switch (attribute) {
    case CONTEXT:
        return *(void **)value = b.size ? &contexts[b.ordinal] : NULL, OK;
    case MEMORY_TYPE:
        return *(unsigned *)value = b.size ? 2 : 0, OK;
    case DEVICE_POINTER:
        return *(address *)value = b.size ? p : 0, OK;
    case SYNC_MEMOPS:
    case LEGACY_IPC:
    case MAPPED:
        return *(unsigned *)value = b.size != 0, OK;
    case BUFFER_ID:
        return *(unsigned long long *)value = b.id, OK;
    case IS_MANAGED:
    case HANDLE_TYPES:
        return *(unsigned *)value = 0, OK;
    case ORDINAL:
        return *(int *)value = b.size ? b.ordinal : -2, OK;
    case RANGE_START:
        return *(address *)value = (address)b.device, OK;
    case RANGE_SIZE:
        return *(size_t *)value = b.size, OK;
    case MEMPOOL:
        return *(void **)value = NULL, OK;
    }
    return INVALID_VALUE;
}

/* For plain host memory this one fails, while the next succeeds with empty values. */
int cuPointerGetAttribute(void *value, int attribute, address p)
{
    NEED_INIT();
    struct block b = find(p);
    return b.size ? describe(value, attribute, p, b) : INVALID_VALUE;
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **values, address p)
{
    NEED_INIT();
    struct block b = find(p);
    int status = OK;
    for (unsigned i = 0; i < count && !status; i++)
        status = describe(values[i], attributes[i], p, b);
    return status;
}

int cuPointerSetAttribute(const void *value, int attribute, address p)
{
    NEED_INIT();
    return find(p).size ? OK : INVALID_VALUE;
}

/* Copies */

enum side { HOST, DEVICE, EITHER };

/* Where the bytes are, or NULL if the range overruns its block or is not the host's as it should be. */
static char *reach(address p, size_t size, enum side *side)
{
    struct block b = find(p);
    if (*side == HOST && b.size)
        return NULL;
    *side = b.size ? DEVICE : HOST;
    size_t offset = p - (address)b.device;
    return !b.size ? pointer_to(p) : size <= b.size - offset ? b.bytes + offset : NULL;
}

static int copy(address to, enum side to_side, address from, enum side from_side, size_t size, bool blocking)
{
    if (!size)
        return OK;
    char *target = reach(to, size, &to_side), *source = reach(from, size, &from_side);
    if (!target || !source)
        return INVALID_VALUE;
    if (blocking && (from_side == DEVICE || to_side == HOST))
        land_writes();
    memmove(blocking && to_side == DEVICE ? write_late(target, size) : target, source, size);
    if (!blocking && to_side == DEVICE) {
        target[size / 2] = (char)(target[size / 2] ^ (size >= (size_t)setting("STANDIN_FLIP", INT64_MAX)));
        if (setting("STANDIN_DELAY_US", 0))
            usleep((unsigned)setting("STANDIN_DELAY_US", 0));
    }
    return OK;
}

#define COPY(name, async_name, to_side, from_side)                                                           \
    int name(address to, address from, size_t size)                                                          \
    {                                                                                                        \
        NEED_CONTEXT();                                                                                      \
        return copy(to, to_side, from, from_side, size, true);                                               \
    }                                                                                                        \
    int async_name(address to, address from, size_t size, void *stream)                                      \
    {                                                                                                        \
        NEED_INIT();                                                                                         \
        return stream || stack[top] ? copy(to, to_side, from, from_side, size, false) : INVALID_CONTEXT;     \
    }
COPY(cuMemcpy, cuMemcpyAsync, EITHER, EITHER)
COPY(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, DEVICE, HOST)
COPY(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, HOST, DEVICE)
COPY(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, DEVICE, DEVICE)

static int set(address p, const void *value, size_t width, size_t count)
{
    NEED_CONTEXT();
    char *target = reach(p, count * width, &(enum side){DEVICE});
    if (!count || !target || p % width)
        return count ? INVALID_VALUE : OK;
    char *bytes = write_late(target, count * width);
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + i * width, value, width);
    return OK;
}

int cuMemsetD8_v2(address p, unsigned char value, size_t count)
{
    return set(p, &value, sizeof value, count);
}
int cuMemsetD32_v2(address p, unsigned value, size_t count)
{
    return set(p, &value, sizeof value, count);
}

/* Streams and events */

int cuStreamCreate(void **stream, unsigned flags)
{
    NEED_CONTEXT();
    return (*stream = malloc(1)) ? OK : OUT_OF_MEMORY;
}
int cuStreamDestroy_v2(void *stream)
{
    NEED_INIT();
    free(stream);
    return OK;
}
int cuStreamSynchronize(void *stream)
{
    NEED_INIT();
    return stream ? OK : wait_for_default_stream();
}
int cuStreamQuery(void *stream)
{
    NEED_INIT();
    return OK;
}
int cuStreamWaitEvent(void *stream, void *event, unsigned flags)
{
    NEED_INIT();
    return OK;
}
int cuStreamAddCallback(void *stream, void (*call)(void *, int, void *), void *data, unsigned flags)
{
    NEED_INIT();
    call(stream, OK, data);
    return OK;
}
int cuEventCreate(void **event, unsigned flags)
{
    NEED_CONTEXT();
    return (*event = malloc(1)) ? OK : OUT_OF_MEMORY;
}
int cuEventDestroy_v2(void *event)
{
    NEED_INIT();
    free(event);
    return OK;
}
int cuEventRecord(void *event, void *stream)
{
    NEED_INIT();
    return OK;
}
int cuEventQuery(void *event)
{
    NEED_INIT();
    return OK;
}
int cuEventSynchronize(void *event)
{
    NEED_INIT();
    return OK;
}

/* Sharing between the ranks of one job: the handle names the owner's memfd. */

struct handle {
    int pid, fd, ordinal;
    size_t size;
    unsigned long long id;
    char unused[32];
};
_Static_assert(sizeof(struct handle) == 64, "the size of CUipcMemHandle");

int cuIpcGetMemHandle(struct handle *handle, address p)
{
    NEED_CONTEXT();
    struct block b = find(p);
    memset(handle, 0, sizeof *handle); /* handles are compared with memcmp, padding included */
    handle->pid = getpid(), handle->fd = b.fd, handle->ordinal = b.ordinal, handle->size = b.size,
    handle->id = b.id;
    return b.size ? OK : INVALID_VALUE;
}

int cuIpcOpenMemHandle_v2(address *p, struct handle handle, unsigned flags)
{
    NEED_CONTEXT();
    if (handle.pid == getpid())
        return INVALID_CONTEXT;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", handle.pid, handle.fd);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    return fd < 0 ? INVALID_VALUE : attach(p, fd, handle.size, handle.ordinal);
}

int cuIpcOpenMemHandle(address *p, struct handle handle, unsigned flags)
    __attribute__((alias("cuIpcOpenMemHandle_v2")));

int cuIpcCloseMemHandle(address p)
{
    NEED_INIT();
    return detach(p);
}
int cuIpcGetEventHandle(void *handle, void *event)
{
    NEED_INIT();
    memset(handle, 0, 64);
    return OK;
}

int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *result)
{
    char newer[128];
    snprintf(newer, sizeof newer, "%s_v2", name);
    void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    *function = dlsym(self, newer);
    *function = *function ? *function : dlsym(self, name);
    dlclose(self);
    if (result)
        *result = !*function;
    return OK;
}

/* The plug-ins are linked with BIND_NOW, so these must exist. */
#define FAILS(name, error)                                                                                   \
    int name(void)                                                                                           \
    {                                                                                                        \
        return error;                                                                                        \
    }
FAILS(cuMemRetainAllocationHandle, INVALID_VALUE)
FAILS(cuGetProcAddress, NOT_FOUND)
FAILS(cuIpcOpenEventHandle, NOT_SUPPORTED)
FAILS(cuMemAddressFree, NOT_SUPPORTED)
FAILS(cuMemAddressReserve, NOT_SUPPORTED)
FAILS(cuMemCreate, NOT_SUPPORTED)
FAILS(cuMemExportToShareableHandle, NOT_SUPPORTED)
FAILS(cuMemGetAccess, NOT_SUPPORTED)
FAILS(cuMemGetAllocationGranularity, NOT_SUPPORTED)
FAILS(cuMemGetAllocationPropertiesFromHandle, NOT_SUPPORTED)
FAILS(cuMemImportFromShareableHandle, NOT_SUPPORTED)
FAILS(cuMemMap, NOT_SUPPORTED)
FAILS(cuMemPoolDestroy, NOT_SUPPORTED)
FAILS(cuMemPoolExportPointer, NOT_SUPPORTED)
FAILS(cuMemPoolExportToShareableHandle, NOT_SUPPORTED)
FAILS(cuMemPoolGetAccess, NOT_SUPPORTED)
FAILS(cuMemPoolImportFromShareableHandle, NOT_SUPPORTED)
FAILS(cuMemPoolImportPointer, NOT_SUPPORTED)
FAILS(cuMemPoolSetAccess, NOT_SUPPORTED)
FAILS(cuMemRangeGetAttribute, NOT_SUPPORTED)
FAILS(cuMemRelease, NOT_SUPPORTED)
FAILS(cuMemSetAccess, NOT_SUPPORTED)
FAILS(cuMemUnmap, NOT_SUPPORTED)

/* Opens libfabric's shm provider after MPI has opened another, as the efa provider does for its own use from
 * libfabric 1.18 on. It is built alone, without shim.h. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

/* libfabric's struct fi_fabric_attr */
struct attributes {
    void *fabric;
    const char *name, *provider;
    uint32_t provider_version, api_version;
};

int fi_fabric(struct attributes *attributes, void **fabric, void *context);

int MPI_Init(int *argc, char ***argv)
{
    __typeof__(MPI_Init) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init");
    int status = next(argc, argv);
    void *fabric;
    if (fi_fabric(&(struct attributes){.name = "shm", .provider = "shm", .api_version = 1 << 16 | 5}, &fabric,
                  NULL) != 0)
        abort();
    return status;
}

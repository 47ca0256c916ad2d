/* Plays an RDMA device for a rank whose CB_SYSROOT is a fixture, and gives each rank a node of its own.
 *
 *   SHIM_DEVICE_FILE     the device file to hold open, below the root
 *   SHIM_DEVICE_COUNTER  the counter to move with what the chosen calls receive, below the root
 *   SHIM_DEVICE_UNIT     bytes a count (1)
 *   SHIM_DEVICE_SUFFIX   text after the count */
#include "shim.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char shim_name[] = "DEVICE";

static const char *below_root(const char *key)
{
    static char path[4096];
    const char *root = getenv("CB_SYSROOT");
    snprintf(path, sizeof path, "%s/%s", root ? root : "", shim_text(key, "none"));
    return path;
}

int MPI_Get_processor_name(char *name, int *length)
{
    *length = snprintf(name, MPI_MAX_PROCESSOR_NAME, "host%d", shim_world_rank());
    return MPI_SUCCESS;
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *node)
{
    (void)type;
    (void)info;
    open(below_root("FILE"), O_RDONLY | O_CLOEXEC);
    return PMPI_Comm_split(comm, shim_world_rank(), key, node);
}

void shim_before(const struct shim_call *call)
{
    (void)call;
}

void shim_after(const struct shim_call *call)
{
    static int64_t received;
    received += shim_bytes(call);
    FILE *counter = fopen(below_root("COUNTER"), "r+");
    if (!counter)
        return;
    fprintf(counter, "%" PRId64 "%s\n", 1000 + received / shim_number("UNIT", 1), shim_text("SUFFIX", ""));
    fclose(counter);
}

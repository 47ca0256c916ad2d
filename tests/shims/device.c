/* Plays an RDMA device for a rank whose CB_SYSROOT is a fixture, and deals the ranks out to made-up nodes.
 *
 *   SHIM_DEVICE_RANKS    ranks a node (1)
 *   SHIM_DEVICE_FILE     the device file to hold open, below the root
 *   SHIM_DEVICE_COUNTER  the counter to move with what the chosen calls receive, below the root
 *   SHIM_DEVICE_RAILS    a # in that name is the rank modulo this (1)
 *   SHIM_DEVICE_UNIT     bytes a count (1)
 *   SHIM_DEVICE_SUFFIX   text after the count */
#include "shim.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

const char shim_name[] = "DEVICE";

static const char *below_root(const char *key)
{
    static char path[4096];
    const char *root = getenv("CB_SYSROOT");
    snprintf(path, sizeof path, "%s/%s", root ? root : "", shim_text(key, "none"));
    char *placeholder = strchr(path, '#');
    if (placeholder)
        *placeholder = (char)('0' + shim_world_rank() % shim_number("RAILS", 1));
    return path;
}

static int node_number(void)
{
    return shim_world_rank() / (int)shim_number("RANKS", 1);
}

int MPI_Get_processor_name(char *name, int *length)
{
    *length = snprintf(name, MPI_MAX_PROCESSOR_NAME, "host%d", node_number());
    return MPI_SUCCESS;
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *node)
{
    (void)type;
    (void)info;
    open(below_root("FILE"), O_RDONLY | O_CLOEXEC);
    return PMPI_Comm_split(comm, node_number(), key, node);
}

void shim_before(const struct shim_call *call)
{
    (void)call;
}

void shim_after(const struct shim_call *call)
{
    FILE *counter = fopen(below_root("COUNTER"), "r+");
    if (!counter)
        return;
    char old[64] = "";
    flock(fileno(counter), LOCK_EX);
    int64_t count = fgets(old, sizeof old, counter) ? strtoll(old, NULL, 10) : 0;
    fseek(counter, 0, SEEK_SET);
    fprintf(counter, "%" PRId64 "%s\n", count + shim_bytes(call) / shim_number("UNIT", 1),
            shim_text("SUFFIX", ""));
    fclose(counter);
}

#include "common/transport/placement.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/transport/cores.h"

#include <stdio.h>
#include <string.h>

void cb_own_host(char host[CB_MAX_HOST])
{
    char name[MPI_MAX_PROCESSOR_NAME + 1] = "";
    int length;
    MPI_Get_processor_name(name, &length);
    snprintf(host, CB_MAX_HOST, "%.*s", CB_MAX_HOST - 1, name);
}

/* Turns each rank's leader into its node. Ranks are on two nodes only if the library and the host names both
 * say so: a library can be told to treat every rank as remote. */
static void number_nodes(struct cb_placement *placement, const struct cb_link *world, const char *own)
{
    int *node_of = placement->node_of;
    for (int rank = 0; rank < placement->ranks; rank++) {
        if (node_of[rank] != rank) {
            node_of[rank] = node_of[node_of[rank]];
            continue;
        }
        char host[CB_MAX_HOST];
        cb_link_fetch(world, rank, own, host, sizeof host);
        int node = 0;
        while (node < placement->nodes && strcmp(placement->hosts[node], host) != 0)
            node++;
        if (node == placement->nodes) {
            placement->hosts = cb_resize(placement->hosts, ++placement->nodes, sizeof *placement->hosts);
            memcpy(placement->hosts[node], host, sizeof host);
        }
        node_of[rank] = node;
    }
}

static void find_nodes(struct cb_placement *placement, const struct cb_link *world)
{
    int32_t leader = placement->rank;
    MPI_Bcast(&leader, 1, MPI_INT32_T, 0, placement->node_comm);
    placement->node_of = cb_alloc(placement->ranks, sizeof *placement->node_of);
    MPI_Gather(&leader, 1, MPI_INT32_T, placement->node_of, 1, MPI_INT32_T, 0, world->comm);

    char host[CB_MAX_HOST] = "";
    cb_own_host(host);
    if (placement->rank == 0)
        number_nodes(placement, world, host);
    else if (placement->rank == leader)
        cb_link_fetch(world, leader, host, NULL, sizeof host);

    cb_link_share(world, placement->node_of, (size_t)placement->ranks * sizeof *placement->node_of);
    for (int rank = 0; rank < placement->ranks; rank++)
        placement->nodes = (int)cb_max(placement->nodes, placement->node_of[rank] + 1);
}

static void find_shared_cores(struct cb_placement *placement, const struct cb_link *world,
                              const struct cb_cpu_set *cpus)
{
    int local_rank, count;
    MPI_Comm_rank(placement->node_comm, &local_rank);
    MPI_Comm_size(placement->node_comm, &count);
    struct cb_cpu_set own = cb_cores_of(cpus), *cores = cb_alloc(local_rank == 0 ? count : 0, sizeof *cores);
    int32_t rank = placement->rank, *ranks = cb_alloc(local_rank == 0 ? count : 0, sizeof *ranks);
    MPI_Gather(&own, sizeof own, MPI_UINT8_T, cores, sizeof own, MPI_UINT8_T, 0, placement->node_comm);
    MPI_Gather(&rank, 1, MPI_INT32_T, ranks, 1, MPI_INT32_T, 0, placement->node_comm);

    /* Both ranks in one number, negated, so that the maximum is the lowest pair. */
    int64_t pair = INT64_MIN;
    int sharers[2] = {0};
    if (local_rank == 0 && cb_cores_find_sharing(cores, count, sharers))
        pair = -((int64_t)ranks[sharers[0]] * placement->ranks + ranks[sharers[1]]);
    free(cores);
    free(ranks);
    cb_link_reduce(world, &pair, 1, 0);
    placement->core_shared = pair != INT64_MIN;
    if (placement->core_shared) {
        placement->core_sharers[0] = (int)(-pair / placement->ranks);
        placement->core_sharers[1] = (int)(-pair % placement->ranks);
    }
}

static void list_of(struct cb_cpu_set set, char *text, size_t capacity)
{
    cb_cpu_set_format(&set, text, capacity);
    if (strlen(text) == capacity - 1)
        memcpy(text + capacity - 4, "...", 4);
}

/* Returns, on rank 0, an array of everyone's item. */
static void *gather(const struct cb_placement *placement, const struct cb_link *world, const void *item,
                    int bytes)
{
    void *all = placement->rank == 0 ? cb_alloc(placement->ranks, (size_t)bytes) : NULL;
    MPI_Gather(item, bytes, MPI_UINT8_T, all, bytes, MPI_UINT8_T, 0, world->comm);
    return all;
}

static void gather_bindings(struct cb_placement *placement, const struct cb_link *world,
                            const struct cb_cpu_set *cpus)
{
    char binding[CB_MAX_BINDING] = "";
    struct cb_topology topology = {0};
    list_of(*cpus, binding, sizeof binding);
    list_of(cb_cores_of(cpus), topology.cores, sizeof topology.cores);
    list_of(cb_caches_of(cpus), topology.caches, sizeof topology.caches);
    list_of(cb_sockets_of(cpus), topology.sockets, sizeof topology.sockets);
    placement->bindings = gather(placement, world, binding, sizeof binding);
    placement->topologies = gather(placement, world, &topology, sizeof topology);
}

void cb_placement_find(struct cb_placement *placement, const struct cb_link *world, bool with_bindings)
{
    *placement = (struct cb_placement){.rank = world->rank};
    MPI_Comm_size(world->comm, &placement->ranks);
    MPI_Comm_split_type(world->comm, MPI_COMM_TYPE_SHARED, placement->rank, MPI_INFO_NULL,
                        &placement->node_comm);
    cb_link_claim(placement->node_comm);
    find_nodes(placement, world);

    struct cb_cpu_set cpus = cb_own_cpus();
    find_shared_cores(placement, world, &cpus);
    if (with_bindings)
        gather_bindings(placement, world, &cpus);
}

void cb_placement_free(struct cb_placement *placement)
{
    if (placement->node_of)
        MPI_Comm_free(&placement->node_comm);
    free(placement->node_of);
    free(placement->hosts);
    free(placement->bindings);
    free(placement->topologies);
}

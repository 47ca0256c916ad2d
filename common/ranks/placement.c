#include "common/ranks/placement.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/ranks/cores.h"
#include "common/ranks/slurm_task.h"

#include <stdio.h>
#include <string.h>

void cb_own_host(char host[CB_MAX_HOST])
{
    char name[MPI_MAX_PROCESSOR_NAME + 1] = "";
    int length;
    MPI_Get_processor_name(name, &length);
    snprintf(host, CB_MAX_HOST, "%.*s", CB_MAX_HOST - 1, name);
}

void cb_own_node_name(char name[CB_MAX_HOST])
{
    if (!cb_slurm_task_variable("SLURMD_NODENAME", name, CB_MAX_HOST))
        cb_own_host(name);
}

struct location {
    int32_t rank;
    int32_t leader; /* the first rank of its node_comm */
    char host[CB_MAX_HOST], node_name[CB_MAX_HOST];
};

struct numbering {
    int *node_of;
    struct cb_hosts hosts, node_names;
};

/* Two ranks are on different nodes only if both MPI and their host names say so. MPI alone is not enough,
 * because a library can be told to treat every rank as remote. Items come in the order of the ranks, so a
 * leader has its node before the ranks that follow it. */
static void number_node(const void *item, void *context)
{
    const struct location *location = item;
    struct numbering *numbering = context;
    int known = numbering->hosts.count;
    numbering->node_of[location->rank] = location->leader == location->rank
                                             ? cb_hosts_number(&numbering->hosts, location->host)
                                             : numbering->node_of[location->leader];
    if (numbering->hosts.count > known)
        cb_hosts_number(&numbering->node_names, location->node_name);
}

/* If two nodes claim one name, a launcher has copied that name from node to node. Then no such name can be
 * trusted, and the host names serve. */
static void name_nodes(struct cb_placement *placement, const struct numbering *numbering)
{
    const struct cb_hosts *hosts = &numbering->hosts;
    const struct cb_hosts *names =
        numbering->node_names.count == hosts->count ? &numbering->node_names : hosts;
    size_t bytes = (size_t)hosts->count * CB_MAX_HOST;
    placement->hosts = memcpy(cb_alloc(hosts->count, CB_MAX_HOST), names->names, bytes);
    placement->host_names = memcpy(cb_alloc(hosts->count, CB_MAX_HOST), hosts->names, bytes);
}

static void find_nodes(struct cb_placement *placement, const struct cb_channel *world)
{
    struct location own = {placement->rank, placement->rank, "", ""};
    MPI_Bcast(&own.leader, 1, MPI_INT32_T, 0, placement->node_comm);
    cb_own_host(own.host);
    cb_own_node_name(own.node_name);
    placement->node_of = cb_alloc(placement->ranks, sizeof *placement->node_of);
    struct numbering numbering = {.node_of = placement->node_of};
    cb_channel_gather(world, &own, sizeof own, number_node, &numbering);
    if (numbering.hosts.count > 0)
        name_nodes(placement, &numbering);
    cb_hosts_free(&numbering.hosts);
    cb_hosts_free(&numbering.node_names);

    cb_channel_broadcast(world, placement->node_of, (size_t)placement->ranks * sizeof *placement->node_of);
    for (int rank = 0; rank < placement->ranks; rank++)
        placement->nodes = (int)cb_max(placement->nodes, placement->node_of[rank] + 1);
}

static void find_shared_cores(struct cb_placement *placement, const struct cb_channel *world,
                              const struct cb_cpu_set *cpus)
{
    int local_rank, count;
    MPI_Comm_rank(placement->node_comm, &local_rank);
    MPI_Comm_size(placement->node_comm, &count);
    struct cb_cpu_set own = cb_cores_of(cpus), *cores = cb_alloc(local_rank == 0 ? count : 0, sizeof *cores);
    int32_t rank = placement->rank, *ranks = cb_alloc(local_rank == 0 ? count : 0, sizeof *ranks);
    MPI_Gather(&own, sizeof own, MPI_UINT8_T, cores, sizeof own, MPI_UINT8_T, 0, placement->node_comm);
    MPI_Gather(&rank, 1, MPI_INT32_T, ranks, 1, MPI_INT32_T, 0, placement->node_comm);

    /* Pack the two ranks into one number and negate it, so that the maximum over all nodes is the lowest
     * pair. */
    int64_t pair = INT64_MIN;
    int sharers[2] = {0};
    if (local_rank == 0 && cb_cores_find_sharing(cores, count, sharers))
        pair = -((int64_t)ranks[sharers[0]] * placement->ranks + ranks[sharers[1]]);
    free(cores);
    free(ranks);
    pair = cb_channel_max(world, pair);
    placement->core_shared = pair != INT64_MIN;
    if (placement->core_shared) {
        placement->core_sharers[0] = (int)(-pair / placement->ranks);
        placement->core_sharers[1] = (int)(-pair % placement->ranks);
    }
}

static void format_cpus(struct cb_cpu_set set, char *text, size_t capacity)
{
    cb_cpu_set_format(&set, text, capacity);
}

struct binding {
    int rank;
    char cpus[CB_MAX_BINDING];
    struct cb_topology topology;
};

static void store_binding(const void *item, void *context)
{
    const struct binding *binding = item;
    struct cb_placement *placement = context;
    memcpy(placement->bindings[binding->rank], binding->cpus, sizeof binding->cpus);
    placement->topologies[binding->rank] = binding->topology;
}

static void gather_bindings(struct cb_placement *placement, const struct cb_channel *world,
                            const struct cb_cpu_set *cpus)
{
    struct binding own = {.rank = placement->rank};
    format_cpus(*cpus, own.cpus, sizeof own.cpus);
    format_cpus(cb_cores_of(cpus), own.topology.cores, sizeof own.topology.cores);
    format_cpus(cb_caches_of(cpus), own.topology.caches, sizeof own.topology.caches);
    format_cpus(cb_sockets_of(cpus), own.topology.sockets, sizeof own.topology.sockets);
    if (placement->rank == 0) {
        placement->bindings = cb_alloc(placement->ranks, sizeof *placement->bindings);
        placement->topologies = cb_alloc(placement->ranks, sizeof *placement->topologies);
    }
    cb_channel_gather(world, &own, sizeof own, store_binding, placement);
}

void cb_placement_find(struct cb_placement *placement, const struct cb_channel *world, bool with_bindings)
{
    *placement = (struct cb_placement){.rank = world->rank};
    MPI_Comm_size(world->comm, &placement->ranks);
    MPI_Comm_split_type(world->comm, MPI_COMM_TYPE_SHARED, placement->rank, MPI_INFO_NULL,
                        &placement->node_comm);
    cb_channel_claim(placement->node_comm);
    find_nodes(placement, world);

    struct cb_cpu_set cpus = cb_own_cpus();
    find_shared_cores(placement, world, &cpus);
    if (with_bindings)
        gather_bindings(placement, world, &cpus);
}

void *cb_node_allgather(const struct cb_placement *placement, const void *own, int bytes, int *count)
{
    MPI_Comm_size(placement->node_comm, count);
    void *all = cb_alloc(*count, (size_t)bytes);
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, placement->node_comm);
    return all;
}

void cb_placement_free(struct cb_placement *placement)
{
    if (placement->node_of)
        MPI_Comm_free(&placement->node_comm);
    free(placement->node_of);
    free(placement->hosts);
    free(placement->host_names);
    free(placement->bindings);
    free(placement->topologies);
}

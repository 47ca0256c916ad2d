#include "suite/check/inventory.h"

#include "common/base/alloc.h"
#include "common/base/simulator.h"
#include "common/base/text.h"
#include "common/fabric/stack.h"

#include <string.h>
#include <sys/resource.h>

enum { HOSTS_A_LINE = 8 };

const char *const cb_aspect_names[] = {"devices", "memlock", "binding", "mpi", "provider"};

static bool are_alike(const struct cb_device *one, const struct cb_device *other)
{
    return strcmp(one->driver, other->driver) == 0 && strcmp(one->state, other->state) == 0 &&
           one->gbit_per_s == other->gbit_per_s;
}

/* Without names, which follow the PCI address and differ between equal nodes. */
static void describe_devices(const struct cb_devices *devices, char *text)
{
    for (int i = 0; i < devices->count; i++) {
        const struct cb_device *device = &devices->device[i];
        int before = 0, alike = 0;
        for (int j = 0; j < devices->count; j++) {
            alike += are_alike(device, &devices->device[j]);
            before += j < i && are_alike(device, &devices->device[j]);
        }
        if (before > 0)
            continue;
        cb_text_append(text, CB_MAX_ASPECT, "%s%d x %s%s%s %s", text[0] ? ", " : "", alike,
                       cb_path_kind_name(device->kind), device->driver[0] ? "/" : "", device->driver,
                       device->state[0] ? device->state : "in an unknown state");
        if (device->gbit_per_s > 0)
            cb_text_append(text, CB_MAX_ASPECT, " %g Gb/s", device->gbit_per_s);
    }
    if (!text[0])
        cb_text_append(text, CB_MAX_ASPECT, "none");
}

static void describe_memlock(char *text)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0)
        return;
    if (limit.rlim_cur == RLIM_INFINITY)
        cb_text_append(text, CB_MAX_ASPECT, "unlimited");
    else
        cb_text_append(text, CB_MAX_ASPECT, "%llu KiB", (unsigned long long)limit.rlim_cur / 1024);
}

static void describe_mpi(char *text)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    cb_text_append(text, CB_MAX_ASPECT, "%s", cb_text_trim(version));
}

/* UCX's transports are left out: they depend on whom a rank has talked to. */
static void describe_provider(char *text)
{
    struct cb_stack stack = {0};
    cb_stack_read(&stack, false);
    const char *parts[][2] = {{"pml", stack.pml}, {"mtl", stack.mtl}, {"libfabric", stack.provider}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i][1][0])
            cb_text_append(text, CB_MAX_ASPECT, "%s%s %s", text[0] ? ", " : "", parts[i][0], parts[i][1]);
    if (!text[0] && stack.ucx_transports[0])
        cb_text_append(text, CB_MAX_ASPECT, "ucx");
}

void cb_inventory_take(struct cb_inventory *inventory)
{
    memset(inventory, 0, sizeof *inventory);
    describe_mpi(inventory->facts.text[CB_MPI]);
    if (!CB_OWN_PROCESS)
        return;
    cb_devices_read_rdma(&inventory->devices);
    if (inventory->devices.count == 0)
        cb_devices_read_interfaces(&inventory->devices);
    describe_devices(&inventory->devices, inventory->facts.text[CB_DEVICES]);
    describe_memlock(inventory->facts.text[CB_MEMLOCK]);
    describe_provider(inventory->facts.text[CB_PROVIDER]);
}

void cb_inventory_add_binding(struct cb_inventory *inventory, int ranks, const char *cpus)
{
    snprintf(inventory->facts.text[CB_BINDING], CB_MAX_ASPECT, "%d %s on CPUs %s", ranks,
             ranks == 1 ? "rank" : "ranks, the first", *cpus ? cpus : "unknown");
}

/* Groups the nodes by their value: first[] is a node's first equal, and size[] counts at that one. */
static int find_commonest(const struct cb_node_facts *nodes, int count, int aspect, int *first, int *size)
{
    int commonest = 0;
    for (int node = 0; node < count; node++) {
        first[node] = size[node] = 0;
        while (strcmp(nodes[first[node]].text[aspect], nodes[node].text[aspect]) != 0)
            first[node]++;
        if (++size[first[node]] > size[commonest])
            commonest = first[node];
    }
    return commonest;
}

static const char *or_unknown(const char *text)
{
    return text[0] ? text : "unknown";
}

int cb_inventory_print(FILE *out, const struct cb_node_facts *nodes, const struct cb_placement *placement)
{
    int count = placement->nodes, differing = 0;
    int *first = cb_alloc(count, sizeof *first), *size = cb_alloc(count, sizeof *size);
    bool *differs = cb_alloc(count, sizeof *differs);
    fputs("\nNodes\n", out);
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++) {
        int commonest = find_commonest(nodes, count, aspect, first, size);
        fprintf(out, "  %-9s %s\n", cb_aspect_names[aspect], or_unknown(nodes[commonest].text[aspect]));
        for (int group = 0; group < count; group++) {
            if (group == commonest || size[group] == 0)
                continue;
            fprintf(out, "    differs on");
            for (int node = group, listed = 0; node < count; node++) {
                if (first[node] != group)
                    continue;
                differing += !differs[node];
                differs[node] = true;
                if (listed++ < HOSTS_A_LINE)
                    fprintf(out, " %s", placement->hosts[node]);
            }
            if (size[group] > HOSTS_A_LINE)
                fprintf(out, " and %d more", size[group] - HOSTS_A_LINE);
            fprintf(out, ": %s\n", or_unknown(nodes[group].text[aspect]));
        }
    }
    free(first);
    free(size);
    free(differs);
    return differing;
}

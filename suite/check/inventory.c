#include "suite/check/inventory.h"

#include "common/base/alloc.h"
#include "common/base/host.h"
#include "common/base/text.h"
#include "common/fabric/port_counters.h"
#include "common/fabric/stack.h"
#include "common/gpu/driver.h"
#include "suite/check/topology.h"

#include <stdio.h>
#include <string.h>

const char *const cb_aspect_names[] = {"devices",  "memlock", "binding", "mpi", "provider",
                                       "firmware", "mtu",     "pcie",    "gpu", NULL};

static bool are_alike(const struct cb_device *one, const struct cb_device *other)
{
    return strcmp(one->driver, other->driver) == 0 && strcmp(one->state, other->state) == 0 &&
           one->gbit_per_s == other->gbit_per_s && one->layer == other->layer;
}

/* Counts the devices of each kind, as in "2 x ib/mlx5_core ACTIVE 200 Gb/s". Their names are left out,
 * because those follow the PCI address and can differ between nodes that are equipped alike. */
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
        if (device->layer)
            cb_text_append(text, CB_MAX_ASPECT, " %s", cb_link_layer_names[device->layer]);
    }
    if (!text[0])
        cb_text_append(text, CB_MAX_ASPECT, "none");
}

static void describe_memlock(char *text)
{
    rlim_t limit;
    if (!cb_host_limit(RLIMIT_MEMLOCK, &limit))
        return;
    if (limit == RLIM_INFINITY)
        cb_text_append(text, CB_MAX_ASPECT, "unlimited");
    else
        cb_text_append(text, CB_MAX_ASPECT, "%llu KiB", (unsigned long long)limit / 1024);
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

/* Lists each firmware version, MTU and PCIe link once. Ports that are not active are left out, since their
 * settings do not affect a job. */
static void describe_cards(struct cb_inventory *inventory)
{
    for (const struct cb_stock *port = inventory->ports; port < inventory->ports + inventory->port_count;
         port++) {
        char values[CB_ASPECTS][64] = {""};
        cb_text_append(values[CB_FIRMWARE], sizeof *values, "%s", port->card.firmware);
        if (port->card.mtu)
            cb_text_append(values[CB_MTU], sizeof *values, "%d", port->card.mtu);
        if (port->card.pcie.lanes)
            cb_pcie_append(values[CB_PCIE], sizeof *values, port->card.pcie);
        for (int aspect = CB_FIRMWARE; aspect <= CB_PCIE && port->device.active; aspect++) {
            char *text = inventory->facts[aspect], known[CB_MAX_ASPECT + 4], wanted[sizeof *values + 4];
            snprintf(known, sizeof known, ", %s,", text);
            snprintf(wanted, sizeof wanted, ", %s,", values[aspect]);
            if (values[aspect][0] && !strstr(known, wanted))
                cb_text_append(text, CB_MAX_ASPECT, "%s%s", text[0] ? ", " : "", values[aspect]);
        }
    }
}

static void describe_binding(char *text, int ranks)
{
    char cpus[CB_MAX_BINDING];
    struct cb_cpu_set set = cb_own_cpus();
    cb_cpu_set_format(&set, cpus, sizeof cpus);
    cb_text_append(text, CB_MAX_ASPECT, "%d %s on CPUs %s", ranks, ranks == 1 ? "rank" : "ranks, the first",
                   *cpus ? cpus : "unknown");
}

/* A scheduler may show each rank only its own GPU. So if this rank sees one GPU and no two ranks share one,
 * there is a GPU for every rank. */
static int count_gpus_in_use(int ranks, bool share_gpus)
{
    int visible = cb_gpu()->count;
    return (visible == 1 && !share_gpus) || visible > ranks ? ranks : visible;
}

struct cb_inventory *cb_inventory_of_hardware(void)
{
    struct cb_devices devices = cb_devices_rdma();
    if (devices.count == 0)
        devices = cb_devices_interfaces();
    struct cb_inventory *inventory = cb_alloc(1, cb_inventory_bytes(devices.count));
    inventory->port_count = devices.count;
    for (int i = 0; i < devices.count; i++) {
        const struct cb_device *device = &devices.device[i];
        struct cb_port_errors errors = cb_port_errors_read(device);
        inventory->ports[i] = (struct cb_stock){*device, cb_card_read(device), cb_port_errors_sum(&errors)};
        inventory->active_rdma_ports += device->active && device->kind != CB_PATH_IP;
    }
    describe_devices(&devices, inventory->facts[CB_DEVICES]);
    describe_memlock(inventory->facts[CB_MEMLOCK]);
    describe_cards(inventory);
    free(devices.device);
    return inventory;
}

struct cb_inventory *cb_inventory_take(int node, int ranks, bool share_gpus)
{
    struct cb_inventory *inventory = cb_inventory_of_hardware();
    inventory->node = node;
    inventory->gpus = count_gpus_in_use(ranks, share_gpus);
    if (cb_gpu()->count > 0)
        cb_text_append(inventory->facts[CB_GPU], CB_MAX_ASPECT, "%d x %s", cb_gpu()->count, cb_gpu()->name);
    describe_mpi(inventory->facts[CB_MPI]);
    describe_binding(inventory->facts[CB_BINDING], ranks);
    describe_provider(inventory->facts[CB_PROVIDER]);
    cb_topology_own_address(inventory->switches);
    return inventory;
}

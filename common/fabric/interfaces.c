#include "common/fabric/interfaces.h"

#include "common/base/host.h"
#include "common/base/text.h"
#include "common/fabric/open_mpi.h"
#include "common/fabric/sysfs.h"

#include <stdio.h>
#include <string.h>

/* Names of interfaces, separated by commas. Those that do not fit are left out whole. */
struct names {
    int count;
    char text[128];
};

struct candidates {
    char excluded[256];  /* the interfaces that the user has left out already, separated by commas */
    struct names closed; /* those that lead to no other node */
    struct names open;   /* those that may */
};

static bool has_name(const char *list, const char *name)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

static void add_name(struct names *names, const char *name)
{
    if (!has_name(names->text, name) && strlen(names->text) + strlen(name) + sizeof "," <= sizeof names->text)
        cb_text_append(names->text, sizeof names->text, "%s%s", names->count++ ? "," : "", name);
}

/* A card has a driver, and a bond, a VLAN or a VXLAN has a type. The veth of a container and the tap of a
 * virtual machine have neither. */
static void note_way_out(const char *folder, void *found)
{
    char text[24];
    *(bool *)found |= cb_sysfs_driver(text, sizeof text, folder) ||
                      cb_sysfs_uevent(text, sizeof text, folder, "uevent", "DEVTYPE");
}

/* Whether the interface is a bridge that joins only this node's containers or virtual machines. */
static bool is_closed_bridge(const char *name)
{
    char folder[64], type[16];
    bool has_way_out = false;
    snprintf(folder, sizeof folder, "/sys/class/net/%s", name);
    cb_sysfs_uevent(type, sizeof type, folder, "uevent", "DEVTYPE");
    cb_sysfs_each_lower(folder, note_way_out, &has_way_out);
    return strcmp(type, "bridge") == 0 && !has_way_out;
}

static void add_candidate(const char *name, void *context)
{
    struct candidates *candidates = context;
    if (!has_name(candidates->excluded, name))
        add_name(is_closed_bridge(name) ? &candidates->closed : &candidates->open, name);
}

static void advise_on_open_mpi(const struct candidates *candidates, char *text, size_t capacity)
{
    /* The setting replaces the list of exclusions, so that list is repeated. By default it holds loopback. */
    if (candidates->closed.count)
        cb_text_append(text, capacity, "set OMPI_MCA_btl_tcp_if_exclude=%s%s%s", candidates->excluded,
                       candidates->excluded[0] ? "," : "", candidates->closed.text);
    else
        cb_text_append(text, capacity, "set OMPI_MCA_btl_tcp_if_include to one that all nodes share");
}

/* UCX and libfabric are told which interface to use. */
static void advise_on_others(const struct candidates *candidates, char *text, size_t capacity)
{
    cb_text_append(text, capacity, "set UCX_NET_DEVICES (for UCX) or FI_TCP_IFACE (for libfabric) to %s",
                   candidates->open.count == 1 ? candidates->open.text : "one that all nodes share");
}

void cb_interfaces_advice(char *text, size_t capacity)
{
    struct candidates candidates = {0};
    char pml[32] = "", mtl[32] = "";
    bool open_mpi_tcp = cb_open_mpi_layers(pml, mtl) && !cb_text_lists("cm ucx", pml);
    text[0] = '\0';
    /* Until Open MPI has started, it has no PML and its settings must not be read. */
    if (open_mpi_tcp && !pml[0])
        return;
    bool library_chooses =
        open_mpi_tcp ? cb_open_mpi_chooses_interfaces(candidates.excluded, sizeof candidates.excluded)
                     : !cb_host_variable("UCX_NET_DEVICES") && !cb_host_variable("FI_TCP_IFACE");
    if (library_chooses)
        cb_host_each_interface(add_candidate, &candidates);
    if (candidates.open.count == 0 || candidates.open.count + candidates.closed.count < 2)
        return;
    if (candidates.closed.count)
        cb_text_append(text, capacity,
                       "The nodes do not share these interfaces, which lead to no other node: %s",
                       candidates.closed.text);
    else
        cb_text_append(text, capacity, "The nodes may not share all of this node's interfaces: %s",
                       candidates.open.text);
    cb_text_append(text, capacity, ". If MPI uses TCP, ");
    (open_mpi_tcp ? advise_on_open_mpi : advise_on_others)(&candidates, text, capacity);
}

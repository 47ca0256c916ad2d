#include "common/fabric/devices.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/fabric/rates.h"
#include "common/fabric/sysfs.h"

#include <string.h>

struct listing {
    struct cb_devices devices;
    const struct cb_fabric *fabric; /* the one whose sysfs_pattern is being searched */
};

static const char *last_part(const char *path)
{
    return strrchr(path, '/') + 1;
}

/* Adds a device. The card's folder is the first `card_length` bytes of the port's. */
static struct cb_device *add(struct listing *listing, const char *folder, size_t card_length)
{
    struct cb_devices *devices = &listing->devices;
    devices->device = cb_resize(devices->device, devices->count + 1, sizeof *devices->device);
    struct cb_device *device = memset(&devices->device[devices->count++], 0, sizeof *device);
    cb_text_append(device->folder, sizeof device->folder, "%s", folder);
    cb_text_append(device->card_folder, sizeof device->card_folder, "%.*s", (int)card_length, folder);
    cb_text_append(device->name, sizeof device->name, "%s", last_part(device->card_folder));
    cb_sysfs_driver(device->driver, sizeof device->driver, device->card_folder);
    return device;
}

/* Soft-RoCE has a "parent" file, and Soft-iWARP describes itself. The driver is no evidence either way: some
 * kernels show that of the interface beneath a software device, and a copy of sysfs may show none for a
 * card. */
static bool is_software(const struct cb_device *device)
{
    char text[80];
    return cb_text_begins_with_any(device->name, "rxe siw") ||
           cb_sysfs_text(text, sizeof text, device->card_folder, "parent") ||
           (cb_sysfs_text(text, sizeof text, device->card_folder, "node_desc") &&
            cb_text_after(text, "Software iWARP"));
}

/* Finds the fabric of a verbs device by its driver, since udev may give the device any name. If the driver is
 * unknown, the name may still be the kernel's, such as hfi1_0, which begins with the driver's. */
static const struct cb_fabric *verbs_fabric(const struct cb_device *device)
{
    bool software = is_software(device);
    const struct cb_fabric *found = cb_fabrics;
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++) {
        if (fabric->sysfs_pattern || fabric->software != software)
            continue;
        if (device->driver[0] ? cb_text_lists(fabric->drivers, device->driver)
                              : cb_text_begins_with_any(device->name, fabric->drivers))
            return fabric;
        if (!fabric->drivers)
            found = fabric;
    }
    return found;
}

static enum cb_link_layer link_layer(const struct cb_device *device)
{
    char layer[32], type[32];
    cb_sysfs_text(layer, sizeof layer, device->folder, "link_layer");
    if (strcmp(layer, "Ethernet") != 0)
        return strcmp(layer, "InfiniBand") == 0 ? CB_INFINIBAND : CB_NO_LAYER;
    cb_sysfs_text(type, sizeof type, device->card_folder, "node_type");
    return strstr(type, "RNIC") ? CB_IWARP : CB_ROCE;
}

/* The folder is .../infiniband/DEVICE/ports/N. */
static void add_verbs_port(const char *folder, void *listing)
{
    struct cb_device *device = add(listing, folder, (size_t)(last_part(folder) - folder) - strlen("/ports/"));
    const struct cb_fabric *fabric = verbs_fabric(device);
    cb_text_append(device->name, sizeof device->name, ":%s", last_part(folder));
    device->kind = cb_path_kind_of(fabric);
    device->layer = fabric->drivers ? CB_NO_LAYER : link_layer(device);
    char text[64]; /* such as "4: ACTIVE" */
    cb_sysfs_text(text, sizeof text, folder, "state");
    cb_text_append(device->state, sizeof device->state, "%s", text + strspn(text, "0123456789: "));
    device->active = strcmp(device->state, "ACTIVE") == 0;
    device->gbit_per_s = cb_verbs_rate(device);
}

/* Adds a port of a fabric that does not use verbs, such as Slingshot. */
static void add_other_port(const char *folder, void *context)
{
    struct listing *listing = context;
    struct cb_device *device = add(listing, folder, strlen(folder));
    struct cb_link link =
        listing->fabric->read_link ? listing->fabric->read_link(folder) : (struct cb_link){0};
    device->kind = cb_path_kind_of(listing->fabric);
    device->gbit_per_s = link.gbit_per_s;
    /* A device whose state cannot be read is assumed to be up. */
    device->active = link.up || !link.known;
    cb_text_append(device->state, sizeof device->state, "%s", !link.known ? "" : link.up ? "up" : "down");
}

static void add_interface(const char *folder, void *listing)
{
    char state[16];
    if (strcmp(last_part(folder), "lo") == 0 || !cb_sysfs_text(state, sizeof state, folder, "operstate"))
        return;
    struct cb_device *device = add(listing, folder, strlen(folder));
    device->kind = CB_PATH_IP;
    memcpy(device->state, state, sizeof state);
    device->active = strcmp(state, "up") == 0;
    device->gbit_per_s = cb_interface_rate(folder);
}

struct cb_devices cb_devices_rdma(void)
{
    struct listing listing = {0};
    for (listing.fabric = cb_fabrics; listing.fabric->name; listing.fabric++)
        if (listing.fabric->sysfs_pattern)
            cb_sysfs_each(listing.fabric->sysfs_pattern, add_other_port, &listing);
    cb_sysfs_each("/sys/class/infiniband/*/ports/*", add_verbs_port, &listing);
    return listing.devices;
}

struct cb_devices cb_devices_interfaces(void)
{
    struct listing listing = {0};
    cb_sysfs_each("/sys/class/net/*", add_interface, &listing);
    return listing.devices;
}

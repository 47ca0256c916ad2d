#include "common/fabric/device.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const cb_link_layer_names[] = {NULL, "InfiniBand", "RoCE", "iWARP"};

bool cb_device_is_named(const struct cb_device *device, const char *name)
{
    const char *rest = cb_text_after(device->name, name);
    return rest && (*rest == '\0' || *rest == ':');
}

void cb_device_link_text(const struct cb_device *device, char text[CB_MAX_LINK_TEXT])
{
    snprintf(text, CB_MAX_LINK_TEXT, "%s",
             device->layer ? cb_link_layer_names[device->layer] : cb_path_kind_name(device->kind));
    if (device->gbit_per_s > 0)
        cb_text_append(text, CB_MAX_LINK_TEXT, ", %g Gb/s", device->gbit_per_s);
}

struct interface_search {
    int64_t port, mtu;
};

/* An interface's dev_port counts from 0, and a verbs port's number from 1. */
static void take_mtu_if_on_port(const char *folder, void *context)
{
    struct interface_search *search = context;
    if (search->mtu <= 0 && cb_max(cb_sysfs_count(folder, "dev_port"), 0) + 1 == search->port)
        search->mtu = cb_sysfs_count(folder, "mtu");
}

int cb_device_mtu(const struct cb_device *device)
{
    if (device->kind == CB_PATH_IP)
        return (int)cb_max(cb_sysfs_count(device->folder, "mtu"), 0);
    /* RoCE and software devices name their interface. For other devices, search the interfaces of the same
     * PCI function. */
    char name[32], path[160];
    const char *number = strrchr(device->name, ':');
    struct interface_search search = {number ? strtol(number + 1, NULL, 10) : 1, 0};
    if (cb_sysfs_text(name, sizeof name, device->folder, "gid_attrs/ndevs/0") ||
        cb_sysfs_text(name, sizeof name, device->card_folder, "parent")) {
        snprintf(path, sizeof path, "/sys/class/net/%s", name);
        search.mtu = cb_sysfs_count(path, "mtu");
    } else {
        snprintf(path, sizeof path, "%s/device/net/*", device->card_folder);
        cb_sysfs_each(path, take_mtu_if_on_port, &search);
    }
    return (int)cb_max(search.mtu, 0);
}

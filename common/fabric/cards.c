#include "common/fabric/cards.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

int cb_card_mtu(const struct cb_device *device)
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

/* The two files hold texts such as "16" and "16.0 GT/s PCIe". A virtual function has 0 or 255, and
 * "Unknown". */
static struct cb_pcie read_pcie(const char *folder, const char *width_file, const char *speed_file)
{
    char speed[40];
    int64_t lanes = cb_sysfs_count(folder, width_file);
    cb_sysfs_text(speed, sizeof speed, folder, speed_file);
    struct cb_pcie pcie = {(int)lanes, strtod(speed, NULL)};
    return lanes > 0 && lanes <= 32 && pcie.gt_per_s > 0 ? pcie : (struct cb_pcie){0};
}

struct cb_card cb_card_read(const struct cb_device *device)
{
    const char *folder = device->card_folder;
    const char *firmware = device->kind >= CB_PATH_RDMA ? cb_fabric_of(device->kind)->firmware : NULL;
    struct cb_card card = {
        .mtu = cb_card_mtu(device),
        .pcie = read_pcie(folder, "device/current_link_width", "device/current_link_speed"),
        .best_pcie = read_pcie(folder, "device/max_link_width", "device/max_link_speed"),
        .numa_node = (int)cb_sysfs_count(folder, "device/numa_node"),
    };
    cb_sysfs_text(card.firmware, sizeof card.firmware, folder, firmware ? firmware : "fw_ver");
    char cpus[4096];
    if (card.numa_node >= 0 && cb_sysfs_text(cpus, sizeof cpus, folder, "device/local_cpulist"))
        card.near_cpus = cb_cpu_set_parse(cpus);
    return card;
}

bool cb_card_is_trained_low(const struct cb_card *card)
{
    return card->pcie.lanes > 0 &&
           (card->pcie.lanes < card->best_pcie.lanes || card->pcie.gt_per_s < card->best_pcie.gt_per_s);
}

void cb_pcie_append(char *text, size_t capacity, struct cb_pcie pcie)
{
    cb_text_append(text, capacity, "x%d at %g GT/s", pcie.lanes, pcie.gt_per_s);
}

#include "common/fabric/rates.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/sysfs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The drivers of cards that a hypervisor makes up. Their rate is a constant or a setting. */
#define PARAVIRTUAL_DRIVERS "virtio_net vif hv_netvsc vmxnet3 vmw_pvrdma gve gvnic ibmveth"

/* Bonds and VLANs rest on other interfaces. A VLAN on a bond of cards has two levels beneath it. The limit
 * only guards against a loop in a copy of sysfs. */
enum { MAX_LEVELS = 4 };

struct lower_search {
    int level, count, real;
};

static bool has_real_rate(const char *folder, int level);

static void count_lower(const char *folder, void *context)
{
    struct lower_search *search = context;
    search->count++;
    search->real += has_real_rate(folder, search->level + 1);
}

static bool has_real_rate(const char *folder, int level)
{
    char driver[24], type[16];
    if (cb_sysfs_driver(driver, sizeof driver, folder))
        return !cb_text_lists(PARAVIRTUAL_DRIVERS, driver);
    cb_sysfs_uevent(type, sizeof type, folder, "uevent", "DEVTYPE");
    if (level == MAX_LEVELS || !cb_text_lists("bond vlan", type))
        return false;
    struct lower_search search = {.level = level};
    cb_sysfs_each_lower(folder, count_lower, &search);
    return search.count > 0 && search.real == search.count;
}

/* The speed of a bond is already the sum over the members that can send. */
double cb_interface_rate(const char *folder)
{
    return has_real_rate(folder, 0) ? (double)cb_max(cb_sysfs_count(folder, "speed"), 0) / 1000 : 0;
}

/* Before version 2.13, Amazon's driver says 100 Gb/s for every EFA device. The driver in Linux itself did the
 * same for years and has no version, so its 100 Gb/s cannot be trusted either. */
static bool is_efa_default(const struct cb_device *device, double gbit_per_s)
{
    if (device->kind != cb_path_kind_of(cb_fabric_named("efa")) || gbit_per_s != 100)
        return false;
    char version[32], *end;
    cb_sysfs_text(version, sizeof version, "/sys/module/efa", "version");
    long major = strtol(version, &end, 10), minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return major < 2 || (major == 2 && minor < 13);
}

/* When a card bonds its ports, its driver replaces their RDMA devices with one such as mlx5_bond_0. That
 * device has one port, with the rate of one link. */
static bool is_bonded(const struct cb_device *device)
{
    return device->layer == CB_ROCE && strstr(device->name, "_bond");
}

/* In switchdev mode, the card has further interfaces, whose master is a virtual switch without a rate. */
static void take_rate_of_master(const char *interface, void *context)
{
    char name[32], folder[64];
    if (!cb_sysfs_link(name, sizeof name, interface, "master"))
        return;
    snprintf(folder, sizeof folder, "/sys/class/net/%s", name);
    double *gbit_per_s = context;
    *gbit_per_s = fmax(*gbit_per_s, cb_interface_rate(folder));
}

static double bond_rate(const struct cb_device *device)
{
    char pattern[128];
    double gbit_per_s = 0;
    snprintf(pattern, sizeof pattern, "%s/device/net/*", device->card_folder);
    cb_sysfs_each(pattern, take_rate_of_master, &gbit_per_s);
    return gbit_per_s;
}

bool cb_is_hidden_bond(const struct cb_device *device)
{
    return is_bonded(device) && bond_rate(device) == 0;
}

double cb_verbs_rate(const struct cb_device *device)
{
    if (cb_fabric_of(device->kind)->software || cb_text_lists(PARAVIRTUAL_DRIVERS, device->driver))
        return 0;
    double bonded = is_bonded(device) ? bond_rate(device) : 0;
    if (bonded > 0)
        return bonded;
    char text[64]; /* such as "100 Gb/sec (4X EDR)" */
    cb_sysfs_text(text, sizeof text, device->folder, "rate");
    double gbit_per_s = strtod(text, NULL);
    return is_efa_default(device, gbit_per_s) ? 0 : gbit_per_s;
}

#include "common/fabric/cards.h"

#include "common/base/text.h"
#include "common/fabric/port_counters.h"
#include "common/fabric/rates.h"
#include "common/fabric/sysfs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* The rate in each direction after the line code, which changed with PCIe 3 and again with PCIe 6. */
static double pcie_gbit_per_s(struct cb_pcie pcie)
{
    double code = pcie.gt_per_s < 8 ? 8.0 / 10 : pcie.gt_per_s < 64 ? 128.0 / 130 : 242.0 / 256;
    return pcie.lanes * pcie.gt_per_s * code;
}

static struct cb_port_rate read_rate(const struct cb_device *device, struct cb_pcie pcie)
{
    struct cb_port_rate rate = {cb_is_hidden_bond(device) ? 0 : device->gbit_per_s, pcie_gbit_per_s(pcie),
                                ""};
    /* In an address such as "0000:43:00.1", the part after the dot numbers the functions of one card. */
    char address[sizeof rate.pcie_slot];
    cb_sysfs_uevent(address, sizeof address, device->card_folder, "device/uevent", "PCI_SLOT_NAME");
    cb_text_append(rate.pcie_slot, sizeof rate.pcie_slot, "%.*s", (int)strcspn(address, "."), address);
    return rate;
}

double cb_usable_rate(const struct cb_port_rate *ports, int count)
{
    double sum = 0;
    for (const struct cb_port_rate *port = ports; port < ports + count; port++) {
        if (port->link_gbit_per_s <= 0)
            return 0;
        /* The ports of a card divide its PCIe link in proportion to their rates. */
        double card_gbit_per_s = 0;
        for (const struct cb_port_rate *other = ports; other < ports + count; other++)
            card_gbit_per_s += cb_ports_share_pcie(port, other) ? other->link_gbit_per_s : 0;
        sum += port->link_gbit_per_s *
               (port->pcie_gbit_per_s > 0 ? fmin(1, port->pcie_gbit_per_s / card_gbit_per_s) : 1);
    }
    return sum;
}

bool cb_ports_share_pcie(const struct cb_port_rate *one, const struct cb_port_rate *other)
{
    return one == other || (one->pcie_slot[0] && strcmp(one->pcie_slot, other->pcie_slot) == 0);
}

struct cb_card cb_card_read(const struct cb_device *device)
{
    const char *folder = device->card_folder;
    const char *firmware = device->kind >= CB_PATH_RDMA ? cb_fabric_of(device->kind)->firmware : NULL;
    struct cb_card card = {
        .mtu = cb_device_mtu(device),
        .pcie = read_pcie(folder, "device/current_link_width", "device/current_link_speed"),
        .best_pcie = read_pcie(folder, "device/max_link_width", "device/max_link_speed"),
        .numa_node = (int)cb_sysfs_count(folder, "device/numa_node"),
    };
    cb_sysfs_text(card.firmware, sizeof card.firmware, folder, firmware ? firmware : "fw_ver");
    /* A PCIe link that has trained below what the card can do is a fault, and must not lower what is asked of
     * the fabric. */
    card.rate = read_rate(device, card.best_pcie.lanes > 0 ? card.best_pcie : card.pcie);
    card.saturated = device->active ? cb_port_errors_saturated(device) : 0;
    char cpus[4096];
    if (card.numa_node >= 0 && cb_sysfs_text(cpus, sizeof cpus, folder, "device/local_cpulist"))
        card.near_cpus = cb_cpu_set_parse(cpus);
    return card;
}

bool cb_card_is_trained_low(const struct cb_card *card, double needed_gbit_per_s)
{
    bool suffices = needed_gbit_per_s > 0 && pcie_gbit_per_s(card->pcie) >= needed_gbit_per_s;
    return card->pcie.lanes > 0 && (card->pcie.lanes < card->best_pcie.lanes ||
                                    (card->pcie.gt_per_s < card->best_pcie.gt_per_s && !suffices));
}

void cb_pcie_append(char *text, size_t capacity, struct cb_pcie pcie)
{
    cb_text_append(text, capacity, "x%d at %g GT/s", pcie.lanes, pcie.gt_per_s);
}

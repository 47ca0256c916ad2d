/* What sysfs says about the network card behind a port. These are the usual reasons why one node is slower
 * than the others. */
#ifndef CB_FABRIC_CARDS_H
#define CB_FABRIC_CARDS_H

#include "common/fabric/devices.h"
#include "common/ranks/cores.h"

/* What limits the data rate of a port. A rate is 0 if it is unknown. */
struct cb_port_rate {
    double link_gbit_per_s;
    double pcie_gbit_per_s; /* of the best PCIe link that the card can have */
    char pcie_slot[20];     /* such as "0000:43:00". Ports with the same slot share one PCIe link */
};

/* Returns the Gb/s that these ports of one node can carry together, or 0 if the rate of one is unknown. For
 * example, two ports of 100 Gb/s on one card with 16 lanes at 8 GT/s give 126, and either alone gives 100. */
double cb_usable_rate(const struct cb_port_rate *ports, int count);

static inline double cb_mb_per_s_of(double gbit_per_s)
{
    return gbit_per_s * 1e3 / 8;
}

/* A port counts as sharing with itself. */
bool cb_ports_share_pcie(const struct cb_port_rate *one, const struct cb_port_rate *other);

/* A field that is unknown is empty or 0, except for the NUMA node, which is then -1. */
struct cb_card {
    char firmware[40];
    int mtu; /* of the IP interface on the port */
    struct cb_pcie {
        int lanes;
        double gt_per_s; /* gigatransfers a second, on each lane */
    } pcie, best_pcie;   /* the link as it is now, and the best that the card can do */
    struct cb_port_rate rate;
    unsigned saturated; /* of an active port: the result of cb_port_errors_saturated() */
    int numa_node;
    struct cb_cpu_set near_cpus; /* the CPUs of that NUMA node */
};

struct cb_card cb_card_read(const struct cb_device *device);

/* Whether the PCIe link has fewer lanes than the card, or has a lower speed that leaves it short of
 * `needed_gbit_per_s`. An older slot that is fast enough is no fault. If the need is 0 for "unknown", any
 * lower speed counts. */
bool cb_card_is_trained_low(const struct cb_card *card, double needed_gbit_per_s);

/* Appends a text such as "x8 at 16 GT/s". */
void cb_pcie_append(char *text, size_t capacity, struct cb_pcie pcie);

#endif

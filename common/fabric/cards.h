/* What sysfs says about the network card behind a port. These are the usual reasons why one node is slower
 * than the others. */
#ifndef CB_FABRIC_CARDS_H
#define CB_FABRIC_CARDS_H

#include "common/fabric/devices.h"
#include "common/ranks/cores.h"

/* A field that is unknown is empty or 0, except for the NUMA node, which is then -1. */
struct cb_card {
    char firmware[40];
    int mtu; /* of the IP interface on the port */
    struct cb_pcie {
        int lanes;
        double gt_per_s; /* gigatransfers a second, on each lane */
    } pcie, best_pcie;   /* the link as it is now, and the best that the card can do */
    int numa_node;
    struct cb_cpu_set near_cpus; /* the CPUs of that NUMA node */
};

struct cb_card cb_card_read(const struct cb_device *device);
int cb_card_mtu(const struct cb_device *device);

/* Whether the PCIe link has fewer lanes, or a lower speed, than the card can do. */
bool cb_card_is_trained_low(const struct cb_card *card);

/* Appends a text such as "x8 at 16 GT/s". */
void cb_pcie_append(char *text, size_t capacity, struct cb_pcie pcie);

#endif

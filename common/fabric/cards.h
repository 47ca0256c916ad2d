/* What sysfs tells of the card behind a port: the usual reasons why one node is slower than its peers. */
#ifndef CB_FABRIC_CARDS_H
#define CB_FABRIC_CARDS_H

#include "common/fabric/devices.h"
#include "common/ranks/cores.h"

/* What is unknown is empty or 0, but the NUMA node is -1. */
struct cb_card {
    char firmware[40];
    int mtu; /* of the IP interface on the port */
    struct cb_pcie {
        int lanes;
        double gt_per_s;
    } pcie, best_pcie; /* as trained, and what the card can do */
    int numa_node;
    struct cb_cpu_set near_cpus;
};

struct cb_card cb_card_read(const struct cb_device *device);
int cb_card_mtu(const struct cb_device *device);

bool cb_card_is_trained_low(const struct cb_card *card);

/* Appends such as "x8 at 16 GT/s". */
void cb_pcie_append(char *text, size_t capacity, struct cb_pcie pcie);

#endif

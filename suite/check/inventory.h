/* Describes a node's devices and software, so that rank 0 can name the nodes that differ from the rest. */
#ifndef CB_CHECK_INVENTORY_H
#define CB_CHECK_INVENTORY_H

#include "common/fabric/cards.h"
#include "common/ranks/placement.h"

/* What nodes are compared by. cb_aspect_names has the name of each, for the terminal and the result file. */
enum cb_aspect {
    CB_DEVICES,
    CB_MEMLOCK,
    CB_BINDING,
    CB_MPI,
    CB_PROVIDER,
    CB_FIRMWARE,
    CB_MTU,
    CB_PCIE,
    CB_GPU,
    CB_ASPECTS
};
enum { CB_MAX_ASPECT = CB_MAX_HOST };

extern const char *const cb_aspect_names[];

struct cb_inventory {
    int node;
    char facts[CB_ASPECTS][CB_MAX_ASPECT]; /* equal on nodes that are alike; "" if unknown */
    char switches[CB_MAX_HOST];            /* from cb_topology_own_address */
    int gpus;                              /* how many the node's ranks use */
    int active_rdma_ports, port_count;
    struct cb_stock {
        struct cb_device device;
        struct cb_card card;
        int64_t errors; /* the sum of the port's error counters */
    } ports[];          /* the RDMA ports, or the IP interfaces if there are none */
};

static inline size_t cb_inventory_bytes(int port_count)
{
    return sizeof(struct cb_inventory) + (size_t)port_count * sizeof(struct cb_stock);
}

/* Describes the caller's node, which has the number `node` and runs `ranks` ranks. `share_gpus` says that two
 * ranks of the job use the same GPU. The caller frees the result. */
struct cb_inventory *cb_inventory_take(int node, int ranks, bool share_gpus);

/* The same, but with only the ports, their cards and the locked-memory limit. It makes no MPI call. */
struct cb_inventory *cb_inventory_of_hardware(void);

#endif

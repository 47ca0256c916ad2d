/* What each node is equipped with. */
#ifndef CB_CHECK_INVENTORY_H
#define CB_CHECK_INVENTORY_H

#include "common/fabric/cards.h"
#include "common/ranks/placement.h"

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
    char facts[CB_ASPECTS][CB_MAX_ASPECT]; /* in words that are the same on nodes that are alike */
    char switches[CB_MAX_HOST];            /* as Slurm gives them */
    int gpus;                              /* that its ranks use */
    int active_rdma_ports, port_count;
    struct cb_stock {
        struct cb_device device;
        struct cb_card card;
        int64_t errors;
    } ports[]; /* RDMA ports; without any, the IP interfaces */
};

static inline size_t cb_inventory_bytes(int port_count)
{
    return sizeof(struct cb_inventory) + (size_t)port_count * sizeof(struct cb_stock);
}

/* Of the caller's node, which has this many ranks. The caller frees it. */
struct cb_inventory *cb_inventory_take(int node, int ranks, bool share_gpus);

#endif

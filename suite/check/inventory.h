/* What each node is equipped with, and how that differs between nodes. */
#ifndef CB_CHECK_INVENTORY_H
#define CB_CHECK_INVENTORY_H

#include "common/fabric/devices.h"
#include "common/ranks/placement.h"

#include <stdio.h>

enum cb_aspect { CB_DEVICES, CB_MEMLOCK, CB_BINDING, CB_MPI, CB_PROVIDER, CB_ASPECTS };
enum { CB_MAX_ASPECT = 256 };

extern const char *const cb_aspect_names[];

/* In words that are the same on nodes that are alike. */
struct cb_node_facts {
    char text[CB_ASPECTS][CB_MAX_ASPECT];
};

struct cb_inventory {
    struct cb_devices devices; /* RDMA ports; without any, the IP interfaces */
    struct cb_node_facts facts;
};

/* Of the caller's node, but for the binding. */
void cb_inventory_take(struct cb_inventory *inventory);

/* `cpus` are those of the first of the node's ranks. */
void cb_inventory_add_binding(struct cb_inventory *inventory, int ranks, const char *cpus);

/* Prints the commonest value of each aspect, then the others with their hosts. Returns how many nodes differ.
 */
int cb_inventory_print(FILE *out, const struct cb_node_facts *nodes, const struct cb_placement *placement);

#endif

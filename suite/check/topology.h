/* The switches, as Slurm or the user tells them. */
#ifndef CB_CHECK_TOPOLOGY_H
#define CB_CHECK_TOPOLOGY_H

#include "common/ranks/placement.h"
#include "suite/check/switches.h"

/* From the lines of Slurm's topology.conf, or of `scontrol show topology`. Every node must be in it. */
bool cb_topology_read(struct cb_switches *switches, const char *path, const struct cb_placement *placement,
                      struct cb_error *error);

/* From each node's switches, the top one first, as in "s3.s1". Adds nothing unless all nodes have some. */
void cb_topology_from_addresses(struct cb_switches *switches, const char *const *addresses, int nodes);

/* SLURM_TOPOLOGY_ADDR without the node's own name; empty if there is none. */
void cb_topology_own_address(char address[CB_MAX_HOST]);

#endif

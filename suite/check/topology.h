/* Finds out from Slurm which switch each node is on: from a topology file, or from the tasks' environment.
 *
 * Levels are numbered as in Slurm: a leaf is at level 0, and any other switch is one above its highest child.
 * Where a node has no switch at some level, as when its leaf is cabled straight to the top, the switch below
 * stands in. The blocks of Slurm's block topology count as leaves. */
#ifndef CB_CHECK_TOPOLOGY_H
#define CB_CHECK_TOPOLOGY_H

#include "common/base/error.h"
#include "common/ranks/placement.h"
#include "suite/check/switches.h"

/* Reads Slurm's topology.conf, or the output of `scontrol show topology`. Every node must be in it. */
bool cb_topology_read(struct cb_switches *switches, const char *path, const struct cb_placement *placement,
                      struct cb_error *error);

/* Gives the address of the caller's node, from SLURM_TOPOLOGY_ADDR, or "" if Slurm names no switch. An
 * address lists the node's switches from the top down, with dots between them: "spine.leaf1". A dot within a
 * name is written as a space. */
void cb_topology_own_address(char address[CB_MAX_HOST]);

/* Takes the switches from the address of each node. Adds none unless all nodes have an address. */
void cb_topology_from_addresses(struct cb_switches *switches, const char *const *addresses, int nodes);

#endif

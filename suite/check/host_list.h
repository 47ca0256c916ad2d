/* The names of nodes in Slurm's host lists, such as "n[4-6,19],gpu07", and in other files. */
#ifndef CB_CHECK_HOST_LIST_H
#define CB_CHECK_HOST_LIST_H

#include "common/ranks/placement.h"

#include <stdbool.h>
#include <stdio.h>

/* Returns the sorted list of hosts[nodes[0]], hosts[nodes[1]] and so on. Domains are left out, as Slurm
 * leaves them out of its names, unless Slurm's names for the job's nodes have dots. The caller frees it. */
char *cb_host_list_of(char (*hosts)[CB_MAX_HOST], const int *nodes, int count);

/* Visits each name of a list. Commas and spaces separate its items, and empty items are skipped. Returns
 * false if the list is malformed, or has more than a million names. */
bool cb_host_list_each(const char *list, void (*visit)(const char *name, void *context), void *context);

enum { CB_NODE_ALIASES = 3 };

/* Gives the names under which a file may list a node, the likeliest first: the node's name, its host name,
 * and its host name without the domain. They need not differ. */
void cb_node_aliases(const struct cb_placement *placement, int node,
                     char aliases[CB_NODE_ALIASES][CB_MAX_HOST]);

#endif

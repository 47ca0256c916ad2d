/* The conditions on the nodes that change results, but that no option of cb sets. They are recorded so that
 * two runs which differ only in them can be told apart. */
#ifndef CB_PROBE_CONDITIONS_H
#define CB_PROBE_CONDITIONS_H

#include "common/ranks/placement.h"

enum cb_condition {
    /* How many cores a rank may run on: "core", "4-cores", or "none" for all of the node's. The CPUs that the
     * ranks of the first node have between them follow in brackets. */
    CB_CONDITION_BINDING,
    /* The frequency governor of the ranks' CPUs, such as "performance"; or "unknown". */
    CB_CONDITION_GOVERNOR,
    /* Cross-memory attach lets one rank copy a message straight from another's memory. It is "allowed",
     * "denied" by the kernel, or turned "off" in Open MPI. Empty if no two ranks share a node. */
    CB_CONDITION_CMA,
    CB_CONDITIONS,
};

/* The keys in headers and result files. */
extern const char *const cb_condition_names[CB_CONDITIONS];

/* Where ranks or nodes differ, their values are sorted and joined by '+'. */
enum { CB_MAX_CONDITION = 200 };
struct cb_conditions {
    char values[CB_CONDITIONS][CB_MAX_CONDITION];
};

/* Called by all ranks. The result is on rank 0. */
struct cb_conditions cb_conditions_find(const struct cb_placement *placement, const struct cb_channel *world);

#endif

/* Warnings about the ports of an RDMA path that works, but may be slower than it could be. They depend only
 * on the evidence. */
#ifndef CB_FABRIC_CONCERNS_H
#define CB_FABRIC_CONCERNS_H

#include "common/fabric/rails.h"

enum cb_concern {
    CB_BETTER_PORT, /* a better port than those in use is idle or down */
    CB_IDLE_RAILS,  /* only some of several equal ports carried data */
    CB_LOW_PCIE,    /* a card in use lacks PCIe lanes, or a slow PCIe link holds it back */
    CB_FAR_PORT,    /* the rank is bound to another NUMA node than its ports */
    CB_NO_COUNTERS, /* the ports' counters cannot be read */
    CB_SATURATED,   /* an error counter of a port in use is at its maximum */
    CB_CONCERNS,
};
enum { CB_MAX_CONCERN = 300 };

/* Returns whether the concern applies, and if so describes it. The text leaves out the node's name. */
bool cb_concern_applies(enum cb_concern concern, const struct cb_rails *rails, char text[CB_MAX_CONCERN]);

#endif

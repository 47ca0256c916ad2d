/* Finds the RDMA ports that this process has open, from its file descriptors. */
#ifndef CB_FABRIC_OPEN_PORTS_H
#define CB_FABRIC_OPEN_PORTS_H

#include "common/fabric/evidence.h"

/* Sets `open` in each such port. That shows only that the process can use the port, and not that it does. */
void cb_mark_open_ports(struct cb_port *ports, int count);

#endif

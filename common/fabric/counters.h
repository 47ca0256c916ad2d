/* What this process's sockets and this host's interfaces have received. Linux only; elsewhere nothing is
 * readable. */
#ifndef CB_FABRIC_COUNTERS_H
#define CB_FABRIC_COUNTERS_H

#include "common/fabric/evidence.h"

/* These are -1 if they cannot be read. */
int64_t cb_tcp_received_bytes(void);
int64_t cb_interfaces_received_bytes(bool with_loopback);
int64_t cb_ip_received_bytes(void); /* by the kernel's IP stack, with loopback */

/* Notes which ports this process has open. That shows only that it could use them. */
void cb_mark_open_ports(struct cb_port *ports, int count);

#endif

/* What this process's sockets and this host's interfaces have received. Linux only; elsewhere nothing is
 * readable. */
#ifndef CB_FABRIC_COUNTERS_H
#define CB_FABRIC_COUNTERS_H

#include "common/fabric/path.h"

/* Both are -1 if they cannot be read. */
int64_t cb_tcp_received_bytes(void);
int64_t cb_interfaces_received_bytes(bool with_loopback);

/* Whether this process has a device of the kind open. That shows only that it could use it. */
bool cb_device_is_open(enum cb_path_kind kind);

#endif

/* The bytes that have been received through the kernel's network stack. Each function returns a running
 * total, or -1 if it cannot be read. */
#ifndef CB_FABRIC_IP_COUNTERS_H
#define CB_FABRIC_IP_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On the TCP sockets that this process has open. No other process adds to this count. */
int64_t cb_tcp_received_bytes(void);

/* The interface of the TCP socket of this process that has received most, or "" if none has received as much
 * as a probe's payload. */
void cb_busiest_tcp_interface(char *name, size_t capacity);

/* On the host's network interfaces, for all processes. */
int64_t cb_interfaces_received_bytes(bool with_loopback);

/* By the host's IPv4 and IPv6 layers, for all processes and with loopback. */
int64_t cb_ip_received_bytes(void);

#endif

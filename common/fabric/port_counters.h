/* The counters of an RDMA port or an IP interface. They count the traffic of the whole host. A count is -1 if
 * it cannot be read. */
#ifndef CB_FABRIC_PORT_COUNTERS_H
#define CB_FABRIC_PORT_COUNTERS_H

#include "common/fabric/devices.h"

#include <stdint.h>

/* How long to wait until a counter includes recent traffic. Most drivers cache their counters for 10 ms, and
 * the slow ones for a second. */
enum { CB_COUNTER_CACHE_MS = 20, CB_SLOW_COUNTER_MS = 1100 };
bool cb_counters_are_slow(const struct cb_device *device);

/* Returns -1 if a reading is missing, or the counter was reset between the two. */
static inline int64_t cb_counter_growth(int64_t before, int64_t after)
{
    return before < 0 || after < before ? -1 : after - before;
}

/* A reading of each of the fabric's `received` counters, in its own unit. */
struct cb_received {
    int64_t counts[CB_MAX_BYTE_COUNTERS];
};

struct cb_received cb_received_read(const struct cb_device *device);

/* Returns the bytes received since `before`. The counter that grew most decides, since some counters leave
 * out a kind of traffic. */
int64_t cb_received_bytes_since(const struct cb_device *device, const struct cb_received *before);

/* The counters of errors, drops and retransmissions, in the order of the fabric's list. */
enum { CB_MAX_ERROR_COUNTERS = 24, CB_MAX_COUNTER_NAME = 40 };
struct cb_port_errors {
    int64_t counts[CB_MAX_ERROR_COUNTERS];
};

struct cb_port_errors cb_port_errors_read(const struct cb_device *device);
struct cb_port_errors cb_port_errors_since(const struct cb_device *device,
                                           const struct cb_port_errors *before);
int64_t cb_port_errors_sum(const struct cb_port_errors *errors);

/* InfiniBand's standard error counters have only 4 to 16 bits, and stop at their maximum. A bad link then
 * shows no new errors. Returns the counters that are at their maximum, with bit i for counts[i]. */
unsigned cb_port_errors_saturated(const struct cb_device *device);

/* Appends a sentence that names those counters, and says how to clear them. */
void cb_saturation_append(char *text, size_t capacity, const struct cb_device *device, unsigned saturated);

/* The name of counts[index] for such a device. */
void cb_port_error_name(enum cb_path_kind kind, int index, char name[CB_MAX_COUNTER_NAME]);

#endif

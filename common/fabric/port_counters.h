/* The counters of a port or an interface. They are the whole host's. A count is -1 where it cannot be read.
 */
#ifndef CB_FABRIC_PORT_COUNTERS_H
#define CB_FABRIC_PORT_COUNTERS_H

#include "common/fabric/devices.h"

#include <stdint.h>

/* Most drivers cache their counters for 10 ms, and the slow ones for a second: wait this long for news. */
enum { CB_COUNTER_CACHE_MS = 20, CB_SLOW_COUNTER_MS = 1100 };
bool cb_counters_are_slow(const struct cb_device *device);

/* -1 if a reading is missing, or the counter was reset between the two. */
static inline int64_t cb_counter_growth(int64_t before, int64_t after)
{
    return before < 0 || after < before ? -1 : after - before;
}

struct cb_received {
    int64_t counts[CB_MAX_BYTE_COUNTERS];
};

struct cb_received cb_received_read(const struct cb_device *device);

/* By the counter that grew most, since some leave out a kind of traffic. */
int64_t cb_received_bytes_since(const struct cb_device *device, const struct cb_received *before);

/* Errors, drops and retransmissions. */
enum { CB_MAX_ERROR_COUNTERS = 24, CB_MAX_COUNTER_NAME = 40 };
struct cb_port_errors {
    int64_t counts[CB_MAX_ERROR_COUNTERS];
};

struct cb_port_errors cb_port_errors_read(const struct cb_device *device);
struct cb_port_errors cb_port_errors_since(const struct cb_device *device,
                                           const struct cb_port_errors *before);
int64_t cb_port_errors_sum(const struct cb_port_errors *errors);

/* The name of counts[index] for such a device. */
void cb_port_error_name(enum cb_path_kind kind, int index, char name[CB_MAX_COUNTER_NAME]);

#endif

/* Lists the host's network devices, as sysfs shows them. */
#ifndef CB_FABRIC_DEVICES_H
#define CB_FABRIC_DEVICES_H

#include "common/fabric/device.h"

struct cb_devices {
    int count;
    struct cb_device *device; /* the caller frees it */
};

/* These list the devices in the order of their names. */
struct cb_devices cb_devices_rdma(void);
struct cb_devices cb_devices_interfaces(void); /* all but loopback */

#endif

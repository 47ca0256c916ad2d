/* The rate of a link, in Gb/s. The number in sysfs is not always true, so these functions correct it, and
 * return 0 for "unknown" where it means nothing. cb_usable_rate() in cards.h then limits the rate to what
 * PCIe can carry. */
#ifndef CB_FABRIC_RATES_H
#define CB_FABRIC_RATES_H

#include "common/fabric/device.h"

/* Of the IP interface with this folder in sysfs. Only a card has a rate, or a bond or VLAN on top of cards. A
 * veth, for example, always claims 10 Gb/s. */
double cb_interface_rate(const char *folder);

/* Of a verbs port whose other fields are filled in. */
double cb_verbs_rate(const struct cb_device *device);

/* Whether the device stands for several ports of a card that are bonded, while sysfs does not show the bond.
 * Its rate is then that of one port, and the rate of all is unknown. */
bool cb_is_hidden_bond(const struct cb_device *device);

#endif

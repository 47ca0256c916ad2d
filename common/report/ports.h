/* Describes network ports in JSON records. */
#ifndef CB_REPORT_PORTS_H
#define CB_REPORT_PORTS_H

#include "common/base/json.h"
#include "common/fabric/evidence.h"

/* Adds the port's properties to an object that is open. */
void cb_port_json(struct cb_json *json, const struct cb_device *device, const struct cb_card *card);

/* Adds the array "ports", with the bytes that each port carried during a probe. */
void cb_ports_json(struct cb_json *json, const struct cb_evidence *evidence);

#endif

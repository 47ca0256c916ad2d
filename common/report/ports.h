/* Ports in result files. */
#ifndef CB_REPORT_PORTS_H
#define CB_REPORT_PORTS_H

#include "common/base/json.h"
#include "common/fabric/evidence.h"

/* Adds fields to an open object. */
void cb_port_json(struct cb_json *json, const struct cb_device *device, const struct cb_card *card);

/* Adds the array "ports", with what each carried. */
void cb_ports_json(struct cb_json *json, const struct cb_evidence *evidence);

#endif

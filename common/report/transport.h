/* What was found of the transport, for the header and for the run record. */
#ifndef CB_REPORT_TRANSPORT_H
#define CB_REPORT_TRANSPORT_H

#include "common/base/json.h"
#include "common/report/launch.h"

/* Adds the launch's transport facts and warnings. */
void cb_transport_describe(struct cb_launch *launch);

/* Adds "transport" and "requested" to a record. */
void cb_transport_json(struct cb_json *json, const struct cb_launch *launch);

#endif

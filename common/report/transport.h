/* Turns the findings of the transport probes into the facts and warnings of the header, and into the run
 * record. A route is one kind of finding, which several pairs of ranks may share; see
 * common/probe/survey.h. */
#ifndef CB_REPORT_TRANSPORT_H
#define CB_REPORT_TRANSPORT_H

#include "common/base/json.h"
#include "common/report/launch.h"

/* Adds the launch's transport facts and warnings. */
void cb_transport_describe(struct cb_launch *launch);

/* Adds "transport" and "requested" to a record. */
void cb_transport_json(struct cb_json *json, const struct cb_launch *launch);

#endif

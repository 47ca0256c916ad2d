#include "suite/check/findings.h"

const char *const cb_fault_names[] = {"unreachable", "hang",        "outage", "corruption", "path",
                                      "bandwidth",   "latency",     "sag",    "errors",     "setup",
                                      "unconfirmed", "unconfirmed", "cpu",    "noise",      "rate",
                                      "rate",        "saturated"};
const char *const cb_scope_names[] = {"node", "link", "fabric", "uplink", "switch"};
const char *const cb_way_names[] = {"both", "sending", "receiving"};
const char *const cb_cause_names[] = {"", "fabric", "mpi", "both", "path"};

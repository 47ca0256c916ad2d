#include "suite/check/findings.h"

#include "common/base/alloc.h"

const char *const cb_fault_names[] = {"corruption", "path",        "bandwidth", "latency", "sag",
                                      "errors",     "unconfirmed", "cpu",       "noise",   "rate"};
const char *const cb_scope_names[] = {"node", "link", "fabric", "uplink", "switch"};
const char *const cb_way_names[] = {"both", "sending", "receiving"};

void cb_verdict_find(struct cb_verdict *verdict, struct cb_finding finding)
{
    verdict->findings = cb_room_for_one_more(verdict->findings, verdict->finding_count, sizeof finding);
    verdict->findings[verdict->finding_count++] = finding;
}

enum cb_status cb_verdict_status(const struct cb_verdict *verdict)
{
    enum cb_status status = CB_OK;
    for (int i = 0; i < verdict->finding_count && status != CB_UNEXPECTED; i++)
        status = cb_finding_status(&verdict->findings[i]);
    return status;
}

void cb_verdict_free(struct cb_verdict *verdict)
{
    free(verdict->findings);
    *verdict = (struct cb_verdict){0};
}

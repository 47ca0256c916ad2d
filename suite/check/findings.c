#include "suite/check/findings.h"

#include "common/base/alloc.h"

const char *const cb_fault_names[] = {"corruption", "path", "bandwidth", "latency", "errors", "unconfirmed"};
const char *const cb_scope_names[] = {"node", "link", "fabric"};
const char *const cb_way_names[] = {"both", "sending", "receiving"};

/* Doubles the array whenever its count reaches a power of two. */
static void *with_room(void *array, int count, size_t item_bytes)
{
    return count & (count - 1) ? array : cb_resize(array, count ? 2 * (int64_t)count : 1, item_bytes);
}

void cb_verdict_find(struct cb_verdict *verdict, struct cb_finding finding)
{
    verdict->findings = with_room(verdict->findings, verdict->finding_count, sizeof finding);
    verdict->findings[verdict->finding_count++] = finding;
}

void cb_verdict_retest(struct cb_verdict *verdict, struct cb_pair pair)
{
    verdict->retests = with_room(verdict->retests, verdict->retest_count, sizeof pair);
    verdict->retests[verdict->retest_count++] = pair;
}

void cb_verdict_free(struct cb_verdict *verdict)
{
    free(verdict->retests);
    free(verdict->findings);
}

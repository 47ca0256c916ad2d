#include "pt2pt/check/verdict.h"

#include "common/base/alloc.h"
#include "pt2pt/check/judges.h"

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

void cb_verdict_reach(struct cb_verdict *verdict, const struct cb_matrix *matrix, struct cb_pair control,
                      struct cb_limits limits)
{
    *verdict = (struct cb_verdict){.company = CB_ALONE};
    if (matrix->nodes > 2 && cb_cell_of(matrix, control.a, control.b)->tests_alone < CB_WITNESS_TESTS)
        cb_verdict_retest(verdict, control);

    /* One fault at a time: a retest measures everything, so it may clear suspects of the next. */
    for (enum cb_fault fault = 0; fault <= CB_UNCONFIRMED_PATH && verdict->retest_count == 0; fault++) {
        if (fault == CB_LOW_BANDWIDTH)
            cb_judge_speed(verdict, matrix, fault, control, limits.min_mb_per_s);
        else if (fault == CB_HIGH_LATENCY)
            cb_judge_speed(verdict, matrix, fault, control, limits.max_latency_us);
        else
            cb_judge_marks(verdict, matrix, fault);
    }
}

void cb_verdict_free(struct cb_verdict *verdict)
{
    free(verdict->retests);
    free(verdict->findings);
}

enum cb_status cb_verdict_status(const struct cb_verdict *verdict)
{
    if (verdict->finding_count == 0)
        return CB_OK;
    return verdict->findings[0].fault == CB_UNCONFIRMED_PATH ? CB_UNCONFIRMED : CB_UNEXPECTED;
}

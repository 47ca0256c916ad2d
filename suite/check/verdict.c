#include "suite/check/verdict.h"

void cb_verdict_reach(struct cb_verdict *verdict, const struct cb_matrix *matrix, struct cb_pair control,
                      struct cb_limits limits)
{
    *verdict = (struct cb_verdict){.load = CB_ALONE};
    if (matrix->nodes > 2 && cb_cell_of(matrix, control.a, control.b)->tests_alone < CB_REFERENCE_TESTS)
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

enum cb_status cb_verdict_status(const struct cb_verdict *verdict)
{
    if (verdict->finding_count == 0)
        return CB_OK;
    return verdict->findings[0].fault == CB_UNCONFIRMED_PATH ? CB_UNCONFIRMED : CB_UNEXPECTED;
}

/* The state of one check, on rank 0. */
#ifndef CB_CHECK_STATE_H
#define CB_CHECK_STATE_H

#include "common/report/report.h"
#include "suite/check/options.h"
#include "suite/check/results.h"
#include "suite/check/workers.h"

struct cb_check {
    const struct cb_job *job;
    const struct cb_check_settings *own;
    struct cb_workers workers;
    struct cb_error *error;
    struct cb_report report;
    struct cb_check_results results;

    int *ranks;    /* [rail][node]: which rank tests it */
    int raw_tests; /* so far; see without_mpi.h */
    int round;     /* in the result files */

    /* Links that hang although both their nodes work. They are not tested again. */
    int hung_count;
    struct cb_pair *hung;
};

static inline bool cb_check_must_end(const struct cb_check *check)
{
    return check->error->status != CB_OK || !cb_workers_can_go_on(&check->workers);
}

#endif

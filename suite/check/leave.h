/* Ends a rank of a job in which some ranks cannot be reached. The usual ending would wait for them in a
 * barrier. */
#ifndef CB_CHECK_LEAVE_H
#define CB_CHECK_LEAVE_H

#include "common/base/error.h"

/* Rank 0 must time out first, to say where. The other ranks allow twice the time-out, but at most 30 s more.
 */
double cb_worker_timeout_s(double timeout_s);

/* A rank that hears nothing from rank 0 for this long is cut off. By then rank 0 has given up on it. */
static inline double cb_cut_off_after_s(double patience_s)
{
    return 2 * patience_s + 2;
}

/* For the ranks that could be reached, at the end of the check. */
_Noreturn void cb_leave_broken_job(enum cb_status status, double patience_s);

/* For a rank that is cut off. Most launchers end the job when a rank exits without MPI_Finalize, so it waits
 * there while the others finish the check. */
_Noreturn void cb_leave_cut_off(double timeout_s);

#endif

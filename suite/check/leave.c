#include "suite/check/leave.h"

#include "common/base/watchdog.h"

#include <math.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t exit_status;

double cb_worker_timeout_s(double timeout_s)
{
    return timeout_s + fmin(timeout_s, 30);
}

static void exit_at_once(int signal_number)
{
    (void)signal_number;
    _exit(exit_status);
}

/* MPI_Finalize meets the other ranks through the launcher's network, so it usually works. If not, the alarm
 * ends it. */
static _Noreturn void finalize(enum cb_status status, double seconds)
{
    fflush(NULL);
    exit_status = status;
    cb_watchdog_arm("cb_check", 0, false);
    signal(SIGALRM, exit_at_once);
    /* With messages still under way, a library may crash as it closes, as Open MPI does over libfabric. That
     * must not replace the check's status. */
    signal(SIGSEGV, exit_at_once);
    signal(SIGBUS, exit_at_once);
    signal(SIGABRT, exit_at_once);
    alarm((unsigned)ceil(seconds));
    MPI_Finalize();
    _exit(status);
}

void cb_leave_broken_job(enum cb_status status, double patience_s)
{
    finalize(status, cb_cut_off_after_s(patience_s) + 2);
}

void cb_leave_cut_off(double timeout_s)
{
    /* With --timeout=0 the alarm is off, like every other time-out. */
    finalize(CB_UNEXPECTED, timeout_s > 0 ? timeout_s + 30 : 0);
}

/* The watchdog ends a rank that makes no progress, with status 4, even if the rank hangs inside an MPI call.
 * It also says why a launch ended early. There is one watchdog in a process, and it works by SIGALRM.
 *
 * Every rank has a watchdog, but only one rank prints the message. That rank is the reporter. */
#ifndef CB_BASE_WATCHDOG_H
#define CB_BASE_WATCHDOG_H

#include "common/base/error.h"

#include <signal.h>

extern volatile sig_atomic_t cb_watchdog_fed;

/* Starts or restarts the watchdog with a time-out of `seconds`, or stops it if that is 0. */
void cb_watchdog_arm(const char *program, double seconds, bool is_reporter);

/* Notes progress. It is cheap enough to call in every iteration. */
static inline void cb_watchdog_feed(void)
{
    cb_watchdog_fed = 1;
}

/* Says what the job is doing, in words that complete "no progress while ...". It also counts as progress. */
void cb_watchdog_doing(const char *format, ...) CB_PRINTF(1, 2);

/* Adds sentences to the message of a time-out. They replace any earlier ones, and may be empty. */
enum { CB_MAX_TIME_OUT_ADVICE = 640 };
void cb_watchdog_explain_time_outs(const char *advice);

/* Call this before and after a write to a result file, so that a hang there is blamed on the file and not on
 * the other ranks. */
void cb_watchdog_writing(bool on);

/* Sets whether the reporter prints a message when SIGTERM or SIGINT ends it. Turn that off once the outcome
 * of the run is known, because a launcher sends SIGTERM as soon as any rank has left with an error. */
void cb_watchdog_announce_signals(bool on);

/* From now on, a rank that crashes prints what it was doing, and then `advice`. The string must stay
 * valid. */
void cb_watchdog_explain_crashes(const char *advice);

/* Has the reporter write a last record to the result file on `fd` if the launch ends early. `record` is the
 * start of a JSON object, to which the watchdog adds the status and the reason. The string must stay valid.
 * An `fd` of -1 cancels this. */
void cb_watchdog_set_end_record(int fd, const char *record);

/* Has the reporter print `text` on stdout if the launch ends early. The string must stay valid; NULL cancels
 * this. */
void cb_watchdog_set_end_output(const char *text);

#endif

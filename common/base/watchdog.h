/* Ends a rank that makes no progress, with status 4, even from inside an MPI call, and says why a launch
 * ended early. One per process. */
#ifndef CB_BASE_WATCHDOG_H
#define CB_BASE_WATCHDOG_H

#include "common/base/error.h"

#include <signal.h>

extern volatile sig_atomic_t cb_watchdog_fed;

/* Starts or restarts it; 0 seconds stops it. Only the rank that `speaks` prints the message. */
void cb_watchdog_arm(const char *program, double seconds, bool speaks);

/* Says what the job is doing, to complete "no progress while ...". Counts as progress. */
void cb_watchdog_doing(const char *format, ...) CB_PRINTF(1, 2);

/* Encloses a write to a result file, so that a hang there is not laid at the ranks' door. */
void cb_watchdog_writing(bool on);

/* Whether the speaker says so when SIGTERM or SIGINT ends it. Turn that off once the outcome is known: a
 * launcher sends SIGTERM as soon as any rank has left with an error. */
void cb_watchdog_announce_signals(bool on);

/* From now on a rank that crashes says what it was doing, and adds this. The string must stay valid. */
void cb_watchdog_explain_crashes(const char *advice);

/* With its last message the speaker completes a JSON record on fd, adding status and reason; -1 cancels. The
 * string must stay valid. */
void cb_watchdog_last_words(int fd, const char *record);

static inline void cb_watchdog_feed(void)
{
    cb_watchdog_fed = 1;
}

#endif

/* Ends a rank that makes no progress, with status 4, even from inside an MPI call. One per process. */
#ifndef CB_BASE_WATCHDOG_H
#define CB_BASE_WATCHDOG_H

#include "common/base/error.h"

#include <signal.h>

extern volatile sig_atomic_t cb_watchdog_fed;

/* Starts or restarts it; 0 seconds stops it. Only the rank that `speaks` prints the message. */
void cb_watchdog_arm(const char *program, double seconds, bool speaks);

/* Says what the job is doing, to complete "no progress while ...". Counts as progress. */
void cb_watchdog_doing(const char *format, ...) CB_PRINTF(1, 2);

/* On a time-out, also writes before, the message and after to fd; -1 cancels. The strings must stay valid. */
void cb_watchdog_last_words(int fd, const char *before, const char *after);

static inline void cb_watchdog_feed(void)
{
    cb_watchdog_fed = 1;
}

#endif

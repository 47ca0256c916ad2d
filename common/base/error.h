/* Exit statuses, and the one message that goes with a failure. */
#ifndef CB_BASE_ERROR_H
#define CB_BASE_ERROR_H

#include "common/base/text.h"

enum cb_status {
    CB_OK,
    CB_FAILED,      /* bad input, or the run could not be done */
    CB_UNEXPECTED,  /* something is known to be wrong, such as a path that --expect rules out */
    CB_UNCONFIRMED, /* nothing is known to be wrong, but the evidence is not enough to pass */
    CB_TIMED_OUT,
};

/* Starts zeroed. It holds no pointer, so it can be sent to another rank. */
struct cb_error {
    enum cb_status status;
    char text[1020];
};

/* These record a failure, unless `error` already holds one. They return false, so that a caller can write
 * `return cb_fail(...)`. The status of cb_fail() is CB_FAILED. Control characters become '?', so that the
 * message stays one line even if it quotes the user's input. */
bool cb_fail(struct cb_error *error, const char *format, ...) CB_PRINTF(2, 3);
bool cb_fail_as(struct cb_error *error, enum cb_status status, const char *format, ...) CB_PRINTF(3, 4);

#endif

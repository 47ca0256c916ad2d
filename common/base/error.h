/* Exit statuses, and the one message that goes with a failure. */
#ifndef CB_BASE_ERROR_H
#define CB_BASE_ERROR_H

#include "common/base/text.h"

enum cb_status { CB_OK, CB_FAILED, CB_UNEXPECTED, CB_UNCONFIRMED, CB_TIMED_OUT };

struct cb_error {
    enum cb_status status;
    char text[1020];
};

/* Both keep the first failure and return false, so that a caller can `return cb_fail(...)`.
 * The text becomes one line, whatever the user typed into it. */
bool cb_fail(struct cb_error *error, const char *format, ...) CB_PRINTF(2, 3);
bool cb_fail_as(struct cb_error *error, enum cb_status status, const char *format, ...) CB_PRINTF(3, 4);

#endif

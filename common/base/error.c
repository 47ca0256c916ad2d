#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>

static void record(struct cb_error *error, enum cb_status status, const char *format, va_list arguments)
{
    if (error->status != CB_OK)
        return;
    error->status = status;
    vsnprintf(error->text, sizeof error->text, format, arguments);
    cb_text_one_line(error->text);
}

bool cb_fail(struct cb_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(error, CB_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool cb_fail_as(struct cb_error *error, enum cb_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(error, status, format, arguments);
    va_end(arguments);
    return false;
}

/* What arose while measuring that a reader of the plain table would never learn. */
#ifndef CB_REPORT_WARNINGS_H
#define CB_REPORT_WARNINGS_H

#include "common/record.h"
#include "common/report/launch.h"

struct cb_named_rows {
    int count;
    char names[300]; /* of the first few */
};

/* Starts zeroed. */
struct cb_row_warnings {
    int abandoned, imprecise;
    struct cb_named_rows uncertain, interrupted, excluded, beyond_limit;
};

void cb_row_warnings_add(struct cb_row_warnings *warnings, const struct cb_row *row,
                         const struct cb_launch *launch);

/* Fails if a row is not known as well as --max-uncertainty asks. */
bool cb_row_warnings_check_limit(const struct cb_row_warnings *warnings, const struct cb_launch *launch,
                                 struct cb_error *error);

/* The one line that a successful run may print on stderr. */
void cb_row_warnings_print(FILE *out, const struct cb_row_warnings *warnings, const struct cb_launch *launch);

#endif

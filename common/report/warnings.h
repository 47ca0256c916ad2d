/* Warnings about measured rows.
 *
 * --stats and the result files give each row's warnings in full. OSU's and IMB's tables have no room for
 * them, so the serious ones are also summed up in one line on stderr at the end of the launch. */
#ifndef CB_REPORT_WARNINGS_H
#define CB_REPORT_WARNINGS_H

#include "common/record.h"
#include "common/report/launch.h"

/* Appends the row's warnings. */
void cb_warn_of_row(const struct cb_row *row, struct cb_warnings *warnings);

struct cb_named_rows {
    int count;
    char names[300]; /* of the first few rows, such as "bcast:8B,bcast:16B" */
};

/* The rows of a launch that have a serious warning. Starts zeroed. */
struct cb_warning_summary {
    int start_abandoned;               /* rows that fell back from the synchronised start to a barrier */
    int precision_missed;              /* rows that ran out of time before they were precise enough */
    struct cb_named_rows uncertain;    /* the confidence interval is too wide for the result to be of use */
    struct cb_named_rows interrupted;  /* a rank was preempted in most iterations */
    struct cb_named_rows excluded;     /* many iterations were excluded or corrected */
    struct cb_named_rows beyond_limit; /* less precise than --max-uncertainty allows */
};

void cb_warning_summary_add(struct cb_warning_summary *summary, const struct cb_row *row,
                            const struct cb_launch *launch);

/* Fails if a row is less precise than `limit_pct`, the value of --max-uncertainty. */
bool cb_warning_summary_check_limit(const struct cb_warning_summary *summary, double limit_pct,
                                    struct cb_error *error);

/* Prints the one line, or nothing if there is no serious warning. */
void cb_warning_summary_print(FILE *out, const struct cb_warning_summary *summary,
                              const struct cb_launch *launch);

#endif

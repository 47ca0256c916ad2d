/* cb_run's own options. */
#ifndef CB_RUN_OPTIONS_H
#define CB_RUN_OPTIONS_H

#include "common/cli/option.h"

enum cb_summary { CB_MEAN, CB_MEDIAN, CB_MINIMUM, CB_MAXIMUM, CB_VARIANCE, CB_DEVIATION, CB_SUMMARIES };

/* Without --summary, the first four are printed. */
enum { CB_DEFAULT_SUMMARIES = CB_MAXIMUM + 1 };

struct cb_run_settings {
    char job_file[CB_MAX_PATH];  /* empty without --jobs */
    int summary_count;           /* 0 without --summary */
    int summaries[CB_SUMMARIES]; /* enum cb_summary, in the order of the columns */
    double pilot_pct;            /* the precision that --pilot aims for, or 0 without it */
};

extern const struct cb_option cb_run_options[];
extern const struct cb_run_settings cb_run_defaults;

static inline struct cb_run_settings *cb_run_own(const struct cb_settings *settings)
{
    return settings->own;
}

#endif

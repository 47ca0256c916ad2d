/* cb_run's own options. */
#ifndef CB_RUN_OPTIONS_H
#define CB_RUN_OPTIONS_H

#include "common/cli/option.h"

enum cb_summary { CB_MEAN, CB_MEDIAN, CB_MINIMUM, CB_MAXIMUM, CB_VARIANCE, CB_DEVIATION, CB_SUMMARIES };

struct cb_run_settings {
    char job_file[CB_MAX_PATH];
    int summary_count, summaries[CB_SUMMARIES];
    double pilot_pct; /* 0 for no pilot */
};

extern const struct cb_option cb_run_options[];
extern const struct cb_run_settings cb_run_defaults;

static inline struct cb_run_settings *cb_run_own(const struct cb_settings *settings)
{
    return settings->own;
}

#endif

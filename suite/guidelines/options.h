/* cb_guidelines' own options. */
#ifndef CB_GUIDELINES_OPTIONS_H
#define CB_GUIDELINES_OPTIONS_H

#include "common/cli/option.h"

enum cb_test { CB_MANN_WHITNEY, CB_WELCH };
extern const char *const cb_test_names[];

struct cb_guidelines_settings {
    int test;             /* enum cb_test */
    double relevance_pct; /* a smaller difference is no violation, however significant it is */
    double alpha;         /* the accepted chance of any false alarm in the launch */
    int64_t blocks;       /* CB_UNSET leaves the number to cb_verdicts_choose_blocks() */
    bool fail_on_violation, detail, against_itself;
    bool limit_lowered; /* the default sizes have a memory limit of their own, so raising -M would not help */
};

extern const struct cb_option cb_guidelines_options[];
extern const struct cb_guidelines_settings cb_guidelines_defaults;

static inline struct cb_guidelines_settings *cb_guidelines_own(const struct cb_settings *settings)
{
    return settings->own;
}

#endif

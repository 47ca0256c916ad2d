/* How a table is measured: the settings, with every default decided. */
#ifndef CB_MEASURE_METHOD_H
#define CB_MEASURE_METHOD_H

#include "common/benchmark.h"
#include "common/ranks/membership.h"

enum cb_rooting {
    CB_NO_ROOT,
    CB_ONE_ROOT,
    CB_ROOT_PER_BURST,
    CB_ROOT_PER_CALL, /* as the originals rotate */
};

/* Which time of a round makes the table's figure. */
enum cb_basis {
    CB_MEAN_TIME,
    CB_SLOWEST_TIME,
    CB_COMPLETION_TIME,
    CB_TIME_AFTER_LAST_ENTRY,
};

struct cb_method {
    enum cb_start_kind start;
    bool may_fall_back; /* to the dissemination barrier, if ranks cannot start on the clock */
    bool aligned;       /* all ranks begin each round together, so skew and completion mean something */
    bool needs_clock;
    enum cb_rooting rooting;
    enum cb_touch touch;
    enum cb_policy_kind policy;
    enum cb_basis basis;
    bool keeps_all;         /* interrupted rounds count too */
    bool shares_buffer;     /* the messages of a window do, even when they are checked */
    bool whole_loop;        /* the rounds of a burst are timed as one */
    bool extremes_of_means; /* minimum and maximum are over the ranks' means, not per round */
    bool overlap_of_longer; /* overlap is a share of the longer of call and work, not of the call */
    int validation_repeats;
};

#endif

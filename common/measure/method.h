/* How a table is measured: the settings, with every default decided. */
#ifndef CB_MEASURE_METHOD_H
#define CB_MEASURE_METHOD_H

#include "common/benchmark.h"
#include "common/ranks/membership.h"

enum cb_rooting {
    CB_NO_ROOT,
    CB_ONE_ROOT,
    CB_ROOT_PER_BURST,
    CB_ROOT_PER_CALL, /* as OSU and IMB rotate */
};

/* Which time of an iteration makes the table's figure. */
enum cb_basis {
    CB_MEAN_TIME,
    CB_SLOWEST_TIME,
    CB_COMPLETION_TIME,
    CB_TIME_AFTER_LAST_ENTRY,
};

struct cb_method {
    enum cb_start_kind start;
    bool may_fall_back; /* to the dissemination barrier, if ranks cannot start on the clock */
    bool aligned;       /* all ranks begin each iteration together, so skew and completion mean something */
    bool needs_clock;
    enum cb_rooting rooting;
    enum cb_touch touch;
    enum cb_policy_kind policy;
    enum cb_basis basis;
    bool keeps_all;          /* interrupted iterations count too */
    bool shares_buffer;      /* the messages of a window do, even when they are checked */
    bool whole_loop;         /* the iterations of a burst are timed as one */
    bool extremes_of_means;  /* minimum and maximum are over the ranks' means, not per iteration */
    bool overlap_of_longer;  /* overlap is a share of the longer of call and work, not of the call */
    bool detects_preemption; /* false under --classic, which makes no call between iterations that OSU and IMB
                                do not */
    bool avoids_sizes_as_counts; /* see cb_table_count_looks_like_size() */
    int fixed_root;              /* with CB_ONE_ROOT */
    struct cb_arrival_settings arrival;

    /* The buffers */
    bool separate_buffers; /* each message of a window has its own, even in the timed iterations */
    bool new_buffers;      /* they are allocated again for each size */
    int64_t cache_bytes;   /* with CB_TOUCH_COLD: the cache to outgrow, or CB_UNSET to ask the memory */
    int64_t cache_line_bytes;

    /* Validation */
    bool validate;
    int validation_repeats;     /* untimed calls that are validated before each iteration */
    const char *validation_log; /* a folder for lists of wrong bytes, or NULL */
};

#endif

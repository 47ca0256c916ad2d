/* How a table is measured: the user's settings, with every default decided. common/plan/choose.c fills it
 * in. */
#ifndef CB_MEASURE_METHOD_H
#define CB_MEASURE_METHOD_H

#include "common/benchmark.h"
#include "common/ranks/membership.h"

enum cb_rooting {
    CB_NO_ROOT,
    CB_ONE_ROOT,
    CB_ROOT_PER_BURST, /* the default; see roots.h */
    CB_ROOT_PER_CALL,  /* the next rank in each call, which is how OSU and IMB rotate the root */
};

/* Which time of an iteration is its result. totals.h has an example. */
enum cb_basis {
    CB_MEAN_TIME,             /* the mean over the ranks of their time in the call */
    CB_SLOWEST_TIME,          /* the maximum over the ranks */
    CB_COMPLETION_TIME,       /* from the first entry to the last exit */
    CB_TIME_AFTER_LAST_ENTRY, /* from the last entry to the last exit */
};

struct cb_method {
    /* --classic. Most of what it means is in the other fields. It also turns off the checks for preemption,
     * takes the minimum and maximum over the ranks' means, and validates the timed iterations. */
    bool classic;

    /* The start */
    enum cb_start_kind start;
    bool may_fall_back; /* on the dissemination barrier, if the synchronised start fails */
    bool aligned; /* all ranks begin each iteration together, so skew and completion time have a meaning */
    bool needs_clock; /* the ranks' clocks must be synchronised */
    struct cb_arrival_settings arrival;

    /* The iterations */
    enum cb_rooting rooting;
    int fixed_root; /* with CB_ONE_ROOT */
    enum cb_policy_kind policy;
    bool whole_loop;             /* the iterations of a burst are timed as one */
    bool avoids_sizes_as_counts; /* see cb_table_count_looks_like_size() */

    /* The results */
    enum cb_basis basis;
    bool keeps_all;     /* no iteration is excluded or corrected */
    bool row_per_group; /* IMB's -multi 1 */

    /* The buffers */
    enum cb_touch touch;
    bool shares_buffer;    /* the messages of a window share one buffer, even when they are validated */
    bool separate_buffers; /* each message of a window has its own buffer, allocated again for each size */
    int64_t cache_bytes;   /* with CB_TOUCH_COLD: the size of the cache, or CB_UNSET to find it out */
    int64_t cache_line_bytes;

    /* Validation */
    bool validate;
    int validation_repeats;     /* untimed calls that are validated before each iteration */
    const char *validation_log; /* a folder for lists of wrong bytes, or NULL */
};

#endif

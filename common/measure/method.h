/* How a table is measured: the settings, with every default decided. Makes no MPI call. */
#ifndef CB_MEASURE_METHOD_H
#define CB_MEASURE_METHOD_H

#include "common/benchmark.h"
#include "common/transport/lineup.h"

enum cb_rooting {
    CB_NO_ROOT,
    CB_ONE_ROOT,
    CB_ROOT_PER_BLOCK,
    CB_ROOT_PER_CALL, /* as the originals rotate */
};

/* Which time of a round makes the table's figure. */
enum cb_basis {
    CB_MEAN_TIME,
    CB_SLOWEST_TIME,
    CB_COMPLETION_TIME,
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
    bool whole_loop;        /* the rounds of a block are timed as one */
    bool extremes_of_means; /* minimum and maximum are over the ranks' means, not per round */
    int validation_repeats;
};

struct cb_method cb_method_choose(const struct cb_benchmark *benchmark, const struct cb_lineup *lineup,
                                  const struct cb_settings *settings);

enum cb_timer_kind cb_method_timer(const struct cb_settings *settings);

#endif

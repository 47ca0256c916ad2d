/* The traffic generator keeps a set of ranks sending for some time, at whatever speed the network allows. It
 * makes the load of cb_check, and the traffic of cb_congestion.
 *
 * The ranks must all make the same number of calls, but nobody knows beforehand how many fit into the time.
 * So they send in steps. The first step is one message. After each step the channel's root chooses the size
 * of the next, so that it takes about `step_ns`, or ends the traffic. For example, if a message takes 10 us
 * and step_ns is 1 ms, the steps have 1, 8, 64, 100, 100, ... messages. */
#ifndef CB_MEASURE_GENERATOR_H
#define CB_MEASURE_GENERATOR_H

#include "common/clock/timer.h"

struct cb_step {
    int64_t window, iterations; /* the step has window * iterations messages */
    bool counts;                /* the warm-up is over */
};

struct cb_generator {
    const struct cb_channel *ranks;
    const struct cb_timer *timer;
    int max_window;
    int64_t step_ns;
    int64_t warmup_ns;   /* steps that begin sooner do not count. The first step never does */
    int64_t duration_ns; /* includes the warm-up. But one step always counts, however long that takes */

    /* Runs a step in the measuring loop. On the root, it returns the time until all data had arrived. */
    int64_t (*send)(void *context, struct cb_step step);

    /* Optional. Once the duration is over, the root asks this after each step. */
    bool (*may_stop)(void *context);
    void *context;
};

struct cb_generated {
    int64_t messages, ns;      /* of the steps that count; `ns` is valid on the root */
    int64_t spent_ns, lost_ns; /* this rank's time in all steps, and the CPU time that it lost meanwhile */
};

/* Called by all members of the channel. */
struct cb_generated cb_generate(const struct cb_generator *generator);

#endif

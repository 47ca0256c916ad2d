/* How an iteration begins. */
#ifndef CB_MEASURE_START_H
#define CB_MEASURE_START_H

#include "common/clock/clock.h"

enum { CB_START_MEMORY = 7 };

/* The last few values of something, for a median that one interruption cannot move. */
struct cb_recent {
    int64_t values[CB_START_MEMORY], count;
};

/* Fill in the first four fields; the rest start at zero. */
struct cb_start {
    enum cb_start_kind kind;
    struct cb_clock *clock;
    MPI_Comm comm; /* for MPI_Barrier */
    int64_t period_ns;

    /* This iteration, on the job's clock */
    int64_t start_ns, quiet_ns;
    int64_t need_ns, span_ns; /* this rank's time to learn of the start, and from the start to its exit */
    int64_t progress_ns;      /* what a call to keep MPI progressing may cost */

    /* At the root */
    struct cb_recent needs, spans;
    int64_t slack_ns;
    double boost;
};

/* All are called by all members of the clock's channel. */

/* Whether the ranks can start together on the clock. Calibrates the lead. Takes `patience_ns` at most to say
 * no. */
bool cb_start_trial(struct cb_start *start, int64_t patience_ns);

/* Before a new size, whose iterations will take another time. */
void cb_start_forget(struct cb_start *start);

/* Before the first iteration of a burst. */
void cb_start_burst(struct cb_start *start);

/* Returns when this rank is to enter the call: at the start, or with a synchronised start `delay_ns` after
 * it. False if this rank is late: it learned the time after it had passed. */
bool cb_start_enter(struct cb_start *start, int64_t delay_ns);

/* After the iteration, with this rank's timer at its exit. Keeps an early rank from disturbing those still in
 * the call. */
void cb_start_leave(struct cb_start *start, int64_t exit_ns);

#endif

/* One pass over a message size: a warm-up, and then bursts until rank 0's controller says stop. */
#ifndef CB_MEASURE_PASS_H
#define CB_MEASURE_PASS_H

#include "common/measure/totals.h"

/* For --samples: called on rank 0 with each rank's part in each timed iteration. */
struct cb_sample_sink {
    void (*take)(void *context, const struct cb_sample *sample); /* NULL if no samples are wanted */
    void *context;
    const struct cb_row *row; /* the row that the samples name */
};

/* The caller fills in the first five fields, and the rest start at zero. It is too large for the stack. */
struct cb_pass {
    struct cb_loop *loop;
    struct cb_run_length run_length;
    bool by_group;       /* each of several groups gets a row of its own */
    bool only_validates; /* the times will be discarded */
    struct cb_sample_sink samples;

    enum cb_stop stop;               /* why the pass ended */
    struct cb_controller controller; /* on rank 0 */
    struct cb_totals team_totals;
    struct cb_totals group_totals; /* only if by_group */
    struct cb_burst burst;         /* the latest */
    int64_t defects;               /* on rank 0: the maximum over the ranks; see struct cb_validation */
    int64_t interrupted;           /* iterations that were excluded or corrected */
    int64_t clock_error_ns;        /* on rank 0: the largest of any timed burst, over all runs of this pass */
};

/* Called by all members of the team. Returns false if the ranks could not keep to the synchronised start, in
 * which case the times are useless. Running a pass again replaces its totals. */
bool cb_pass_run(struct cb_pass *pass);

/* The totals that this rank's row is made from. */
static inline const struct cb_totals *cb_pass_totals(const struct cb_pass *pass)
{
    return pass->by_group ? &pass->group_totals : &pass->team_totals;
}

/* Frees what the totals hold. */
void cb_pass_free(struct cb_pass *pass);

#endif

/* Plans the iterations of one message size, burst by burst. It runs on one rank, and makes no MPI call.
 *
 * A burst is a run of iterations between which the ranks exchange no results. After the warm-up, a size is
 * measured in cycles. A cycle visits every root for the same number of iterations, and a visit is one burst
 * or more. The stopping rule is asked only between cycles, so all roots have equal weight in the result. */
#ifndef CB_MEASURE_CONTROLLER_H
#define CB_MEASURE_CONTROLLER_H

#include "common/stats/stopping_rule.h"

/* How long one message size is run. */
struct cb_run_length {
    struct cb_stopping_rule rule;
    int64_t warmup;           /* untimed iterations before the first timed one */
    int64_t warmup_budget_ns; /* the warm-up ends early after this time; 0 is no limit */
    int settling;             /* untimed iterations after a change of root, and the minimum of a warm-up */
    int64_t aggregate_ns; /* an aggregate of one-sided accesses is cut to about this time; 0 is no limit */
};

/* This bounds a rank's record of a burst, and so its memory, however many iterations a size has. */
enum { CB_MAX_BURST = 1024 };

/* What all ranks do next: stop, or run one burst. */
struct cb_order {
    enum cb_stop stop;
    int untimed, iterations; /* the untimed iterations come first */
    int root;                /* an index into the roots */
    int check_every;         /* iterations between checks for preemption; 0 for no checks */
    bool new_cycle, resynchronise;
};

/* What the controller needs to know for its next order. */
struct cb_situation {
    int64_t now_ns, longest_burst_ns;
    double precision; /* reached so far, or NaN */
    bool invalid;     /* validation has failed */
    bool avoid_count; /* do not stop at the present count, if the stopping rule leaves a choice */
};

struct cb_controller {
    struct cb_run_length length;
    int roots;
    bool one_cycle;

    bool measuring;       /* the warm-up is over */
    int64_t began_ns;     /* when the warm-up, or the measuring, began */
    int64_t ordered_ns;   /* when the last order was given */
    int64_t iteration_ns; /* what an iteration costs, with all that surrounds it; 0 if unknown */
    int64_t warmed, done,
        late; /* iterations so far: of the warm-up, timed, and repeated after a late start */

    int64_t planned,
        cycles;    /* under an exact rule: the iterations that fit, and the cycles that they are split into */
    int64_t share; /* under any other rule: the iterations of a visit */
    int64_t cycle; /* how many cycles have ended */
    int visit;     /* the place in the cycle, or -1 between cycles */
    int64_t visit_left; /* iterations */
    int last_root;
    int64_t late_bursts, late_streak; /* bursts in a row that were mostly late, and their late iterations */
};

/* With `one_cycle`, an exact count is run in as few bursts as possible. */
void cb_controller_init(struct cb_controller *controller, struct cb_run_length length, int roots,
                        bool one_cycle);

struct cb_order cb_controller_next(struct cb_controller *controller, const struct cb_situation *situation);

/* Records that the last order was carried out by now_ns, and that `late` of its timed iterations do not
 * count. */
void cb_controller_note(struct cb_controller *controller, const struct cb_order *order, int late,
                        int64_t now_ns);

/* Whether the last burst completed a cycle. */
bool cb_controller_cycle_ended(const struct cb_controller *controller);

#endif

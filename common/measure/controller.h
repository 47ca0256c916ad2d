/* Decides, burst by burst, which iterations a pass runs and when it stops. It runs on rank 0 only, and makes
 * no MPI call.
 *
 * After the warm-up, a pass runs in cycles. A cycle visits every root for the same number of iterations. A
 * visit is one burst, or several if it is long or if late iterations must be repeated. The stopping rule
 * (common/stats/stopping_rule.h) is asked only between cycles, so all roots have equal weight in the result.
 *
 * For example, take a budget of 1,000 iterations and 4 roots. The budget is split into 20 cycles, so a visit
 * has 12 iterations and a cycle 48. An operation without a root counts as having one. */
#ifndef CB_MEASURE_CONTROLLER_H
#define CB_MEASURE_CONTROLLER_H

#include "common/stats/stopping_rule.h"

/* For how long one message size is run. */
struct cb_run_length {
    struct cb_stopping_rule rule;
    int64_t warmup;           /* untimed iterations before the first timed one */
    int64_t warmup_budget_ns; /* the warm-up ends early after this time; 0 is no limit */
    int root_warmup;          /* untimed iterations after a change of root, and the minimum of the warm-up */
    int64_t aggregate_ns;     /* an aggregate of one-sided accesses is cut to this time; 0 is no limit */
};

/* This bounds a rank's notes on a burst, and so its memory, however many iterations a size has. */
enum { CB_MAX_BURST = 1024 };

/* What one burst consists of. */
struct cb_burst_spec {
    int untimed, timed; /* iterations; the untimed ones come first */
    int root_index;     /* into struct cb_roots */
    int check_every;    /* iterations between checks for preemption; 0 for no checks */
};

/* What all ranks do next. */
struct cb_decision {
    enum cb_stop stop;          /* CB_GOING_ON, or why the pass is over */
    struct cb_burst_spec burst; /* the next one, if the pass goes on */
    bool cycle_ended;           /* the previous burst completed a cycle */
    bool resynchronise;         /* the clocks, before the burst; the controller leaves this to its caller */
};

/* What the controller needs to know for its next decision. */
struct cb_situation {
    int64_t now_ns;
    int64_t max_burst_ns; /* how long the next burst may take */
    double precision;     /* reached so far, or NaN */
    bool invalid;         /* validation has failed */

    /* Do not stop at the present count, if the stopping rule leaves a choice. A script would mistake that
     * count for a message size; see cb_table_count_looks_like_size() in table.h. */
    bool avoid_count;
};

struct cb_controller {
    struct cb_run_length run_length;
    int roots;
    bool one_cycle;

    bool measuring;       /* the warm-up is over */
    int64_t began_ns;     /* when the warm-up began, and later when the measuring began */
    int64_t decided_ns;   /* when the last decision was made */
    int64_t iteration_ns; /* what an iteration costs, with all that surrounds it; 0 if unknown */

    /* Iterations so far */
    int64_t warmup_iterations;
    int64_t iterations; /* timed, and not late */
    int64_t late_iterations;

    /* Chosen at the end of the warm-up */
    int64_t planned_iterations;   /* as many of the rule's iterations as fit its time budget */
    int64_t planned_cycles;       /* under an exact rule: how many cycles they are split into */
    int64_t iterations_per_visit; /* under any other rule */

    int64_t cycles;        /* how many have ended */
    int visit;             /* the index of the visit within its cycle, or -1 between cycles */
    int64_t left_in_visit; /* iterations */
    int last_root_index;

    /* The present run of bursts in which most iterations were late */
    struct {
        int64_t bursts, late_iterations;
    } streak;
};

/* With `one_cycle`, an exact count is run in as few bursts as possible. */
void cb_controller_init(struct cb_controller *controller, struct cb_run_length run_length, int roots,
                        bool one_cycle);

struct cb_decision cb_controller_decide(struct cb_controller *controller,
                                        const struct cb_situation *situation);

/* Records that the burst of the last decision ended at `now_ns`, and that `late` of its iterations were
 * late. */
void cb_controller_burst_done(struct cb_controller *controller, struct cb_burst_spec burst, int late,
                              int64_t now_ns);

/* Whether the last burst completed a cycle. */
bool cb_controller_cycle_ended(const struct cb_controller *controller);

#endif

/* Decides, on one rank, which burst of rounds all ranks run next. Makes no MPI call.
 *
 * After the warm-up a row is measured in cycles. A cycle visits every root for an equal share, and a visit is
 * one burst or more. The row ends only between cycles. */
#ifndef CB_MEASURE_CONTROLLER_H
#define CB_MEASURE_CONTROLLER_H

#include <stdbool.h>
#include <stdint.h>

/* Fewer do only if they are huge and agree. */
enum { CB_FEWEST_ROUNDS = 10 };

/* The adaptive rule stops at once at a precision of 1%, and otherwise asks for 10% times the budgets spent.
 */
#define CB_ADAPTIVE_PRECISION 0.01
#define CB_ADAPTIVE_TOLERANCE 0.10

struct cb_quota {
    /* An exact quota is `rounds`, less if the warm-up shows that they would overrun the budget. Any other
     * ends at the first of rounds, budget and precision. A budget or precision of 0 is none. */
    bool exact;
    int64_t rounds, budget_ns;
    double precision;

    /* With a tolerance, rounds and budget are only what a row that precise gets. A worse one gets more and a
     * better one less, but none more than `most_rounds`. No row ends early on an interval above `widest`. */
    double tolerance, widest;
    int64_t most_rounds;

    int64_t aggregate_ns; /* an aggregate is cut to about this time; 0 is no limit */

    int64_t warmup, warmup_budget_ns;
    int settling; /* untimed rounds after a change of root, and the fewest in a warm-up */
};

enum { CB_BURST_ROUNDS = 1024 };

enum cb_stop {
    CB_GOING_ON,
    CB_STOP_COUNT,
    CB_STOP_TIME,
    CB_STOP_PRECISION,
    CB_STOP_INVALID, /* validation failed */
    CB_STOP_LATE,    /* too many rounds began late: the row is void */
};

struct cb_order {
    enum cb_stop stop;
    int untimed, rounds; /* in this order */
    int root;            /* an index into the roots */
    int rounds_a_look;   /* for signs of an interruption; 0 for never */
    bool new_cycle, resynchronise;
};

/* What the controller needs to know of the world. */
struct cb_situation {
    int64_t now_ns, longest_burst_ns;
    double precision; /* reached so far, or NaN */
    bool invalid;
    bool avoid_count; /* do not stop at the present count, if the quota leaves a choice */
};

struct cb_controller {
    struct cb_quota quota;
    int roots;
    bool one_cycle;

    bool measuring;
    int64_t began_ns, ordered_ns; /* when the warm-up or the measuring began, and the last burst */
    int64_t round_ns;             /* what a round costs, with all that surrounds it; 0 if unknown */
    int64_t warmed, done, late;

    int64_t planned, cycles; /* of an exact quota */
    int64_t share;           /* of any other: rounds a visit */
    int64_t cycle, visit_left;
    int visit, last_root; /* the place in the cycle, or -1 between cycles */
    int64_t late_streak, late_bursts;
};

/* With `one_cycle`, an exact quota is run in as few bursts as can be. */
void cb_controller_init(struct cb_controller *controller, struct cb_quota quota, int roots, bool one_cycle);

struct cb_order cb_controller_next(struct cb_controller *controller, const struct cb_situation *situation);

/* Takes note that the last order was carried out by now_ns, with `late` of its timed rounds void. */
void cb_controller_note(struct cb_controller *controller, const struct cb_order *order, int late,
                        int64_t now_ns);

/* Whether the last burst completed a cycle. */
bool cb_controller_cycle_ended(const struct cb_controller *controller);

#endif

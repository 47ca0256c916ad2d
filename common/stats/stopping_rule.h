/* Decides when a measurement has run enough iterations.
 *
 * OSU and IMB run a fixed count. That takes minutes for large messages, whose time is known after a few
 * iterations, and it may be too few on a noisy fabric. Running until the mean is precise has the opposite
 * fault: one noisy message size could hold up the job for ever.
 *
 * So the default rule, which we call adaptive, asks for less precision the longer a size has run. Precision
 * is the half-width of the 95% confidence interval: 10.0 +- 0.5 us is a precision of 5%. A size has a budget
 * of 25 ms, or of the iterations that OSU or IMB would run, whichever is spent first. The target is 10% times
 * the number of budgets spent. For example, a size that is at 15% after one budget goes on. If it is at 14%
 * after one and a half, it stops, because the target is then 15%. After ten budgets it stops in any case.
 *
 * A budget is thus no cap: it only sets how fast the target widens. A noisy size runs for longer than 25 ms,
 * and for more iterations than OSU would run.
 *
 * THE ADAPTIVE RULE, EXACTLY
 *
 * The rule is asked after each cycle (common/measure/loop.h), and a budget is about 20 cycles. The precision
 * is unknown, and meets no target, until there have been 5 cycles with an iteration that was not excluded.
 *
 *   spent    the larger of elapsed / 25 ms and iterations / OSU's count. The second is taken as 0 until
 *            another cycle would exceed that count, and from then on as at least 1.
 *   target   10% * spent, but no wider than --max-uncertainty, if that was given
 *
 * The first line that applies decides:
 *
 *   1. Another cycle would exceed `max_iterations`, as from -i N with --policy=adaptive: stop.
 *   2. Fewer than 10 iterations have run: stop if 25 ms have passed and the precision is within both the
 *      target and 10%. Otherwise go on, however long that takes. For example, a call of one second that has
 *      no root runs 5 times if those times agree, and at most 10 times.
 *   3. Ten cycles have run, and the precision is within 1% (or --max-uncertainty, if that is less): stop.
 *   4. Ten cycles have run or spent >= 1, and the precision is within the target: stop.
 *   5. spent >= 10: stop.
 *   6. Otherwise go on.
 *
 * common/measure/controller.c makes three exceptions. It runs a count that is too small to decide anything
 * exactly (cb_controller_init). It stops after the cycle in which validation fails. And under --like it may
 * add a cycle, to avoid a count that a script would mistake for a size.
 *
 * common/plan/policy.c turns the user's options into a rule. */
#ifndef CB_STATS_STOPPING_RULE_H
#define CB_STATS_STOPPING_RULE_H

#include <stdbool.h>
#include <stdint.h>

/* Unless its count is exact, a measurement gets at least this many iterations. The adaptive rule accepts
 * fewer if they have used up the time budget and are precise to 10%. */
enum { CB_MIN_ITERATIONS = 10 };

/* Of the adaptive rule. Launches differ by more than 1%, so more precision than that would tell nothing. The
 * tolerance is a compromise between the time of a run and the width of its confidence intervals. */
#define CB_ADAPTIVE_PRECISION 0.01
#define CB_ADAPTIVE_TOLERANCE 0.10

/* There are three kinds of rule:
 *
 *   exact      runs `iterations`, or as many of them as fit into `budget_ns`; see cb_stopping_rule_fit()
 *   adaptive   has a `tolerance`; `iterations` and `budget_ns` are then its budget, as described above
 *   otherwise  stops as soon as it reaches one of `iterations`, `budget_ns` and `precision` */
struct cb_stopping_rule {
    bool exact;
    int64_t iterations;
    int64_t budget_ns; /* in an exact rule, 0 is no limit */
    double precision;  /* this precision is always enough; a fraction, or 0 for none */

    /* Of an adaptive rule */
    double tolerance;       /* the target precision after one budget */
    double widest;          /* the target never grows beyond this; from --max-uncertainty */
    int64_t max_iterations; /* never exceeded, however imprecise the mean is */
};

/* A measurement runs in cycles of equally many iterations, and can stop only between cycles. */
struct cb_progress {
    int64_t iterations, cycles, elapsed_ns; /* so far */
    int64_t next_iterations;                /* in the next cycle */
    double precision;                       /* reached so far, or NaN */
};

/* Result files give the reason as "count", "time", "precision" or "invalid". An adaptive rule that meets only
 * its widened target gives the budget that it has spent. */
enum cb_stop {
    CB_GOING_ON,
    CB_STOP_COUNT,     /* the iterations ran out */
    CB_STOP_TIME,      /* the time ran out */
    CB_STOP_PRECISION, /* the rule's `precision` was reached */
    /* These two are the caller's reasons, not the rule's. */
    CB_STOP_INVALID, /* validation failed */
    CB_STOP_LATE,    /* too many iterations missed their start time, so the measurement is discarded */
};

/* How many of the rule's iterations fit its time budget, if each takes `iteration_ns`. At least one. */
int64_t cb_stopping_rule_fit(const struct cb_stopping_rule *rule, int64_t iteration_ns);

/* Returns CB_GOING_ON, or the reason to stop. */
enum cb_stop cb_stopping_rule_check(const struct cb_stopping_rule *rule, struct cb_progress progress);

#endif

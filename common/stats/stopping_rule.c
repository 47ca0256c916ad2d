#include "common/stats/stopping_rule.h"

#include "common/base/numbers.h"

#include <math.h>

/* A confidence interval from fewer cycles is too often narrow by luck to justify stopping early. */
enum { MIN_CYCLES_TO_STOP_EARLY = 10 };

/* After ten budgets the target is 100%, and a mean that misses it would not improve in any reasonable
 * time. */
enum { MAX_BUDGETS = 10 };

/* Fewer than CB_MIN_ITERATIONS are enough only if they agree this well. */
#define PRECISION_OF_FEW 0.1

int64_t cb_stopping_rule_fit(const struct cb_stopping_rule *rule, int64_t iteration_ns)
{
    if (rule->budget_ns == 0)
        return rule->iterations;
    return cb_min(rule->iterations, 1 + rule->budget_ns / cb_max(iteration_ns, 1));
}

static bool next_cycle_exceeds(struct cb_progress progress, int64_t iterations)
{
    return progress.iterations + progress.next_iterations > iterations;
}

/* Whether the measurement may stop before its budget is spent. */
static bool may_stop_early(struct cb_progress progress, double target)
{
    return target > 0 && progress.cycles >= MIN_CYCLES_TO_STOP_EARLY && progress.precision <= target;
}

static enum cb_stop check_adaptive(const struct cb_stopping_rule *rule, struct cb_progress progress)
{
    /* The budget of iterations counts only once it has been reached, and not in part as the time does. Cheap
     * iterations are worth running in full: with fewer, rare slow ones go unseen, and the confidence interval
     * misses the true mean too often. */
    double budgets_of_time = (double)progress.elapsed_ns / (double)rule->budget_ns;
    double budgets_of_count = next_cycle_exceeds(progress, rule->iterations)
                                  ? fmax((double)progress.iterations / (double)rule->iterations, 1)
                                  : 0;
    double budgets = fmax(budgets_of_time, budgets_of_count);
    double target = fmin(rule->tolerance * budgets, rule->widest);

    if (next_cycle_exceeds(progress, rule->max_iterations))
        return CB_STOP_COUNT;
    if (progress.iterations < CB_MIN_ITERATIONS)
        return budgets_of_time >= 1 && progress.precision <= fmin(target, PRECISION_OF_FEW) ? CB_STOP_TIME
                                                                                            : CB_GOING_ON;
    if (may_stop_early(progress, fmin(rule->precision, rule->widest)))
        return CB_STOP_PRECISION;
    if (may_stop_early(progress, target) || (budgets >= 1 && progress.precision <= target) ||
        budgets >= MAX_BUDGETS)
        return budgets_of_count > budgets_of_time ? CB_STOP_COUNT : CB_STOP_TIME;
    return CB_GOING_ON;
}

enum cb_stop cb_stopping_rule_check(const struct cb_stopping_rule *rule, struct cb_progress progress)
{
    if (rule->exact)
        return progress.iterations < rule->iterations ? CB_GOING_ON : CB_STOP_COUNT;
    if (rule->tolerance > 0)
        return check_adaptive(rule, progress);
    if (progress.iterations < CB_MIN_ITERATIONS)
        return CB_GOING_ON;
    if (may_stop_early(progress, rule->precision))
        return CB_STOP_PRECISION;
    if (next_cycle_exceeds(progress, rule->iterations))
        return CB_STOP_COUNT;
    return progress.elapsed_ns >= rule->budget_ns ? CB_STOP_TIME : CB_GOING_ON;
}

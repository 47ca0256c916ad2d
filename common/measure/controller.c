#include "common/measure/controller.h"

#include "common/base/numbers.h"
#include "common/stats/mean.h"

/* A check for preemption costs a system call, which would disturb the shortest iterations if each had one. */
#define CHECK_EVERY_NS (50 * CB_US)

/* A budget is split into this many cycles. Twenty batches give a usable confidence interval, and half of them
 * are enough for the stopping rule to stop early. */
enum { CYCLES = 20 };

/* We give up the synchronised start after this many mostly late bursts in a row, if they also hold this many
 * late iterations. A single disturbance causes fewer, because the slack doubles with each miss. */
enum { HOPELESS_BURSTS = 8, HOPELESS_ITERATIONS = 32 };

void cb_controller_init(struct cb_controller *controller, struct cb_run_length length, int roots,
                        bool one_cycle)
{
    /* A count as small as the minimum leaves nothing to decide, and whole cycles would overshoot it. An
     * adaptive rule is kept if the count is enough for a confidence interval, which may then extend it. */
    struct cb_stopping_rule *rule = &length.rule;
    bool may_extend =
        rule->max_iterations > rule->iterations && CB_MIN_BATCHES * (int64_t)roots <= rule->iterations;
    if (!rule->exact && !may_extend && rule->iterations <= cb_round_up(CB_MIN_ITERATIONS, roots)) {
        rule->exact = true;
        rule->budget_ns = 0;
    }
    *controller =
        (struct cb_controller){.length = length, .roots = roots, .one_cycle = one_cycle, .visit = -1};
}

static int burst_iterations(const struct cb_controller *controller, const struct cb_situation *situation,
                            int64_t wanted)
{
    int64_t fitting = controller->iteration_ns ? situation->longest_burst_ns / controller->iteration_ns : 1;
    return (int)cb_clamp(fitting, 1, cb_min(wanted, CB_MAX_BURST));
}

static bool warm(const struct cb_controller *controller, int64_t now_ns)
{
    const struct cb_run_length *length = &controller->length;
    return controller->warmed >= length->warmup ||
           (length->warmup_budget_ns && controller->warmed >= cb_max(length->settling, 1) &&
            now_ns - controller->began_ns >= length->warmup_budget_ns);
}

static void plan(struct cb_controller *controller, int64_t now_ns)
{
    controller->measuring = true;
    controller->began_ns = now_ns;
    controller->planned = cb_stopping_rule_fit(&controller->length.rule, controller->iteration_ns);
    /* No longer than a burst: a precision may be reached long before its budget is spent. */
    controller->share = cb_clamp(controller->planned / CYCLES / controller->roots, 1, CB_MAX_BURST);
    controller->cycles =
        controller->one_cycle ? 1 : cb_clamp(controller->planned / controller->roots, 1, CYCLES);
}

/* Part `index` of `total` split as evenly as it goes. */
static int64_t part_of(int64_t total, int64_t parts, int64_t index)
{
    return total / parts + (index < total % parts);
}

/* Each cycle begins with the root that the last one ended with, which saves the untimed calls of one change.
 */
static int root_of_visit(const struct cb_controller *controller, int visit)
{
    return (int)((visit + controller->cycle * (controller->roots - 1)) % controller->roots);
}

static int64_t visit_iterations(const struct cb_controller *controller, int visit)
{
    int root = root_of_visit(controller, visit);
    if (!controller->length.rule.exact)
        return controller->share;
    if (controller->cycle >= controller->cycles)
        return 1;
    return part_of(part_of(controller->planned, controller->roots, root), controller->cycles,
                   controller->cycle);
}

bool cb_controller_cycle_ended(const struct cb_controller *controller)
{
    return controller->visit >= 0 && controller->visit_left == 0 &&
           (controller->visit == controller->roots - 1 ||
            visit_iterations(controller, controller->visit + 1) == 0);
}

static enum cb_stop reason_to_stop(const struct cb_controller *controller,
                                   const struct cb_situation *situation)
{
    if (situation->invalid)
        return CB_STOP_INVALID;
    struct cb_stopping_rule rule = controller->length.rule;
    struct cb_progress progress = {.iterations = controller->done,
                                   .cycles = controller->cycle,
                                   .elapsed_ns = situation->now_ns - controller->began_ns,
                                   .next_iterations =
                                       (rule.exact ? 1 : controller->share) * controller->roots,
                                   .precision = situation->precision};
    if (situation->avoid_count &&
        progress.iterations + progress.next_iterations <= cb_max(rule.iterations, rule.max_iterations))
        return CB_GOING_ON;
    bool cut_to_fit = rule.exact && controller->planned < rule.iterations;
    if (cut_to_fit)
        rule.iterations = controller->planned;
    enum cb_stop stop = cb_stopping_rule_check(&rule, progress);
    return stop && cut_to_fit ? CB_STOP_TIME : stop;
}

struct cb_order cb_controller_next(struct cb_controller *controller, const struct cb_situation *situation)
{
    struct cb_order order = {0};
    controller->ordered_ns = situation->now_ns;
    if (!controller->measuring) {
        if (controller->warmed == 0)
            controller->began_ns = situation->now_ns;
        if (!warm(controller, situation->now_ns)) {
            /* Bursts grow from one iteration, since nothing is known yet of what an iteration costs. */
            int64_t wanted =
                cb_min(controller->length.warmup - controller->warmed, cb_max(1, 4 * controller->warmed));
            order.untimed = burst_iterations(controller, situation, wanted);
            return order;
        }
        plan(controller, situation->now_ns);
    }
    if (controller->late_bursts >= HOPELESS_BURSTS && controller->late_streak >= HOPELESS_ITERATIONS)
        return (struct cb_order){.stop = CB_STOP_LATE};

    if (cb_controller_cycle_ended(controller)) {
        controller->cycle++;
        controller->visit = -1;
        order.new_cycle = true;
        order.stop = reason_to_stop(controller, situation);
        if (order.stop)
            return order;
    }
    if (controller->visit_left == 0)
        controller->visit_left = visit_iterations(controller, ++controller->visit);
    order.root = root_of_visit(controller, controller->visit);
    order.untimed = order.root == controller->last_root ? 0 : controller->length.settling;
    order.iterations = burst_iterations(controller, situation, controller->visit_left);
    order.check_every = (int)cb_clamp(CHECK_EVERY_NS / cb_max(controller->iteration_ns, 1), 1, CB_MAX_BURST);
    controller->last_root = order.root;
    return order;
}

void cb_controller_note(struct cb_controller *controller, const struct cb_order *order, int late,
                        int64_t now_ns)
{
    controller->iteration_ns =
        cb_max((now_ns - controller->ordered_ns) / (order->untimed + order->iterations), 1);
    if (!controller->measuring) {
        controller->warmed += order->untimed;
        return;
    }
    controller->done += order->iterations - late;
    controller->visit_left -= order->iterations - late;
    controller->late += late;
    bool mostly_late = 2 * late > order->iterations;
    controller->late_bursts = mostly_late ? controller->late_bursts + 1 : 0;
    controller->late_streak = mostly_late ? controller->late_streak + late : 0;
}

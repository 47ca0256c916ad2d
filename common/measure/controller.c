#include "common/measure/controller.h"

#include "common/base/numbers.h"
#include "common/measure/stats.h"

#include <math.h>

/* A look costs a system call, which would disturb the shortest rounds if each had one. */
#define LOOK_EVERY_NS (50 * CB_US)
#define AGREEMENT 0.1 /* the widest interval with which huge rounds count as agreeing */

enum {
    CYCLES = 20,               /* planned for a row: enough batches for an interval */
    CYCLES_FOR_PRECISION = 10, /* an interval from fewer is too often narrow by luck */
    MOST_EFFORT = 10,          /* times a quota with a tolerance */
    HOPELESS_BURSTS = 8,       /* give up after this many mostly late bursts in a row, */
    HOPELESS_ROUNDS = 32,      /* with at least this many late rounds */
};

void cb_controller_init(struct cb_controller *controller, struct cb_quota quota, int roots, bool one_cycle)
{
    /* So few rounds leave nothing to decide, and whole cycles would overshoot them. */
    bool elastic = quota.most_rounds > quota.rounds && CB_FEWEST_BATCHES * (int64_t)roots <= quota.rounds;
    if (!quota.exact && !elastic && quota.rounds <= cb_round_up(CB_FEWEST_ROUNDS, roots)) {
        quota.exact = true;
        quota.budget_ns = 0;
    }
    *controller = (struct cb_controller){.quota = quota, .roots = roots, .one_cycle = one_cycle, .visit = -1};
}

static int burst_rounds(const struct cb_controller *controller, const struct cb_situation *situation,
                        int64_t wanted)
{
    int64_t fitting = controller->round_ns ? situation->longest_burst_ns / controller->round_ns : 1;
    return (int)cb_clamp(fitting, 1, cb_min(wanted, CB_BURST_ROUNDS));
}

static bool warm(const struct cb_controller *controller, int64_t now_ns)
{
    const struct cb_quota *quota = &controller->quota;
    return controller->warmed >= quota->warmup ||
           (quota->warmup_budget_ns && controller->warmed >= cb_max(quota->settling, 1) &&
            now_ns - controller->began_ns >= quota->warmup_budget_ns);
}

static void plan(struct cb_controller *controller, int64_t now_ns)
{
    const struct cb_quota *quota = &controller->quota;
    controller->measuring = true;
    controller->began_ns = now_ns;
    controller->planned = quota->rounds;
    if (quota->budget_ns)
        controller->planned = cb_min(quota->rounds, 1 + quota->budget_ns / cb_max(controller->round_ns, 1));
    /* No longer than a burst: a precision may be reached long before its budget is spent. */
    controller->share = cb_clamp(controller->planned / CYCLES / controller->roots, 1, CB_BURST_ROUNDS);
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

static int64_t visit_rounds(const struct cb_controller *controller, int visit)
{
    int root = root_of_visit(controller, visit);
    if (!controller->quota.exact)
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
            visit_rounds(controller, controller->visit + 1) == 0);
}

static bool another_cycle_exceeds(const struct cb_controller *controller, int64_t rounds)
{
    return controller->done + controller->share * controller->roots > rounds;
}

/* The interval that is good enough widens with the effort spent, so time goes where it buys precision. */
static enum cb_stop elastic_verdict(const struct cb_controller *controller,
                                    const struct cb_situation *situation)
{
    const struct cb_quota *quota = &controller->quota;
    double by_time = (double)(situation->now_ns - controller->began_ns) / (double)quota->budget_ns;
    double by_count = another_cycle_exceeds(controller, quota->rounds)
                          ? fmax((double)controller->done / (double)quota->rounds, 1)
                          : 0;
    double effort = fmax(by_time, by_count), enough = fmin(quota->tolerance * effort, quota->widest);
    enum cb_stop spent = by_count > by_time ? CB_STOP_COUNT : CB_STOP_TIME;

    if (another_cycle_exceeds(controller, quota->most_rounds))
        return CB_STOP_COUNT;
    if (controller->done < CB_FEWEST_ROUNDS)
        return by_time >= 1 && situation->precision <= fmin(enough, AGREEMENT) ? CB_STOP_TIME : CB_GOING_ON;
    if (controller->cycle < CYCLES_FOR_PRECISION && effort < 1)
        return CB_GOING_ON;
    if (controller->cycle >= CYCLES_FOR_PRECISION &&
        situation->precision <= fmin(quota->precision, quota->widest))
        return CB_STOP_PRECISION;
    return situation->precision <= enough || effort >= MOST_EFFORT ? spent : CB_GOING_ON;
}

static enum cb_stop verdict(const struct cb_controller *controller, const struct cb_situation *situation)
{
    const struct cb_quota *quota = &controller->quota;
    if (situation->invalid)
        return CB_STOP_INVALID;
    if (quota->exact) {
        if (controller->done < controller->planned)
            return CB_GOING_ON;
        return controller->planned < quota->rounds ? CB_STOP_TIME : CB_STOP_COUNT;
    }
    if (quota->tolerance > 0)
        return elastic_verdict(controller, situation);
    if (controller->done < CB_FEWEST_ROUNDS)
        return CB_GOING_ON;
    if (controller->cycle >= CYCLES_FOR_PRECISION && situation->precision <= quota->precision &&
        quota->precision > 0)
        return CB_STOP_PRECISION;
    if (another_cycle_exceeds(controller, quota->rounds))
        return CB_STOP_COUNT;
    return situation->now_ns - controller->began_ns >= quota->budget_ns ? CB_STOP_TIME : CB_GOING_ON;
}

static bool may_run_another_cycle(const struct cb_controller *controller)
{
    int64_t more = (controller->quota.exact ? 1 : controller->share) * controller->roots;
    return controller->done + more <= cb_max(controller->quota.rounds, controller->quota.most_rounds);
}

struct cb_order cb_controller_next(struct cb_controller *controller, const struct cb_situation *situation)
{
    struct cb_order order = {0};
    controller->ordered_ns = situation->now_ns;
    if (!controller->measuring) {
        if (controller->warmed == 0)
            controller->began_ns = situation->now_ns;
        if (!warm(controller, situation->now_ns)) {
            /* Bursts grow from one round, since nothing is known yet of what a round costs. */
            int64_t wanted =
                cb_min(controller->quota.warmup - controller->warmed, cb_max(1, 4 * controller->warmed));
            order.untimed = burst_rounds(controller, situation, wanted);
            return order;
        }
        plan(controller, situation->now_ns);
    }
    if (controller->late_bursts >= HOPELESS_BURSTS && controller->late_streak >= HOPELESS_ROUNDS)
        return (struct cb_order){.stop = CB_STOP_LATE};

    if (cb_controller_cycle_ended(controller)) {
        controller->cycle++;
        controller->visit = -1;
        order.new_cycle = true;
        order.stop = verdict(controller, situation);
        if (situation->avoid_count && !situation->invalid && may_run_another_cycle(controller))
            order.stop = CB_GOING_ON;
        if (order.stop)
            return order;
    }
    if (controller->visit_left == 0)
        controller->visit_left = visit_rounds(controller, ++controller->visit);
    order.root = root_of_visit(controller, controller->visit);
    order.untimed = order.root == controller->last_root ? 0 : controller->quota.settling;
    order.rounds = burst_rounds(controller, situation, controller->visit_left);
    order.rounds_a_look = (int)cb_clamp(LOOK_EVERY_NS / cb_max(controller->round_ns, 1), 1, CB_BURST_ROUNDS);
    controller->last_root = order.root;
    return order;
}

void cb_controller_note(struct cb_controller *controller, const struct cb_order *order, int late,
                        int64_t now_ns)
{
    controller->round_ns = cb_max((now_ns - controller->ordered_ns) / (order->untimed + order->rounds), 1);
    if (!controller->measuring) {
        controller->warmed += order->untimed;
        return;
    }
    controller->done += order->rounds - late;
    controller->visit_left -= order->rounds - late;
    controller->late += late;
    bool mostly_late = 2 * late > order->rounds;
    controller->late_bursts = mostly_late ? controller->late_bursts + 1 : 0;
    controller->late_streak = mostly_late ? controller->late_streak + late : 0;
}

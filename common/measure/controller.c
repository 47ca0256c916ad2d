#include "common/measure/controller.h"

#include "common/base/numbers.h"
#include "common/stats/mean.h"

/* A check for preemption costs a system call, which would disturb the shortest iterations if each had one. */
#define CHECK_EVERY_NS (50 * CB_US)

/* A budget is split into this many cycles. Twenty batches give a usable confidence interval, and half of them
 * are enough for the stopping rule to stop early. */
enum { CYCLES_PER_BUDGET = 20 };

/* We give up the synchronised start after this many mostly late bursts in a row, if they also hold this many
 * late iterations. A single disturbance causes fewer, because each late iteration doubles the slack. */
enum { GIVE_UP_BURSTS = 8, GIVE_UP_ITERATIONS = 32 };

void cb_controller_init(struct cb_controller *controller, struct cb_run_length run_length, int roots,
                        bool one_cycle)
{
    /* A count as small as the minimum leaves nothing to decide, and whole cycles would overshoot it, so it is
     * run exactly. But an adaptive rule is kept if the count is enough for a confidence interval, which may
     * then show that more iterations are needed. */
    struct cb_stopping_rule *rule = &run_length.rule;
    bool may_extend =
        rule->max_iterations > rule->iterations && CB_MIN_BATCHES * (int64_t)roots <= rule->iterations;
    if (!rule->exact && !may_extend && rule->iterations <= cb_round_up(CB_MIN_ITERATIONS, roots)) {
        rule->exact = true;
        rule->budget_ns = 0;
    }
    *controller =
        (struct cb_controller){.run_length = run_length, .roots = roots, .one_cycle = one_cycle, .visit = -1};
}

/* As many of the wanted iterations as fit into one burst, and at least one. */
static int fit_into_burst(const struct cb_controller *controller, int64_t wanted, int64_t max_burst_ns)
{
    int64_t fitting = controller->iteration_ns ? max_burst_ns / controller->iteration_ns : 1;
    return (int)cb_clamp(fitting, 1, cb_min(wanted, CB_MAX_BURST));
}

static bool warmup_is_over(const struct cb_controller *controller, int64_t now_ns)
{
    const struct cb_run_length *limits = &controller->run_length;
    int64_t done = controller->warmup_iterations;
    bool out_of_time = limits->warmup_budget_ns && now_ns - controller->began_ns >= limits->warmup_budget_ns;
    return done >= limits->warmup || (out_of_time && done >= cb_max(limits->root_warmup, 1));
}

/* Bursts grow from one iteration, since nothing is known yet of what an iteration costs. Each is at most four
 * times as long as all before it, so that a poor estimate cannot overrun the warm-up's budget by much. */
static struct cb_burst_spec warmup_burst(const struct cb_controller *controller, int64_t max_burst_ns)
{
    int64_t done = controller->warmup_iterations;
    int64_t wanted = cb_min(controller->run_length.warmup - done, cb_max(1, 4 * done));
    return (struct cb_burst_spec){.untimed = fit_into_burst(controller, wanted, max_burst_ns)};
}

static void begin_measuring(struct cb_controller *controller, int64_t now_ns)
{
    int64_t planned = cb_stopping_rule_fit(&controller->run_length.rule, controller->iteration_ns);
    int64_t per_root = planned / controller->roots;
    controller->measuring = true;
    controller->began_ns = now_ns;
    controller->planned_iterations = planned;
    controller->planned_cycles = controller->one_cycle ? 1 : cb_clamp(per_root, 1, CYCLES_PER_BUDGET);
    /* Visits stay short even under a large budget, because the precision may be reached long before that is
     * spent. */
    controller->iterations_per_visit = cb_clamp(per_root / CYCLES_PER_BUDGET, 1, CB_MAX_BURST);
}

/* Part `index` of `total`, split as evenly as it goes: 10 in 3 parts is 4, 3 and 3. */
static int64_t part_of(int64_t total, int64_t parts, int64_t index)
{
    return total / parts + (index < total % parts);
}

/* Each cycle begins with the root that the previous cycle ended with, as in 0 1 2, 2 0 1, 1 2 0. That saves
 * one change of root, and its untimed iterations. */
static int root_of_visit(const struct cb_controller *controller, int visit)
{
    return (int)((visit + controller->cycles * (controller->roots - 1)) % controller->roots);
}

static int64_t iterations_of_visit(const struct cb_controller *controller, int visit)
{
    if (!controller->run_length.rule.exact)
        return controller->iterations_per_visit;
    /* An exact rule runs beyond its planned cycles only to avoid a count; see cb_situation. */
    if (controller->cycles >= controller->planned_cycles)
        return 1;
    int64_t of_root =
        part_of(controller->planned_iterations, controller->roots, root_of_visit(controller, visit));
    return part_of(of_root, controller->planned_cycles, controller->cycles);
}

bool cb_controller_cycle_ended(const struct cb_controller *controller)
{
    /* With fewer iterations than roots, the last roots have none. */
    return controller->visit >= 0 && controller->left_in_visit == 0 &&
           (controller->visit == controller->roots - 1 ||
            iterations_of_visit(controller, controller->visit + 1) == 0);
}

static enum cb_stop reason_to_stop(const struct cb_controller *controller,
                                   const struct cb_situation *situation)
{
    if (situation->invalid)
        return CB_STOP_INVALID;
    struct cb_stopping_rule rule = controller->run_length.rule;
    int64_t next_visit = rule.exact ? 1 : controller->iterations_per_visit;
    struct cb_progress progress = {.iterations = controller->iterations,
                                   .cycles = controller->cycles,
                                   .elapsed_ns = situation->now_ns - controller->began_ns,
                                   .next_iterations = next_visit * controller->roots,
                                   .precision = situation->precision};
    if (situation->avoid_count &&
        progress.iterations + progress.next_iterations <= cb_max(rule.iterations, rule.max_iterations))
        return CB_GOING_ON;
    /* If an exact count was lowered to fit its time budget, the reason to report is the time. */
    bool cut_to_fit = rule.exact && controller->planned_iterations < rule.iterations;
    if (cut_to_fit)
        rule.iterations = controller->planned_iterations;
    enum cb_stop stop = cb_stopping_rule_check(&rule, progress);
    return stop && cut_to_fit ? CB_STOP_TIME : stop;
}

static struct cb_burst_spec timed_burst(struct cb_controller *controller, int64_t max_burst_ns)
{
    if (controller->left_in_visit == 0)
        controller->left_in_visit = iterations_of_visit(controller, ++controller->visit);
    int root_index = root_of_visit(controller, controller->visit);
    bool same_root = root_index == controller->last_root_index;
    controller->last_root_index = root_index;
    return (struct cb_burst_spec){
        .untimed = same_root ? 0 : controller->run_length.root_warmup,
        .timed = fit_into_burst(controller, controller->left_in_visit, max_burst_ns),
        .root_index = root_index,
        .check_every = (int)cb_clamp(CHECK_EVERY_NS / cb_max(controller->iteration_ns, 1), 1, CB_MAX_BURST),
    };
}

struct cb_decision cb_controller_decide(struct cb_controller *controller,
                                        const struct cb_situation *situation)
{
    controller->decided_ns = situation->now_ns;
    if (!controller->measuring) {
        if (controller->warmup_iterations == 0)
            controller->began_ns = situation->now_ns;
        if (!warmup_is_over(controller, situation->now_ns))
            return (struct cb_decision){.burst = warmup_burst(controller, situation->max_burst_ns)};
        begin_measuring(controller, situation->now_ns);
    }
    if (controller->streak.bursts >= GIVE_UP_BURSTS &&
        controller->streak.late_iterations >= GIVE_UP_ITERATIONS)
        return (struct cb_decision){.stop = CB_STOP_LATE};

    struct cb_decision decision = {.cycle_ended = cb_controller_cycle_ended(controller)};
    if (decision.cycle_ended) {
        controller->cycles++;
        controller->visit = -1;
        decision.stop = reason_to_stop(controller, situation);
    }
    if (!decision.stop)
        decision.burst = timed_burst(controller, situation->max_burst_ns);
    return decision;
}

void cb_controller_burst_done(struct cb_controller *controller, struct cb_burst_spec burst, int late,
                              int64_t now_ns)
{
    controller->iteration_ns = cb_max((now_ns - controller->decided_ns) / (burst.untimed + burst.timed), 1);
    if (!controller->measuring) {
        controller->warmup_iterations += burst.untimed;
        return;
    }
    /* Late iterations stay in left_in_visit, and so are repeated. */
    controller->iterations += burst.timed - late;
    controller->left_in_visit -= burst.timed - late;
    controller->late_iterations += late;
    bool mostly_late = 2 * late > burst.timed;
    controller->streak.bursts = mostly_late ? controller->streak.bursts + 1 : 0;
    controller->streak.late_iterations = mostly_late ? controller->streak.late_iterations + late : 0;
}

#include "common/measure/director.h"

#include "common/base/numbers.h"

enum {
    CYCLES = 20,               /* planned for a row: enough batches for an interval */
    CYCLES_FOR_PRECISION = 10, /* an interval from fewer is too often narrow by luck */
    HOPELESS_BLOCKS = 8,       /* give up after this many mostly late blocks in a row, */
    HOPELESS_ROUNDS = 32,      /* with at least this many late rounds */
};

void cb_director_init(struct cb_director *director, struct cb_quota quota, int roots, bool one_cycle)
{
    /* So few rounds leave nothing to decide, and whole cycles would overshoot them. */
    if (!quota.exact && quota.rounds <= cb_round_up(CB_FEWEST_ROUNDS, roots)) {
        quota.exact = true;
        quota.budget_ns = 0;
    }
    *director = (struct cb_director){.quota = quota, .roots = roots, .one_cycle = one_cycle, .root = -1};
}

static int block_rounds(const struct cb_director *director, const struct cb_situation *situation,
                        int64_t wanted)
{
    int64_t fitting = director->round_ns ? situation->longest_block_ns / director->round_ns : 1;
    return (int)cb_clamp(fitting, 1, cb_min(wanted, CB_BLOCK_ROUNDS));
}

static bool warm(const struct cb_director *director, int64_t now_ns)
{
    const struct cb_quota *quota = &director->quota;
    return director->warmed >= quota->warmup ||
           (quota->warmup_budget_ns && director->warmed >= cb_max(quota->settling, 1) &&
            now_ns - director->began_ns >= quota->warmup_budget_ns);
}

static void plan(struct cb_director *director, int64_t now_ns)
{
    const struct cb_quota *quota = &director->quota;
    director->measuring = true;
    director->began_ns = now_ns;
    director->planned = quota->rounds;
    if (quota->budget_ns)
        director->planned = cb_min(quota->rounds, 1 + quota->budget_ns / cb_max(director->round_ns, 1));
    /* No longer than a block: a precision may be reached long before its budget is spent. */
    director->share = cb_clamp(director->planned / CYCLES / director->roots, 1, CB_BLOCK_ROUNDS);
    director->cycles = director->one_cycle ? 1 : cb_clamp(director->planned / director->roots, 1, CYCLES);
}

/* Part `index` of `total` split as evenly as it goes. */
static int64_t part_of(int64_t total, int64_t parts, int64_t index)
{
    return total / parts + (index < total % parts);
}

static int64_t visit_rounds(const struct cb_director *director, int root)
{
    if (!director->quota.exact)
        return director->share;
    return part_of(part_of(director->planned, director->roots, root), director->cycles, director->cycle);
}

bool cb_director_cycle_ended(const struct cb_director *director)
{
    return director->root >= 0 && director->visit_left == 0 &&
           (director->root == director->roots - 1 || visit_rounds(director, director->root + 1) == 0);
}

static enum cb_stop verdict(const struct cb_director *director, const struct cb_situation *situation)
{
    const struct cb_quota *quota = &director->quota;
    if (situation->invalid)
        return CB_STOP_INVALID;
    if (quota->exact) {
        if (director->done < director->planned)
            return CB_GOING_ON;
        return director->planned < quota->rounds ? CB_STOP_TIME : CB_STOP_COUNT;
    }
    if (director->done < CB_FEWEST_ROUNDS)
        return CB_GOING_ON;
    if (director->cycle >= CYCLES_FOR_PRECISION && situation->precision <= quota->precision &&
        quota->precision > 0)
        return CB_STOP_PRECISION;
    if (director->done + director->share * director->roots > quota->rounds)
        return CB_STOP_COUNT;
    return situation->now_ns - director->began_ns >= quota->budget_ns ? CB_STOP_TIME : CB_GOING_ON;
}

struct cb_order cb_director_next(struct cb_director *director, const struct cb_situation *situation)
{
    struct cb_order order = {0};
    director->ordered_ns = situation->now_ns;
    if (!director->measuring) {
        if (director->warmed == 0)
            director->began_ns = situation->now_ns;
        if (!warm(director, situation->now_ns)) {
            /* Blocks grow from one round, since nothing is known yet of what a round costs. */
            int64_t wanted =
                cb_min(director->quota.warmup - director->warmed, cb_max(1, 4 * director->warmed));
            order.untimed = block_rounds(director, situation, wanted);
            return order;
        }
        plan(director, situation->now_ns);
    }
    if (director->late_blocks >= HOPELESS_BLOCKS && director->late_streak >= HOPELESS_ROUNDS)
        return (struct cb_order){.stop = CB_STOP_LATE};

    if (cb_director_cycle_ended(director)) {
        director->cycle++;
        director->root = -1;
        order.new_cycle = true;
        order.stop = verdict(director, situation);
        if (order.stop)
            return order;
    }
    if (director->visit_left == 0)
        director->visit_left = visit_rounds(director, ++director->root);
    order.root = director->root;
    order.untimed = order.root == director->last_root ? 0 : director->quota.settling;
    order.rounds = block_rounds(director, situation, director->visit_left);
    director->last_root = order.root;
    return order;
}

void cb_director_note(struct cb_director *director, const struct cb_order *order, int late, int64_t now_ns)
{
    director->round_ns = cb_max((now_ns - director->ordered_ns) / (order->untimed + order->rounds), 1);
    if (!director->measuring) {
        director->warmed += order->untimed;
        return;
    }
    director->done += order->rounds - late;
    director->visit_left -= order->rounds - late;
    director->late += late;
    bool mostly_late = 2 * late > order->rounds;
    director->late_blocks = mostly_late ? director->late_blocks + 1 : 0;
    director->late_streak = mostly_late ? director->late_streak + late : 0;
}

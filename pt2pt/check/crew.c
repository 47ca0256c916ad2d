#include "pt2pt/check/crew.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"

#include <math.h>

/* Rank 0 must time out first, to name the pair. The others allow this much more, or twice the time-out. */
#define MOST_GRACE_S 30.0

struct order {
    enum { STAY, TAKE_INVENTORY, TEST, CLIMB, LEAVE } task;

    /* TEST */
    int peer;
    bool leads, path_known;
    struct cb_path path;
    int64_t seed;

    /* CLIMB */
    struct cb_pair pair;
    enum cb_rung rung;
    int ranks;
};

static double grace_s(double timeout_s)
{
    return fmin(timeout_s, MOST_GRACE_S);
}

double cb_crew_timeout_s(double timeout_s)
{
    return timeout_s + grace_s(timeout_s);
}

static void test(struct cb_crew *crew, const struct order *order, struct cb_end *end)
{
    cb_traffic_meet(&crew->traffic, order->peer, (uint64_t)order->seed);
    cb_pair_test(&crew->traffic, order->leads, order->path_known ? &order->path : NULL, end);
}

static void obey(struct cb_crew *crew, const struct order *order)
{
    const struct cb_link *world = &crew->job->world;
    if (order->task == TAKE_INVENTORY) {
        struct cb_inventory *inventory = cb_alloc(1, sizeof *inventory);
        cb_inventory_take(inventory);
        cb_link_send(world, 0, inventory, sizeof *inventory);
        free(inventory);
    } else if (order->task == TEST) {
        struct cb_end end;
        test(crew, order, &end);
        /* Not until asked: rank 0 may still be timing its own pair. */
        cb_link_doze(world, 0, NULL, 0);
        cb_link_send(world, 0, &end, sizeof end);
    } else if (order->task == CLIMB) {
        double mb_per_s = cb_ladder_climb(&crew->traffic, order->pair, order->rung, order->ranks);
        if (order->leads)
            cb_link_send(world, 0, &mb_per_s, sizeof mb_per_s);
    }
}

static void serve(struct cb_crew *crew)
{
    cb_watchdog_arm("cb_check", cb_crew_timeout_s(crew->job->settings->timeout_s), false);
    struct order order;
    do {
        cb_link_doze(&crew->job->world, 0, &order, sizeof order);
        cb_watchdog_feed();
        obey(crew, &order);
    } while (order.task != LEAVE);
    cb_traffic_close(&crew->traffic);
}

void cb_crew_join(struct cb_crew *crew, const struct cb_job *job)
{
    *crew = (struct cb_crew){.job = job, .reassured_ns = cb_timer_ns(&job->timer)};
    cb_watchdog_doing("making a communicator for the tests");
    cb_traffic_open(&crew->traffic, job);
    if (job->world.rank != 0) {
        serve(crew);
        return;
    }
    crew->leaders = cb_alloc(job->placement.nodes, sizeof *crew->leaders);
    for (int rank = job->placement.ranks - 1; rank >= 0; rank--)
        crew->leaders[job->placement.node_of[rank]] = rank;
}

static void command(const struct cb_crew *crew, int rank, const struct order *order)
{
    const struct cb_placement *placement = &crew->job->placement;
    cb_watchdog_doing("passing an order between the pair %.150s and %.150s", placement->hosts[0],
                      cb_host_of(placement, rank));
    cb_link_send(&crew->job->world, rank, order, sizeof *order);
}

static void command_all(const struct cb_crew *crew, const struct order *order)
{
    for (int rank = 1; rank < crew->job->placement.ranks; rank++)
        command(crew, rank, order);
}

/* Ranks with nothing to do would otherwise take a long check for a hang. */
static void reassure(struct cb_crew *crew)
{
    int64_t now_ns = cb_timer_ns(&crew->job->timer);
    double interval_s = grace_s(crew->job->settings->timeout_s) / 4;
    if (CB_OWN_PROCESS && interval_s > 0 && (double)(now_ns - crew->reassured_ns) > interval_s * CB_SECOND) {
        command_all(crew, &(struct order){.task = STAY});
        crew->reassured_ns = now_ns;
    }
}

void cb_crew_dismiss(struct cb_crew *crew)
{
    command_all(crew, &(struct order){.task = LEAVE});
    cb_traffic_close(&crew->traffic);
    free(crew->leaders);
}

static void await(const struct cb_crew *crew, struct cb_pair pair, const char *stage)
{
    char(*hosts)[CB_MAX_HOST] = crew->job->placement.hosts;
    cb_watchdog_doing("testing the pair %.150s and %.150s (%s)", hosts[pair.a], hosts[pair.b], stage);
}

void cb_crew_take_inventory(struct cb_crew *crew, int node, struct cb_inventory *inventory)
{
    reassure(crew);
    if (node == 0) {
        cb_watchdog_doing("reading the devices of %.150s", crew->job->placement.hosts[0]);
        cb_inventory_take(inventory);
    } else {
        command(crew, crew->leaders[node], &(struct order){.task = TAKE_INVENTORY});
        await(crew, (struct cb_pair){0, node}, "inventory");
        cb_link_recv(&crew->job->world, crew->leaders[node], inventory, sizeof *inventory);
    }
    cb_inventory_add_binding(inventory, &crew->job->placement, node);
}

static int leader_of(const struct cb_crew *crew, struct cb_pair pair, int end)
{
    return crew->leaders[end ? pair.b : pair.a];
}

static struct order order_test(const struct cb_crew *crew, const struct cb_matrix *matrix,
                               struct cb_pair pair, int end)
{
    const struct cb_cell *cell = cb_cell_of(matrix, pair.a, pair.b);
    return (struct order){.task = TEST,
                          .peer = leader_of(crew, pair, !end),
                          .leads = end == 0,
                          .path_known = cell->tests > 0,
                          .path = cell->best.path,
                          .seed = crew->steps};
}

void cb_crew_test(struct cb_crew *crew, const struct cb_matrix *matrix, const struct cb_pair *pairs,
                  int count, const char *stage, struct cb_end (*ends)[2])
{
    const struct cb_link *world = &crew->job->world;
    reassure(crew);
    crew->steps++;
    for (int i = 0; i < count; i++) {
        for (int end = pairs[i].a == 0; end < 2; end++) {
            struct order order = order_test(crew, matrix, pairs[i], end);
            command(crew, leader_of(crew, pairs[i], end), &order);
        }
    }
    for (int i = 0; i < count; i++) {
        if (pairs[i].a == 0) {
            struct order order = order_test(crew, matrix, pairs[i], 0);
            await(crew, pairs[i], stage);
            test(crew, &order, &ends[i][0]);
        }
    }
    for (int i = 0; i < count; i++) {
        await(crew, pairs[i], stage);
        for (int end = pairs[i].a == 0; end < 2; end++)
            cb_link_send(world, leader_of(crew, pairs[i], end), NULL, 0);
    }
    for (int i = 0; i < count; i++) {
        await(crew, pairs[i], stage);
        for (int end = pairs[i].a == 0; end < 2; end++)
            cb_link_doze(world, leader_of(crew, pairs[i], end), &ends[i][end], sizeof ends[i][end]);
    }
}

static double climb_rung(struct cb_crew *crew, struct cb_pair pair, enum cb_rung rung, int ranks)
{
    const struct cb_placement *placement = &crew->job->placement;
    reassure(crew);
    struct order order = {.task = CLIMB, .pair = pair, .rung = rung, .ranks = ranks};
    int called[2] = {0, 0};
    for (int rank = 0; rank < placement->ranks; rank++) {
        int node = placement->node_of[rank];
        order.leads = rank == crew->leaders[pair.a];
        if ((node == pair.a || node == pair.b) && called[node == pair.b]++ < ranks && rank != 0)
            command(crew, rank, &order);
    }
    await(crew, pair, "ladder");
    if (pair.a == 0)
        return cb_ladder_climb(&crew->traffic, pair, rung, ranks);
    double mb_per_s;
    cb_link_doze(&crew->job->world, crew->leaders[pair.a], &mb_per_s, sizeof mb_per_s);
    return mb_per_s;
}

void cb_crew_climb(struct cb_crew *crew, struct cb_ladder *ladder)
{
    const struct cb_placement *placement = &crew->job->placement;
    int on_a = 0, on_b = 0;
    for (int rank = 0; rank < placement->ranks; rank++) {
        on_a += placement->node_of[rank] == ladder->pair.a;
        on_b += placement->node_of[rank] == ladder->pair.b;
    }
    ladder->ranks = (int)cb_min(on_a, on_b);
    ladder->mb_per_s[CB_ONE_MESSAGE] = climb_rung(crew, ladder->pair, CB_ONE_MESSAGE, 1);
    ladder->mb_per_s[CB_ONE_WINDOW] = climb_rung(crew, ladder->pair, CB_ONE_WINDOW, 1);
    ladder->mb_per_s[CB_EVERY_RANK] =
        ladder->ranks > 1 ? climb_rung(crew, ladder->pair, CB_EVERY_RANK, ladder->ranks) : NAN;
}

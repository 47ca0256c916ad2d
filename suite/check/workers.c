#include "suite/check/workers.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"

#include <math.h>

/* Rank 0 must time out first, to name the pair. The others allow this much more, or twice the time-out. */
#define MOST_GRACE_S 30.0

struct order {
    enum { STAY, TAKE_INVENTORY, TEST, LADDER, LEAVE } task;

    /* TEST */
    int peer;
    bool leads, path_known;
    struct cb_path path;
    int64_t seed;

    /* LADDER */
    struct cb_pair pair;
    enum cb_rung rung;
    int ranks;
};

static double grace_s(double timeout_s)
{
    return fmin(timeout_s, MOST_GRACE_S);
}

double cb_workers_timeout_s(double timeout_s)
{
    return timeout_s + grace_s(timeout_s);
}

static void test(struct cb_workers *workers, const struct order *order, struct cb_end *end)
{
    workers->transfer->seed = order->seed;
    cb_pair_test(&(struct cb_traffic){workers->transfer, .peer = order->peer}, workers->job->settings,
                 order->leads, order->path_known ? &order->path : NULL, end);
}

struct node_report {
    int node;
    struct cb_inventory inventory;
};

struct stocktaking {
    const struct cb_workers *workers;
    cb_inventory_visitor *visit;
    void *context;
};

static void take_node_report(const void *item, void *context)
{
    const struct stocktaking *stocktaking = context;
    const struct cb_workers *workers = stocktaking->workers;
    struct node_report report = *(const struct node_report *)item;
    cb_inventory_add_binding(&report.inventory, workers->node_sizes[report.node],
                             workers->job->placement.bindings[workers->leaders[report.node]]);
    stocktaking->visit(report.node, &report.inventory, stocktaking->context);
}

/* Called by all ranks. A leader whose devices do not answer says so itself, since only it can know. */
static void take_inventory(const struct cb_workers *workers, struct stocktaking *stocktaking)
{
    const struct cb_job *job = workers->job;
    struct node_report report = {.node = job->placement.node_of[job->world.rank]};
    bool leads = workers->leaders[report.node] == job->world.rank;
    if (leads) {
        char host[CB_MAX_HOST];
        cb_own_host(host);
        cb_watchdog_doing("reading the devices of %.150s", host);
        cb_watchdog_arm("cb_check", job->settings->timeout_s, true);
        cb_inventory_take(&report.inventory);
    }
    cb_watchdog_doing("collecting the nodes' inventories");
    cb_watchdog_arm("cb_check", cb_workers_timeout_s(job->settings->timeout_s), job->world.rank == 0);
    cb_channel_gather(&job->world, leads ? &report : NULL, sizeof report, take_node_report, stocktaking);
}

/* An order for all goes down the tree. */
static void pass_down(const struct cb_workers *workers, const struct order *order)
{
    for (int i = 0; i < workers->orders.child_count; i++)
        cb_channel_send(&workers->orders, workers->orders.children[i], order, sizeof *order);
}

static void close_transfer(struct cb_workers *workers)
{
    MPI_Comm_free(&workers->transfer->comm);
    cb_transfer_free(workers->transfer);
    free(workers->leaders);
    free(workers->node_sizes);
}

static void carry_out(struct cb_workers *workers, const struct order *order)
{
    const struct cb_channel *world = &workers->job->world;
    if (order->task != TEST && order->task != LADDER)
        pass_down(workers, order);
    if (order->task == TAKE_INVENTORY) {
        take_inventory(workers, NULL);
    } else if (order->task == TEST) {
        struct cb_end end;
        test(workers, order, &end);
        /* Not until asked: rank 0 may still be timing its own pair. */
        cb_channel_recv_asleep(world, 0, NULL, 0);
        cb_channel_send(world, 0, &end, sizeof end);
    } else if (order->task == LADDER) {
        double mb_per_s = cb_ladder_measure(workers->transfer, order->pair, order->rung, order->ranks);
        if (order->leads)
            cb_channel_send(world, 0, &mb_per_s, sizeof mb_per_s);
    }
}

static void serve(struct cb_workers *workers)
{
    cb_watchdog_arm("cb_check", cb_workers_timeout_s(workers->job->settings->timeout_s), false);
    struct order order;
    do {
        cb_channel_recv_asleep(&workers->orders, MPI_ANY_SOURCE, &order, sizeof order);
        cb_watchdog_feed();
        carry_out(workers, &order);
    } while (order.task != LEAVE);
    close_transfer(workers);
}

void cb_workers_start(struct cb_workers *workers, const struct cb_job *job)
{
    *workers = (struct cb_workers){.job = job, .heartbeat_ns = cb_timer_ns(&job->timer)};
    cb_watchdog_doing("making a communicator for the tests");
    MPI_Comm comm;
    MPI_Comm_dup(job->comm, &comm);
    workers->transfer = cb_transfer_new(job, comm);
    workers->orders = job->world;
    workers->orders.tag = CB_FIRST_FREE_TAG;
    workers->leaders = cb_alloc(job->placement.nodes, sizeof *workers->leaders);
    workers->node_sizes = cb_alloc(job->placement.nodes, sizeof *workers->node_sizes);
    for (int rank = job->placement.ranks - 1; rank >= 0; rank--) {
        workers->leaders[job->placement.node_of[rank]] = rank;
        workers->node_sizes[job->placement.node_of[rank]]++;
    }
    if (job->world.rank != 0)
        serve(workers);
}

static void command(const struct cb_workers *workers, int rank, const struct order *order)
{
    const struct cb_placement *placement = &workers->job->placement;
    cb_watchdog_doing("passing an order between the pair %.150s and %.150s", placement->hosts[0],
                      cb_host_of(placement, rank));
    cb_channel_send(&workers->orders, rank, order, sizeof *order);
}

/* Ranks with nothing to do would otherwise take a long check for a hang. */
static void heartbeat(struct cb_workers *workers)
{
    int64_t now_ns = cb_timer_ns(&workers->job->timer);
    double interval_s = grace_s(workers->job->settings->timeout_s) / 4;
    if (CB_OWN_PROCESS && interval_s > 0 &&
        (double)(now_ns - workers->heartbeat_ns) > interval_s * CB_SECOND) {
        pass_down(workers, &(struct order){.task = STAY});
        workers->heartbeat_ns = now_ns;
    }
}

void cb_workers_stop(struct cb_workers *workers)
{
    pass_down(workers, &(struct order){.task = LEAVE});
    close_transfer(workers);
}

static void await(const struct cb_workers *workers, struct cb_pair pair, const char *stage)
{
    char(*hosts)[CB_MAX_HOST] = workers->job->placement.hosts;
    cb_watchdog_doing("testing the pair %.150s and %.150s (%s)", hosts[pair.a], hosts[pair.b], stage);
}

void cb_workers_take_inventory(struct cb_workers *workers, cb_inventory_visitor *visit, void *context)
{
    pass_down(workers, &(struct order){.task = TAKE_INVENTORY});
    take_inventory(workers, &(struct stocktaking){workers, visit, context});
    cb_watchdog_arm("cb_check", workers->job->settings->timeout_s, true);
}

static int leader_of(const struct cb_workers *workers, struct cb_pair pair, int end)
{
    return workers->leaders[end ? pair.b : pair.a];
}

static struct order order_test(const struct cb_workers *workers, const struct cb_matrix *matrix,
                               struct cb_pair pair, int end)
{
    const struct cb_cell *cell = cb_cell_of(matrix, pair.a, pair.b);
    return (struct order){.task = TEST,
                          .peer = leader_of(workers, pair, !end),
                          .leads = end == 0,
                          .path_known = cell->tests > 0,
                          .path = cell->best.path,
                          .seed = 100 * workers->steps};
}

void cb_workers_test(struct cb_workers *workers, const struct cb_matrix *matrix, const struct cb_pair *pairs,
                     int count, const char *stage, struct cb_end (*ends)[2])
{
    const struct cb_channel *world = &workers->job->world;
    heartbeat(workers);
    workers->steps++;
    for (int i = 0; i < count; i++) {
        for (int end = pairs[i].a == 0; end < 2; end++) {
            struct order order = order_test(workers, matrix, pairs[i], end);
            command(workers, leader_of(workers, pairs[i], end), &order);
        }
    }
    for (int i = 0; i < count; i++) {
        if (pairs[i].a == 0) {
            struct order order = order_test(workers, matrix, pairs[i], 0);
            await(workers, pairs[i], stage);
            test(workers, &order, &ends[i][0]);
        }
    }
    for (int i = 0; i < count; i++) {
        await(workers, pairs[i], stage);
        for (int end = pairs[i].a == 0; end < 2; end++)
            cb_channel_send(world, leader_of(workers, pairs[i], end), NULL, 0);
    }
    for (int i = 0; i < count; i++) {
        await(workers, pairs[i], stage);
        for (int end = pairs[i].a == 0; end < 2; end++)
            cb_channel_recv_asleep(world, leader_of(workers, pairs[i], end), &ends[i][end],
                                   sizeof ends[i][end]);
    }
}

static double measure_step(struct cb_workers *workers, struct cb_pair pair, enum cb_rung rung, int ranks)
{
    const struct cb_placement *placement = &workers->job->placement;
    heartbeat(workers);
    struct order order = {.task = LADDER, .pair = pair, .rung = rung, .ranks = ranks};
    int called[2] = {0, 0};
    for (int rank = 0; rank < placement->ranks; rank++) {
        int node = placement->node_of[rank];
        order.leads = rank == workers->leaders[pair.a];
        if ((node == pair.a || node == pair.b) && called[node == pair.b]++ < ranks && rank != 0)
            command(workers, rank, &order);
    }
    await(workers, pair, "ladder");
    if (pair.a == 0)
        return cb_ladder_measure(workers->transfer, pair, rung, ranks);
    double mb_per_s;
    cb_channel_recv_asleep(&workers->job->world, workers->leaders[pair.a], &mb_per_s, sizeof mb_per_s);
    return mb_per_s;
}

void cb_workers_measure_ladder(struct cb_workers *workers, struct cb_ladder *ladder)
{
    ladder->ranks = (int)cb_min(workers->node_sizes[ladder->pair.a], workers->node_sizes[ladder->pair.b]);
    ladder->mb_per_s[CB_ONE_MESSAGE] = measure_step(workers, ladder->pair, CB_ONE_MESSAGE, 1);
    ladder->mb_per_s[CB_ONE_WINDOW] = measure_step(workers, ladder->pair, CB_ONE_WINDOW, 1);
    ladder->mb_per_s[CB_EVERY_RANK] =
        ladder->ranks > 1 ? measure_step(workers, ladder->pair, CB_EVERY_RANK, ladder->ranks) : NAN;
}

#include "suite/check/workers.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/check/groups.h"

#include <math.h>

/* Rank 0 must time out first, to name the pair. The others allow this much more, or twice the time-out. */
#define MOST_GRACE_S 30.0

struct order {
    enum { STAY, TAKE_INVENTORY, TEST, LADDER, LOAD, LEAVE } task;

    /* TEST */
    int peer;
    bool leads, probes, measures, on_gpu;
    int64_t seed;

    /* LADDER */
    struct cb_pair pair;
    enum cb_rung rung;
    int ranks;

    /* LOAD */
    double seconds;
};

static double grace_s(double timeout_s)
{
    return fmin(timeout_s, MOST_GRACE_S);
}

double cb_workers_timeout_s(double timeout_s)
{
    return timeout_s + grace_s(timeout_s);
}

static int leader_of(const struct cb_workers *workers, int node)
{
    return cb_node_rank(&workers->by_node, node, 0);
}

static struct cb_transfer *load_transfer(const struct cb_workers *workers)
{
    return workers->gpu_transfer ? workers->gpu_transfer : workers->transfer;
}

static void test(struct cb_workers *workers, const struct order *order, struct cb_end *end)
{
    struct cb_traffic traffic = {order->on_gpu ? workers->gpu_transfer : workers->transfer,
                                 .peer = order->peer};
    traffic.transfer->seed = order->seed;
    *end = (struct cb_end){0};
    if (order->probes)
        cb_pair_probe(&traffic, workers->job->settings, &workers->watch, end);
    if (order->measures)
        cb_pair_measure(&traffic, order->leads, &workers->watch, end);
}

/* Called by all ranks. A leader whose devices do not answer says so itself, since only it can know. */
static void take_inventory(const struct cb_workers *workers, cb_item_visitor *visit, void *context)
{
    const struct cb_job *job = workers->job;
    int node = job->placement.node_of[job->world.rank];
    struct cb_inventory *inventory = NULL;
    if (leader_of(workers, node) == job->world.rank) {
        char host[CB_MAX_HOST];
        cb_own_host(host);
        cb_watchdog_doing("reading the devices of %.150s", host);
        cb_watchdog_arm("cb_check", job->settings->timeout_s, true);
        inventory =
            cb_inventory_take(node, cb_node_size(&workers->by_node, node), job->settings->gpu.sharers[1]);
    }
    cb_watchdog_doing("collecting the nodes' inventories");
    cb_watchdog_arm("cb_check", cb_workers_timeout_s(job->settings->timeout_s), job->world.rank == 0);
    cb_channel_gather_uneven(&job->world, inventory,
                             inventory ? cb_inventory_bytes(inventory->port_count) : 0, visit, context);
    free(inventory);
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
    if (workers->gpu_transfer)
        cb_transfer_free(workers->gpu_transfer);
    free(workers->by_node.first);
    free(workers->by_node.ranks);
    free(workers->watch.ports);
}

static void carry_out(struct cb_workers *workers, const struct order *order)
{
    const struct cb_channel *world = &workers->job->world;
    if (order->task != TEST && order->task != LADDER)
        pass_down(workers, order);
    if (order->task == TAKE_INVENTORY) {
        take_inventory(workers, NULL, NULL);
    } else if (order->task == LOAD) {
        cb_load_run(load_transfer(workers), &workers->by_node, order->seconds, NULL, NULL, NULL);
    } else if (order->task == TEST) {
        struct cb_end end;
        test(workers, order, &end);
        /* Not until asked: rank 0 may still be timing its own pair. */
        cb_channel_recv_asleep(world, 0, NULL, 0);
        cb_channel_send(world, 0, &end, end.probed ? sizeof end : offsetof(struct cb_end, found));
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
    workers->transfer = cb_transfer_new(job, comm, &(struct cb_gpu_settings){0});
    workers->gpu_transfer =
        job->settings->gpu.in_use ? cb_transfer_new(job, comm, &job->settings->gpu) : NULL;
    workers->orders = job->world;
    workers->orders.tag = CB_FIRST_FREE_TAG;
    cb_group(job->placement.node_of, job->placement.ranks, job->placement.nodes, &workers->by_node.first,
             &workers->by_node.ranks);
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

void cb_workers_take_inventory(struct cb_workers *workers, cb_item_visitor *visit, void *context)
{
    pass_down(workers, &(struct order){.task = TAKE_INVENTORY});
    take_inventory(workers, visit, context);
    cb_watchdog_arm("cb_check", workers->job->settings->timeout_s, true);
}

void cb_workers_load(struct cb_workers *workers, struct cb_load_tally *tally, cb_item_visitor *visit,
                     void *context)
{
    pass_down(workers, &(struct order){.task = LOAD, .seconds = tally->seconds});
    cb_load_run(load_transfer(workers), &workers->by_node, tally->seconds, tally, visit, context);
}

static int rank_at(const struct cb_errand *errand, struct cb_pair pair, int end)
{
    return errand->ranks[end ? pair.b : pair.a];
}

void cb_workers_test(struct cb_workers *workers, const struct cb_errand *errand, const struct cb_pair *pairs,
                     int count)
{
    const struct cb_channel *world = &workers->job->world;
    heartbeat(workers);
    struct order own = {.task = STAY}, order = {TEST, .probes = errand->probes, .measures = errand->measures,
                                                .on_gpu = errand->on_gpu, .seed = 100 * ++workers->steps};
    int own_index = 0;
    for (int i = 0; i < 2 * count; i++) {
        order.peer = rank_at(errand, pairs[i / 2], !(i % 2));
        order.leads = i % 2 == 0;
        if (rank_at(errand, pairs[i / 2], i % 2) != 0) {
            command(workers, rank_at(errand, pairs[i / 2], i % 2), &order);
        } else {
            own = order;
            own_index = i / 2;
        }
    }
    struct cb_end own_end = {0};
    if (own.task == TEST) {
        await(workers, pairs[own_index], errand->stage);
        test(workers, &own, &own_end);
    }
    for (int i = 0; i < count; i++) {
        await(workers, pairs[i], errand->stage);
        for (int end = 0; end < 2; end++)
            if (rank_at(errand, pairs[i], end) != 0)
                cb_channel_send(world, rank_at(errand, pairs[i], end), NULL, 0);
    }
    for (int i = 0; i < count; i++) {
        struct cb_end ends[2] = {0};
        await(workers, pairs[i], errand->stage);
        for (int end = 0; end < 2; end++) {
            if (rank_at(errand, pairs[i], end) != 0)
                cb_channel_recv_asleep(world, rank_at(errand, pairs[i], end), &ends[end], sizeof ends[end]);
            else
                ends[end] = own_end;
        }
        errand->visit(errand->context, pairs[i], i, ends);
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
        order.leads = rank == leader_of(workers, pair.a);
        if ((node == pair.a || node == pair.b) && called[node == pair.b]++ < ranks && rank != 0)
            command(workers, rank, &order);
    }
    await(workers, pair, "ladder");
    if (pair.a == 0)
        return cb_ladder_measure(workers->transfer, pair, rung, ranks);
    double mb_per_s;
    cb_channel_recv_asleep(&workers->job->world, leader_of(workers, pair.a), &mb_per_s, sizeof mb_per_s);
    return mb_per_s;
}

void cb_workers_measure_ladder(struct cb_workers *workers, struct cb_ladder *ladder)
{
    ladder->ranks = (int)cb_min(cb_node_size(&workers->by_node, ladder->pair.a),
                                cb_node_size(&workers->by_node, ladder->pair.b));
    ladder->mb_per_s[CB_ONE_MESSAGE] = measure_step(workers, ladder->pair, CB_ONE_MESSAGE, 1);
    ladder->mb_per_s[CB_ONE_WINDOW] = measure_step(workers, ladder->pair, CB_ONE_WINDOW, 1);
    ladder->mb_per_s[CB_EVERY_RANK] =
        ladder->ranks > 1 ? measure_step(workers, ladder->pair, CB_EVERY_RANK, ladder->ranks) : NAN;
}

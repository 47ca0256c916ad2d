#include "suite/check/worker.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/ranks/preemption.h"
#include "suite/check/groups.h"
#include "suite/check/inventory.h"
#include "suite/check/leave.h"
#include "suite/check/options.h"
#include "suite/check/raw_test.h"

#include <math.h>

static int own_node(const struct cb_worker *worker)
{
    return worker->job->placement.node_of[worker->job->world.rank];
}

static bool is_first_on_node(const struct cb_worker *worker)
{
    return cb_node_rank(&worker->by_node, own_node(worker), 0) == worker->job->world.rank;
}

void cb_worker_init(struct cb_worker *worker, const struct cb_job *job)
{
    *worker = (struct cb_worker){.job = job, .patience_s = cb_patience_s(job->settings->timeout_s)};
    cb_group(job->placement.node_of, job->placement.ranks, job->placement.nodes, &worker->by_node.first,
             &worker->by_node.ranks);
    cb_watchdog_doing("making communicators for the tests");
    for (int epoch = 0; epoch < CB_EPOCHS; epoch++) {
        worker->jobs[epoch] = *job;
        MPI_Comm_dup(job->comm, &worker->jobs[epoch].world.comm);
        cb_channel_claim(worker->jobs[epoch].world.comm);
        MPI_Comm_dup(job->comm, &worker->data_comms[epoch]);
    }
}

static void free_transfers(struct cb_worker *worker)
{
    for (int i = 0; i < CB_LENGTH(worker->transfers); i++) {
        if (worker->transfers[i])
            cb_transfer_free(worker->transfers[i]);
        worker->transfers[i] = NULL;
    }
}

void cb_worker_free(struct cb_worker *worker)
{
    free_transfers(worker);
    for (int epoch = 0; epoch < CB_EPOCHS; epoch++) {
        MPI_Comm_free(&worker->jobs[epoch].world.comm);
        MPI_Comm_free(&worker->data_comms[epoch]);
    }
    free(worker->by_node.first);
    free(worker->by_node.ranks);
    free(worker->watch.ports);
}

static struct cb_transfer *transfer_for(struct cb_worker *worker, const struct cb_check_order *order)
{
    if (order->epoch != worker->epoch)
        free_transfers(worker);
    worker->epoch = order->epoch;
    struct cb_transfer **transfer = &worker->transfers[order->on_gpu];
    if (!*transfer) {
        *transfer =
            cb_transfer_new(&worker->jobs[order->epoch], worker->data_comms[order->epoch],
                            order->on_gpu ? &worker->job->settings->gpu : &(struct cb_gpu_settings){0});
        (*transfer)->probe_operation = &cb_check_stream;
    }
    /* A test uses a few dozen seeds, so no two tests send the same data. */
    (*transfer)->seed = 100 * (int64_t)order->round;
    return *transfer;
}

static void test_group(struct cb_traffic *traffic, const struct cb_check_order *order, struct cb_end *end)
{
    const struct cb_job *job = traffic->transfer->job;
    int pairs = order->member_count / 2, place = 0;
    while (order->members[place] != job->world.rank)
        place++;
    traffic->peer = order->members[(place + pairs) % order->member_count];
    struct cb_channel group;
    cb_channel_init(&group, job->world.comm, order->members, order->member_count, job->placement.node_of);
    struct cb_preemption preemption = {0};
    cb_preemption_begin(&preemption);
    int64_t began_ns = cb_timer_ns(&job->timer);
    /* A ping-pong moves a message each way. */
    if (order->traffic == CB_ONE_MESSAGE_IN_FLIGHT)
        end->mb_per_s =
            2 * pairs * cb_traffic_shared_mb_per_s(traffic, &group, &cb_check_ping_pong, place < pairs, 1);
    else
        end->mb_per_s = pairs * cb_traffic_shared_mb_per_s(traffic, &group, &cb_check_stream, place < pairs,
                                                           order->window);
    if (order->traffic == CB_STREAM_EACH_WAY)
        end->back_mb_per_s = pairs * cb_traffic_shared_mb_per_s(traffic, &group, &cb_check_stream,
                                                                place >= pairs, order->window);
    end->lost_pct =
        (int)(100 * cb_preemption_lost_ns(&preemption) / cb_max(cb_timer_ns(&job->timer) - began_ns, 1));
}

static void run_task(struct cb_worker *worker, const struct cb_check_order *order, struct cb_reply *reply)
{
    const struct cb_settings *settings = worker->job->settings;
    struct cb_traffic traffic = {transfer_for(worker, order), order->peer,
                                 .trial_ns = cb_trial_ns(cb_check_own(settings))};
    if (order->task == CB_TEST_PAIR) {
        cb_pair_test(&traffic, settings, (struct cb_pair_task){order->leads, order->probes, order->measures},
                     &worker->watch, &reply->end);
    } else if (order->task == CB_TEST_PAIR_WITHOUT_MPI) {
        cb_raw_test(&traffic, order->leads, &worker->watch, &reply->end);
    } else if (order->task == CB_TEST_GROUP) {
        test_group(&traffic, order, &reply->end);
    } else if (order->task == CB_RUN_LOAD) {
        cb_load_run(&traffic, &worker->by_node, order->peer, order->seconds, &reply->load);
    } else if (order->task == CB_WATCH_PORTS) {
        cb_watch_choose_all(&worker->watch);
        cb_watch_begin(&worker->watch);
    } else {
        cb_watch_end(&worker->watch, &reply->end.growths);
    }
}

void cb_worker_carry_out(struct cb_worker *worker, const struct cb_check_order *order, struct cb_reply *reply)
{
    *reply = (struct cb_reply){CB_DONE, worker->job->world.rank, .round = order->round};
    if (order->task == CB_RUN_LOAD)
        cb_worker_pass_on(worker, order);
    if (setjmp(worker->give_up) == 0) {
        worker->testing = true;
        run_task(worker, order, reply);
    } else {
        /* The buffers are never freed, since the library may yet write a late message to them. */
        worker->transfers[order->on_gpu] = NULL;
        cb_channel_keep_going(NULL, NULL);
        reply->kind = CB_GAVE_UP;
        reply->hung_bytes = cb_traffic_awaited_bytes();
    }
    worker->testing = false;
}

void cb_worker_limit_wait(struct cb_worker *worker, double waited_s, MPI_Request *request)
{
    if (!worker->testing || waited_s < worker->patience_s)
        return;
    cb_channel_abandon(request);
    longjmp(worker->give_up, 1);
}

/* A node's first rank times out by itself if its devices do not answer, since only it can say so. */
void cb_worker_take_inventory(const struct cb_worker *worker, cb_item_visitor *visit, void *context)
{
    const struct cb_job *job = worker->job;
    double timeout_s = job->settings->timeout_s;
    struct cb_inventory *inventory = NULL;
    if (is_first_on_node(worker)) {
        char host[CB_MAX_HOST];
        cb_own_node_name(host);
        cb_watchdog_doing("reading the devices of %.150s", host);
        cb_watchdog_arm("cb_check", timeout_s, true);
        inventory = cb_inventory_take(own_node(worker), cb_node_size(&worker->by_node, own_node(worker)),
                                      job->settings->gpu.sharers[1]);
    }
    cb_watchdog_doing("collecting the nodes' inventories");
    cb_watchdog_arm("cb_check", cb_worker_timeout_s(timeout_s), job->world.rank == 0);
    cb_channel_gather_uneven(&job->world, inventory,
                             inventory ? cb_inventory_bytes(inventory->port_count) : 0, visit, context);
    free(inventory);
}

void cb_worker_send(const struct cb_worker *worker, int rank, const struct cb_check_order *order)
{
    MPI_Request request;
    MPI_Isend(order, (int)(sizeof *order + (size_t)order->member_count * sizeof *order->members), MPI_UINT8_T,
              rank, CB_ORDER_TAG, worker->job->world.comm, &request);
    MPI_Request_free(&request);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the request is freed, not awaited */

void cb_worker_pass_on(const struct cb_worker *worker, const struct cb_check_order *order)
{
    for (int i = 1; is_first_on_node(worker) && i < cb_node_size(&worker->by_node, own_node(worker)); i++)
        MPI_Send(order, sizeof *order, MPI_UINT8_T, cb_node_rank(&worker->by_node, own_node(worker), i),
                 CB_ORDER_TAG, worker->job->world.comm);
}

/* What a rank other than 0 keeps between orders. */
struct service {
    struct cb_worker *worker;
    bool owes_reply;
    struct cb_reply reply, alive; /* its result, and its last sign of life */
    MPI_Request alive_request;
    double looked_s, said_alive_s, away_s;
};

static void say_alive(struct service *service)
{
    int sent;
    MPI_Test(&service->alive_request, &sent, MPI_STATUS_IGNORE);
    if (!sent)
        return;
    const struct cb_channel *world = &service->worker->job->world;
    service->alive =
        (struct cb_reply){CB_WORKING, world->rank, service->reply.round, .away_s = service->away_s};
    MPI_Isend(&service->alive, offsetof(struct cb_reply, end), MPI_UINT8_T, 0, CB_REPLY_TO_ORDER_TAG,
              world->comm, &service->alive_request);
    service->said_alive_s = MPI_Wtime();
    service->away_s = 0;
}

static void while_waiting(void *context, double waited_s, MPI_Request *request)
{
    struct service *service = context;
    struct cb_worker *worker = service->worker;
    double now_s = MPI_Wtime();
    cb_watchdog_feed();
    service->away_s = fmax(service->away_s, now_s - service->looked_s);
    service->looked_s = now_s;
    if (service->owes_reply && now_s - service->said_alive_s > CB_ALIVE_EVERY_S)
        say_alive(service);
    cb_worker_limit_wait(worker, waited_s, request);
    if (!worker->testing && waited_s > cb_cut_off_after_s(worker->patience_s))
        cb_leave_cut_off(worker->job->settings->timeout_s);
}

static void report(struct service *service)
{
    struct cb_channel replies = service->worker->job->world;
    struct cb_reply *reply = &service->reply;
    replies.tag = CB_REPLY_TO_ORDER_TAG;
    reply->away_s = fmax(service->away_s, MPI_Wtime() - service->looked_s);
    service->owes_reply = false;
    cb_channel_send(&replies, 0, reply, sizeof *reply);
}

void cb_worker_serve(struct cb_worker *worker)
{
    const struct cb_job *job = worker->job;
    struct service service = {worker, .alive_request = MPI_REQUEST_NULL};
    struct cb_channel orders = job->world;
    orders.tag = CB_ORDER_TAG;
    /* A group has one rank from each of its nodes, or else the ranks of two nodes. */
    int members = job->placement.nodes;
    for (int node = 0; node < job->placement.nodes; node++)
        members = (int)cb_max(members, 2 * (int64_t)cb_node_size(&worker->by_node, node));
    size_t bytes = sizeof(struct cb_check_order) + (size_t)members * sizeof(int);
    struct cb_check_order *order = cb_alloc(1, bytes);

    cb_watchdog_arm("cb_check", cb_worker_timeout_s(job->settings->timeout_s), false);
    do {
        cb_channel_recv_asleep(&orders, MPI_ANY_SOURCE, order, bytes);
        cb_watchdog_feed();
        if (order->task == CB_STAY || order->task == CB_TAKE_INVENTORY || order->task == CB_LEAVE)
            cb_worker_pass_on(worker, order);
        if (order->task == CB_TAKE_INVENTORY) {
            cb_worker_take_inventory(worker, NULL, NULL);
            cb_channel_watch_waits(while_waiting, &service);
        } else if (order->task == CB_PING) {
            say_alive(&service);
        } else if (order->task == CB_REPORT) {
            report(&service);
        } else if (order->task != CB_STAY && order->task != CB_LEAVE) {
            service.owes_reply = order->task != CB_RUN_LOAD || is_first_on_node(worker);
            service.looked_s = service.said_alive_s = MPI_Wtime();
            service.away_s = 0;
            cb_worker_carry_out(worker, order, &service.reply);
        }
    } while (order->task != CB_LEAVE);
    cb_channel_watch_waits(NULL, NULL);
    if (order->status != CB_OK)
        cb_leave_broken_job(order->status, worker->patience_s);
    cb_channel_wait(&service.alive_request);
    free(order);
}

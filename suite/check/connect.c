#include "suite/check/connect.h"

#include "common/base/alloc.h"
#include "common/base/simulator.h"
#include "common/base/watchdog.h"
#include "suite/check/options.h"
#include "suite/check/workers.h"

#include <sched.h>

enum { NOBODY = -1, SILENCE_TAG = CB_FIRST_FREE_TAG, ORDER_TAG };

struct whereabouts {
    int rank;
    int silent_rank; /* in a report to rank 0: the neighbour that has not answered */
    char host[CB_MAX_HOST];
};

/* While the edges of the tree are tried. Only a rank whose neighbour is silent writes to rank 0. */
struct roll_call {
    const struct cb_channel *tree;
    struct whereabouts own;
    double report_at_s;
    MPI_Request report;
    int64_t sent, received;
    struct whereabouts first; /* on rank 0: the first report, with a rank of NOBODY before it */
};

static void name_the_edge(struct roll_call *call, const struct whereabouts *report)
{
    const struct whereabouts *first = &call->first;
    if (first->rank == NOBODY) {
        call->first = *report;
        cb_watchdog_doing("waiting on %.150s for the first message of rank %d, whose host is not known yet",
                          report->host, report->silent_rank);
    } else if (report->rank == first->silent_rank && report->silent_rank == first->rank) {
        bool in_order = first->rank < report->rank;
        cb_watchdog_doing("testing the pair %.150s and %.150s (first message)",
                          in_order ? first->host : report->host, in_order ? report->host : first->host);
    }
}

static void receive_report(struct roll_call *call)
{
    struct whereabouts report;
    MPI_Recv(&report, sizeof report, MPI_UINT8_T, MPI_ANY_SOURCE, SILENCE_TAG, call->tree->comm,
             MPI_STATUS_IGNORE);
    call->received++;
    name_the_edge(call, &report);
}

/* `neighbour` is whom to report if it takes long, or NOBODY. */
static void await(struct roll_call *call, MPI_Request *request, int neighbour)
{
    bool root = cb_channel_is_root(call->tree);
    for (int done = 0, found; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;
         sched_yield()) {
        if (neighbour != NOBODY && call->own.silent_rank == NOBODY && MPI_Wtime() > call->report_at_s) {
            call->own.silent_rank = neighbour;
            call->sent = !root;
            if (root)
                name_the_edge(call, &call->own);
            else
                MPI_Isend(&call->own, sizeof call->own, MPI_UINT8_T, 0, SILENCE_TAG, call->tree->comm,
                          &call->report);
        }
        if (root &&
            MPI_Iprobe(MPI_ANY_SOURCE, SILENCE_TAG, call->tree->comm, &found, MPI_STATUS_IGNORE) ==
                MPI_SUCCESS &&
            found)
            receive_report(call);
    }
}

/* Returns on rank 0 once every edge of the tree has carried a message each way. */
static void call_roll(struct roll_call *call, struct cb_identities *identities)
{
    const struct cb_channel *tree = call->tree;
    for (int i = 0; i < identities->count; i++) {
        struct cb_error error = {0};
        await(call, &identities->neighbours[i].receive, identities->neighbours[i].rank);
        if (!cb_identities_compare(identities, i, &error))
            cb_abort_job(identities, &error);
    }
    int64_t reports = call->sent;
    for (int i = 0; i < tree->child_count; i++) {
        int64_t below;
        MPI_Request request;
        MPI_Irecv(&below, 1, MPI_INT64_T, tree->children[i], tree->tag, tree->comm, &request);
        await(call, &request, NOBODY);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        reports += below;
    }
    if (!cb_channel_is_root(tree))
        MPI_Send(&reports, 1, MPI_INT64_T, tree->parent, tree->tag, tree->comm);
    /* Those that were only slow. */
    while (cb_channel_is_root(tree) && call->received < reports)
        receive_report(call);
    cb_channel_wait(&call->report);
}

struct leaders {
    struct cb_hosts hosts;
    int *ranks; /* by host: its first */
};

static void note_leader(const void *item, void *context)
{
    const struct whereabouts *where = item;
    struct leaders *leaders = context;
    int known = leaders->hosts.count;
    if (cb_hosts_number(&leaders->hosts, where->host) == known)
        leaders->ranks[known] = where->rank;
}

static void exchange(const struct cb_channel *world, int peer)
{
    if (world->rank < peer)
        cb_channel_send(world, peer, NULL, 0);
    cb_channel_recv(world, peer, NULL, 0);
    if (world->rank > peer)
        cb_channel_send(world, peer, NULL, 0);
}

static void dismiss_children(const struct cb_channel *orders)
{
    for (int i = 0; i < orders->child_count; i++)
        cb_channel_send(orders, orders->children[i], &(int){NOBODY}, sizeof(int));
}

static void follow_orders(const struct cb_channel *world, const struct cb_channel *orders)
{
    for (int peer;;) {
        cb_channel_recv(orders, MPI_ANY_SOURCE, &peer, sizeof peer);
        cb_watchdog_feed();
        if (peer == NOBODY)
            return;
        if (peer != 0)
            exchange(world, peer);
        cb_channel_send(world, 0, NULL, 0);
    }
}

static void say_testing(const struct leaders *leaders, struct cb_pair pair)
{
    cb_watchdog_doing("testing the pair %.150s and %.150s (first message)", leaders->hosts.names[pair.a],
                      leaders->hosts.names[pair.b]);
}

static void try_pairs(const struct cb_channel *world, const struct cb_channel *orders,
                      const struct leaders *leaders, bool quick)
{
    const int count = leaders->hosts.count, *ranks = leaders->ranks;
    /* Host 0's pairs come first, since the orders for all others cross them. */
    for (int host = 1; host < count; host++) {
        say_testing(leaders, (struct cb_pair){0, host});
        cb_channel_send(orders, ranks[host], &ranks[0], sizeof *ranks);
        cb_channel_recv(world, ranks[host], NULL, 0);
    }
    struct cb_pair *pairs = cb_alloc(count / 2, sizeof *pairs);
    for (int round = 0; round < cb_schedule_rounds(count, quick); round++) {
        int pair_count = cb_schedule_round(count, quick, round, pairs);
        int first = pair_count > 0 && pairs[0].a == 0;
        for (int i = first; i < pair_count; i++) {
            cb_channel_send(orders, ranks[pairs[i].a], &ranks[pairs[i].b], sizeof *ranks);
            cb_channel_send(orders, ranks[pairs[i].b], &ranks[pairs[i].a], sizeof *ranks);
        }
        for (int i = first; i < pair_count; i++) {
            say_testing(leaders, pairs[i]);
            cb_channel_recv(world, ranks[pairs[i].a], NULL, 0);
            cb_channel_recv(world, ranks[pairs[i].b], NULL, 0);
        }
    }
    free(pairs);
}

void cb_connect(const struct cb_settings *settings, double timeout_s, struct cb_identities *identities)
{
    /* The simulator has no watchdog to speak. */
    if (!CB_OWN_PROCESS)
        return;
    const struct cb_channel *world = &identities->tree;
    double grace_s = cb_workers_timeout_s(timeout_s) - timeout_s;
    if (world->rank != 0)
        cb_watchdog_arm("cb_check", timeout_s + grace_s, false);
    struct roll_call call = {
        world, {world->rank, NOBODY, ""}, MPI_Wtime() + grace_s / 4, MPI_REQUEST_NULL, .first.rank = NOBODY};
    cb_own_host(call.own.host);
    call_roll(&call, identities);

    cb_watchdog_doing("exchanging the first messages");
    struct leaders leaders = {.ranks = cb_alloc(world->rank == 0 ? world->count : 0, sizeof(int))};
    cb_channel_gather(world, &call.own, sizeof call.own, note_leader, &leaders);
    struct cb_channel orders = *world;
    orders.tag = ORDER_TAG;
    if (world->rank != 0)
        follow_orders(world, &orders);
    else if (leaders.hosts.count <= CB_MOST_NODES)
        try_pairs(world, &orders, &leaders, cb_check_own(settings)->quick);
    cb_watchdog_doing("exchanging the first messages");
    dismiss_children(&orders);
    cb_hosts_free(&leaders.hosts);
    free(leaders.ranks);
}

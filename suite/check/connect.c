#include "suite/check/connect.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/ranks/hosts.h"
#include "suite/check/leave.h"
#include "suite/check/matrix.h"
#include "suite/check/options.h"

#include <string.h>

enum { NOBODY = -1, ORDER_TAG = CB_FIRST_FREE_TAG, GROUP_TAG };

static struct cb_roll_call roll_call;

const struct cb_absent_node *cb_absent_nodes(int *count)
{
    *count = roll_call.absent_count;
    return roll_call.absent;
}

struct whereabouts {
    int rank;
    char host[CB_MAX_HOST];
};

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

static void dismiss(const struct cb_channel *orders)
{
    for (int i = 0; roll_call.by_tree && i < orders->child_count; i++)
        cb_channel_send(orders, orders->children[i], &(int){NOBODY}, sizeof(int));
    for (int rank = 1; !roll_call.by_tree && orders->rank == 0 && rank < orders->count; rank++)
        if (!roll_call.excluded[rank])
            cb_channel_send(orders, rank, &(int){NOBODY}, sizeof(int));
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

static void find_leaders(const struct cb_channel *world, struct leaders *leaders)
{
    struct whereabouts where = {.rank = world->rank};
    cb_own_node_name(where.host);
    if (roll_call.by_tree)
        cb_channel_gather(world, &where, sizeof where, note_leader, leaders);
    for (where.rank = 0; !roll_call.by_tree && world->rank == 0 && where.rank < world->count; where.rank++) {
        memcpy(where.host, roll_call.names[where.rank], CB_MAX_HOST);
        if (!roll_call.excluded[where.rank])
            note_leader(&where, leaders);
    }
}

/* Only its members take part in making it. */
static MPI_Comm comm_of_present_ranks(const struct cb_channel *world)
{
    int *ranks = cb_alloc(world->count, sizeof *ranks), count = 0;
    for (int rank = 0; rank < world->count; rank++)
        if (roll_call.by_tree || !roll_call.excluded[rank])
            ranks[count++] = rank;
    MPI_Comm comm = world->comm;
    if (count < world->count) {
        MPI_Group all, present;
        MPI_Comm_group(world->comm, &all);
        MPI_Group_incl(all, count, ranks, &present);
        MPI_Comm_create_group(world->comm, present, GROUP_TAG, &comm);
        MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
        MPI_Group_free(&all);
        MPI_Group_free(&present);
    }
    free(ranks);
    return comm;
}

MPI_Comm cb_connect(const struct cb_settings *settings, double timeout_s, struct cb_identities *identities)
{
    const struct cb_channel *world = &identities->tree;
    const struct cb_check_settings *own = cb_check_own(settings);
    if (world->rank != 0)
        cb_watchdog_arm("cb_check", cb_worker_timeout_s(timeout_s), false);
    roll_call = cb_roll_call(identities, timeout_s, own->bad_nodes);

    cb_watchdog_doing("exchanging the first messages");
    struct leaders leaders = {.ranks = cb_alloc(world->rank == 0 ? world->count : 0, sizeof(int))};
    find_leaders(world, &leaders);
    struct cb_channel orders = *world;
    orders.tag = ORDER_TAG;
    if (world->rank != 0)
        follow_orders(world, &orders);
    else if (leaders.hosts.count <= CB_MAX_NODES)
        try_pairs(world, &orders, &leaders, own->quick);
    cb_watchdog_doing("exchanging the first messages");
    dismiss(&orders);
    MPI_Comm comm = comm_of_present_ranks(world);
    MPI_Comm_set_errhandler(world->comm, MPI_ERRORS_ARE_FATAL);
    cb_hosts_free(&leaders.hosts);
    free(leaders.ranks);
    free(roll_call.names);
    free(roll_call.excluded);
    return comm;
}

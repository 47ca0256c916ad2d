#include "pt2pt/check/greet.h"

#include "common/base/alloc.h"
#include "common/base/simulator.h"
#include "common/base/watchdog.h"
#include "pt2pt/check/crew.h"

#include <string.h>

enum { NOBODY = -1 };

struct host {
    char name[CB_MAX_HOST];
    int rank; /* its first */
};

static void exchange(const struct cb_link *world, int peer)
{
    if (world->rank < peer)
        cb_link_send(world, peer, NULL, 0);
    cb_link_recv(world, peer, NULL, 0);
    if (world->rank > peer)
        cb_link_send(world, peer, NULL, 0);
}

static void answer(const struct cb_link *world, const char own[CB_MAX_HOST])
{
    cb_link_fetch(world, world->rank, own, NULL, CB_MAX_HOST);
    for (int peer;;) {
        cb_link_recv(world, 0, &peer, sizeof peer);
        cb_watchdog_feed();
        if (peer == NOBODY)
            return;
        exchange(world, peer);
        cb_link_send(world, 0, NULL, 0);
    }
}

/* Returns the number of hosts. */
static int call_roll(const struct cb_link *world, int ranks, const char own[CB_MAX_HOST], struct host *hosts)
{
    int count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        cb_watchdog_doing("waiting on %.150s for the first message of rank %d, whose host is not known yet",
                          own, rank);
        hosts[count].rank = rank;
        cb_link_fetch(world, rank, own, hosts[count].name, CB_MAX_HOST);
        int first = 0;
        while (strcmp(hosts[first].name, hosts[count].name) != 0)
            first++;
        count += first == count;
    }
    return count;
}

static void introduce(const struct cb_link *world, const struct host *hosts, int count, bool quick)
{
    struct cb_pair *pairs = cb_alloc(count / 2, sizeof *pairs);
    for (int round = 0; round < cb_schedule_rounds(count, quick); round++) {
        int pair_count = cb_schedule_round(count, quick, round, pairs);
        /* From the second pair on: the first is host 0's, if it has one, and that has met everyone. */
        int first = pair_count > 0 && pairs[0].a == 0;
        for (int i = first; i < pair_count; i++) {
            const struct host *a = &hosts[pairs[i].a], *b = &hosts[pairs[i].b];
            cb_link_send(world, a->rank, &b->rank, sizeof b->rank);
            cb_link_send(world, b->rank, &a->rank, sizeof a->rank);
        }
        for (int i = first; i < pair_count; i++) {
            const struct host *a = &hosts[pairs[i].a], *b = &hosts[pairs[i].b];
            cb_watchdog_doing("testing the pair %.150s and %.150s (first message)", a->name, b->name);
            cb_link_recv(world, a->rank, NULL, 0);
            cb_link_recv(world, b->rank, NULL, 0);
        }
    }
    free(pairs);
}

void cb_greet(const struct cb_settings *settings, double timeout_s)
{
    /* The simulator has no watchdog to speak. */
    if (!CB_OWN_PROCESS)
        return;
    int ranks;
    struct cb_link world;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    cb_link_init(&world, MPI_COMM_WORLD, NULL, ranks, NULL);
    char own[CB_MAX_HOST] = "";
    cb_own_host(own);

    if (world.rank != 0) {
        cb_watchdog_arm("cb_check", cb_crew_timeout_s(timeout_s), false);
        answer(&world, own);
        return;
    }
    struct host *hosts = cb_alloc(ranks, sizeof *hosts);
    introduce(&world, hosts, call_roll(&world, ranks, own, hosts), settings->quick);
    free(hosts);
    cb_watchdog_doing("exchanging the first messages");
    for (int rank = 1; rank < ranks; rank++)
        cb_link_send(&world, rank, &(int){NOBODY}, sizeof(int));
}

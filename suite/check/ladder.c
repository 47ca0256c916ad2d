#include "suite/check/ladder.h"

#include "common/base/alloc.h"

#include <math.h>

/* Lists the first `most` ranks of a node. */
static void list_ranks(const struct cb_placement *placement, int node, int most, int *ranks)
{
    int count = 0;
    for (int rank = 0; rank < placement->ranks && count < most; rank++)
        if (placement->node_of[rank] == node)
            ranks[count++] = rank;
}

double cb_ladder_measure(struct cb_transfer *transfer, struct cb_pair pair, enum cb_rung rung, int ranks)
{
    const struct cb_placement *placement = &transfer->job->placement;
    int *members = cb_alloc(2 * ranks, sizeof *members), position = 0;
    list_ranks(placement, pair.a, ranks, members);
    list_ranks(placement, pair.b, ranks, members + ranks);
    while (position < 2 * ranks && members[position] != placement->rank)
        position++;

    double mb_per_s = NAN;
    if (position < 2 * ranks) {
        struct cb_channel channel;
        cb_channel_init(&channel, transfer->job->world.comm, members, 2 * ranks, placement->node_of);
        struct cb_traffic traffic = {transfer, .peer = members[(position + ranks) % (2 * ranks)]};
        bool leads = position < ranks;
        /* Together the ranks keep the link full, and a whole window each would take gigabytes. */
        int window = (int)cb_max(2, CB_CHECK_WINDOW / ranks);
        mb_per_s = rung == CB_ONE_MESSAGE
                       ? 2 * cb_traffic_shared_mb_per_s(&traffic, &channel, &cb_ping_pong, leads, 1)
                       : ranks * cb_traffic_shared_mb_per_s(&traffic, &channel, &cb_stream, leads, window);
    }
    free(members);
    return mb_per_s;
}

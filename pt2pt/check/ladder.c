#include "pt2pt/check/ladder.h"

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

/* One clock times all ranks, from before the first starts until the last has finished: adding up their own
 * rates would count the link twice wherever they take turns. */
static double time_rung(const struct cb_traffic *traffic, const struct cb_link *crew, enum cb_rung rung,
                        bool leads, int ranks)
{
    /* Together the ranks keep the link full, and a whole window each would take gigabytes. */
    int window = (int)cb_max(2, CB_CHECK_WINDOW / ranks);
    struct cb_pace pace = cb_traffic_pace();
    for (;;) {
        cb_link_barrier(crew);
        int64_t messages = pace.messages, start_ns = cb_timer_ns(&traffic->job->timer), nothing = 0;
        cb_link_share(crew, &messages, sizeof messages);
        if (messages == 0)
            return cb_pace_mb_per_s(&pace, CB_CHECK_MESSAGE_BYTES) * (rung == CB_ONE_MESSAGE ? 2 : ranks);
        for (int64_t i = 0; rung == CB_ONE_MESSAGE && i < messages; i++)
            cb_traffic_bounce(traffic, leads, CB_CHECK_MESSAGE_BYTES);
        if (rung != CB_ONE_MESSAGE)
            cb_traffic_stream(traffic, leads, messages, window);
        cb_link_reduce(crew, &nothing, 1, 0);
        if (cb_link_is_root(crew))
            cb_pace_note(&pace, cb_timer_ns(&traffic->job->timer) - start_ns);
    }
}

double cb_ladder_climb(struct cb_traffic *traffic, struct cb_pair pair, enum cb_rung rung, int ranks)
{
    const struct cb_placement *placement = &traffic->job->placement;
    int *members = cb_alloc(2 * ranks, sizeof *members), position = 0;
    list_ranks(placement, pair.a, ranks, members);
    list_ranks(placement, pair.b, ranks, members + ranks);
    while (position < 2 * ranks && members[position] != placement->rank)
        position++;

    double mb_per_s = NAN;
    if (position < 2 * ranks) {
        struct cb_link crew;
        cb_link_init(&crew, traffic->job->world.comm, members, 2 * ranks, placement->node_of);
        cb_traffic_meet(traffic, members[(position + ranks) % (2 * ranks)], 0);
        mb_per_s = time_rung(traffic, &crew, rung, position < ranks, ranks);
    }
    free(members);
    return mb_per_s;
}

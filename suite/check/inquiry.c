#include "suite/check/inquiry.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/watchdog.h"

#include <string.h>

/* Moves the first disjoint ones of waiting[] to chosen[], and returns their number. The others close ranks
 * toward the end. */
static int choose_round(const struct cb_pair *pairs, int *waiting, int count, int most, bool *busy,
                        int *chosen)
{
    int taken = 0, seen = 0;
    for (; seen < count && taken < most; seen++) {
        struct cb_pair pair = pairs[waiting[seen]];
        if (busy[pair.a] || busy[pair.b])
            continue;
        busy[pair.a] = busy[pair.b] = true;
        chosen[taken++] = waiting[seen];
        waiting[seen] = -1;
    }
    for (int from = seen - 1, to = seen - 1; from >= 0; from--)
        if (waiting[from] >= 0)
            waiting[to--] = waiting[from];
    for (int i = 0; i < taken; i++)
        busy[pairs[chosen[i]].a] = busy[pairs[chosen[i]].b] = false;
    return taken;
}

bool cb_inquiry_test(struct cb_inquiry *inquiry, const struct cb_pair *pairs, int count, int most,
                     struct cb_outcome *outcomes)
{
    int *waiting = cb_alloc(count, sizeof *waiting), *chosen = cb_alloc(most, sizeof *chosen), done = 0;
    bool *busy = cb_alloc(inquiry->matrix->nodes, sizeof *busy);
    struct cb_pair *round = cb_alloc(most, sizeof *round);
    struct cb_outcome *found = cb_alloc(most, sizeof *found);
    memset(outcomes, 0, (size_t)count * sizeof *outcomes);
    for (int i = 0; i < count; i++)
        waiting[i] = i;
    while (done < count && inquiry->rounds_left > 0) {
        int taken = choose_round(pairs, waiting + done, count - done, most, busy, chosen);
        for (int i = 0; i < taken; i++)
            round[i] = pairs[chosen[i]];
        inquiry->round++;
        inquiry->rounds_left--;
        if (!inquiry->retest(inquiry->context, round, taken, found)) {
            inquiry->rounds_left = 0;
            break;
        }
        for (int i = 0; i < taken; i++) {
            found[i].round = inquiry->round;
            outcomes[chosen[i]] = found[i];
            cb_matrix_add(inquiry->matrix, round[i], &found[i]);
        }
        done += taken;
        cb_watchdog_feed();
    }
    free(waiting);
    free(chosen);
    free(busy);
    free(round);
    free(found);
    return done == count;
}

static int leaf_mate(const struct cb_inquiry *inquiry, int node, int turn, const bool *barred)
{
    const struct cb_level *leaves = &inquiry->switches->level[0];
    const int *mates = leaves->nodes + leaves->first[leaves->of[node]];
    int size = cb_switch_size(leaves, leaves->of[node]);
    for (int i = 0; i < size; i++) {
        int mate = mates[(node + turn + i) % size];
        if (mate != node && !barred[mate])
            return mate;
    }
    return -1;
}

int cb_near_node(const struct cb_inquiry *inquiry, int node, enum cb_measure measure, int turn,
                 const bool *barred)
{
    int nodes = inquiry->matrix->nodes,
        mate = inquiry->switches->levels ? leaf_mate(inquiry, node, turn, barred) : -1;
    if (mate >= 0)
        return mate;
    const struct cb_partner *best = inquiry->matrix->best[node].partners[measure];
    const int likely[] = {best[0].node, best[1].node, node + 1, node - 1};
    for (int i = 0; i < CB_LENGTH(likely); i++) {
        int other = likely[(turn + i) % CB_LENGTH(likely)];
        if (other >= 0 && other < nodes && !barred[other])
            return other;
    }
    for (int distance = 2; distance < nodes; distance++)
        for (int other = node - distance; other <= node + distance; other += 2 * distance)
            if (other >= 0 && other < nodes && !barred[other])
                return other;
    return -1;
}

bool cb_inquiry_has_failure(const struct cb_inquiry *inquiry)
{
    return cb_verdict_status(inquiry->verdict) == CB_UNEXPECTED;
}

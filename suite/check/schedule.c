#include "suite/check/schedule.h"

static int full_rounds(int nodes)
{
    return nodes % 2 ? nodes : nodes - 1;
}

/* The circle method: the last node stands still while the others turn. If it is missing, its partner rests.
 */
static int full_partner(int nodes, int round, int node)
{
    int circle = full_rounds(nodes);
    if (node == circle)
        return round;
    return node == round ? circle : (2 * round - node + circle) % circle;
}

/* Flips bits by the masks 1, 2, 3, 4, 6, 8, 12, ... With more than a hypercube's, a node has near partners
 * wherever its switch begins. */
static int quick_partner(int round, int node)
{
    return node ^ (round == 0 ? 1 : (round % 2 ? 2 : 3) << (round - 1) / 2);
}

int cb_schedule_rounds(int nodes, bool quick)
{
    int bits = 1;
    while ((nodes - 1) >> bits)
        bits++;
    return quick && 2 * bits - 1 < full_rounds(nodes) ? 2 * bits - 1 : full_rounds(nodes);
}

int cb_schedule_round(int nodes, bool quick, int round, struct cb_pair *pairs)
{
    bool full = cb_schedule_rounds(nodes, quick) == full_rounds(nodes);
    int count = 0;
    for (int node = 0; node < nodes; node++) {
        int partner = full ? full_partner(nodes, round, node) : quick_partner(round, node);
        if (node < partner && partner < nodes)
            pairs[count++] = (struct cb_pair){node, partner};
    }
    return count;
}

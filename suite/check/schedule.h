/* Which nodes meet in which round. The pairs of a round are disjoint. Makes no MPI call. */
#ifndef CB_CHECK_SCHEDULE_H
#define CB_CHECK_SCHEDULE_H

#include <stdbool.h>

struct cb_pair {
    int a, b; /* nodes; a < b */
};

static inline struct cb_pair cb_pair_of(int one, int other)
{
    return one < other ? (struct cb_pair){one, other} : (struct cb_pair){other, one};
}

static inline bool cb_same_pair(struct cb_pair one, struct cb_pair other)
{
    return one.a == other.a && one.b == other.b;
}

/* Every pair meets once in N-1 rounds, or N if that is odd. A quick schedule has at most 2 log2(N) + 1
 * rounds, in which every node meets near and far ones. */
int cb_schedule_rounds(int nodes, bool quick);

/* Fills in at most nodes / 2 pairs, and returns their number. */
int cb_schedule_round(int nodes, bool quick, int round, struct cb_pair *pairs);

#endif

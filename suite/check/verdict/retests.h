/* Chooses healthy partners and controls, packs tests into rounds, and runs the rounds.
 *
 * Nodes and switches are handled alike, as units. The units of level CB_NODES are the nodes, and those of
 * level 0 and up are that level's switches. A test is between two units of one level. Its height is the
 * number of levels above them in which they are under different switches, so two nodes of one leaf make a
 * test of height 0. */
#ifndef CB_CHECK_VERDICT_RETESTS_H
#define CB_CHECK_VERDICT_RETESTS_H

#include "suite/check/verdict/types.h"

enum { CB_NODES = -1, CB_HEIGHTS = CB_MAX_LEVELS + 1 };

/* What all steps of the verdict on one rail share. */
struct cb_judging {
    int nodes, rail;
    struct cb_matrix *matrix; /* NULL when rails are compared */
    const struct cb_switches *switches;
    struct cb_rules rules;
    const struct cb_tester *tester;
    struct cb_verdict verdict;
    int rounds_left;
    /* By node: the greatest height of a link that no failed part affects. It is -1 if the node itself has
     * failed, and 0 if its leaf's uplink has. */
    int *max_height;
    double noise[CB_MEASURES]; /* the standard deviation of the logarithm of one test's speed */
    int noise_samples;         /* how many speeds that was estimated from */
    int calibrated_nodes;      /* and how many nodes counted as healthy then */
    uint64_t draws;            /* of random numbers so far */
};

static inline bool cb_is_usable(const struct cb_judging *judging, int node, int height)
{
    return !judging->tester->lost[node] && judging->max_height[node] >= height;
}

/* The healthy units of one level, listed under each switch above them. */
struct cb_pool {
    int level, units, heights;
    int *count_of; /* by unit: its usable nodes */
    int min_count; /* the smallest of those among the healthy units */
    struct cb_pool_height {
        int *group_of;        /* by unit: the switch that a test of this height stays under */
        int *first, *healthy; /* group g has healthy[first[g]] up to healthy[first[g + 1]] */
        bool has_pair;        /* two healthy units make a test of this height */
    } at[CB_HEIGHTS];
};

/* healthy[] is by unit; with NULL, all units are healthy. Units with failed nodes only, or behind a failed
 * uplink, never are. */
struct cb_pool cb_pool_new(const struct cb_judging *judging, int level, const bool *healthy);
void cb_pool_free(struct cb_pool *pool);

int cb_pool_height(const struct cb_pool *pool, int one, int other);

/* The height nearest to the wanted one that healthy units can make a test of, or -1. */
int cb_pool_nearest_height(const struct cb_pool *pool, int wanted);

struct cb_test {
    int units[2];
    int pairs; /* of nodes; 1 in a test of two nodes */

    /* Filled in by the round */
    bool missing;                 /* it did not finish */
    double speed[CB_MEASURES][2]; /* from the first unit to the second, and back */
    int lost_pct, busy_node;      /* the most CPU time that one of its ranks lost, and where */
    bool hard_errors;
    struct cb_pair pair; /* its first pair of nodes */
};

/* Tests that run at the same time. They share no unit, and few enough cross an uplink not to slow each other.
 */
struct cb_round {
    struct cb_judging *judging;
    const struct cb_pool *pool;
    int rail;
    int nodes_per_crossing; /* a switch lets one pair cross its uplink for this many of its nodes */
    int count;
    struct cb_test *tests;
    bool *busy;                    /* by unit */
    int *crossings[CB_MAX_LEVELS]; /* by switch */
};

/* Few fabrics have less than one uplink for 4 nodes, which suits a screen. None has less than one for 32,
 * which is what a test needs that may fail a part. */
enum { CB_SCREEN_SPACING = 4, CB_CONFIRM_SPACING = 32 };

struct cb_round cb_round_new(struct cb_judging *judging, const struct cb_pool *pool, int nodes_per_crossing);
void cb_round_free(struct cb_round *round);

/* Each adds a test and returns its index, or -1 if the round has no room for it. The test is of the given
 * units; of the given unit and the nearest healthy one; or of two healthy units. It has at most `pairs` pairs
 * of nodes. */
int cb_round_add(struct cb_round *round, int one, int other, int pairs);
int cb_round_add_with_partner(struct cb_round *round, int unit, int pairs);
int cb_round_add_healthy(struct cb_round *round, int height, int pairs);

/* Fills in the tests' results. False if the round is empty or no rounds are left. */
bool cb_round_run(struct cb_round *round);

#endif

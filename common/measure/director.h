/* Decides, on one rank, which block of rounds all ranks run next. Makes no MPI call.
 *
 * After the warm-up a row is measured in cycles. A cycle visits every root for an equal share, and a visit is
 * one block or more. The row ends only between cycles. */
#ifndef CB_MEASURE_DIRECTOR_H
#define CB_MEASURE_DIRECTOR_H

#include "common/measure/policy.h"

enum { CB_BLOCK_ROUNDS = 1024 };

enum cb_stop {
    CB_GOING_ON,
    CB_STOP_COUNT,
    CB_STOP_TIME,
    CB_STOP_PRECISION,
    CB_STOP_INVALID, /* validation failed */
    CB_STOP_LATE,    /* too many rounds began late: the row is void */
};

struct cb_order {
    enum cb_stop stop;
    int untimed, rounds; /* in this order */
    int root;            /* an index into the roots */
    bool new_cycle, resynchronise;
};

/* What the director needs to know of the world. */
struct cb_situation {
    int64_t now_ns, longest_block_ns;
    double precision; /* reached so far, or NaN */
    bool invalid;
};

struct cb_director {
    struct cb_quota quota;
    int roots;
    bool one_cycle;

    bool measuring;
    int64_t began_ns, ordered_ns; /* when the warm-up or the measuring began, and the last block */
    int64_t round_ns;             /* what a round costs, with all that surrounds it; 0 if unknown */
    int64_t warmed, done, late;

    int64_t planned, cycles; /* of an exact quota */
    int64_t share;           /* of any other: rounds a visit */
    int64_t cycle, visit_left;
    int root, last_root;
    int64_t late_streak, late_blocks;
};

/* With `one_cycle`, an exact quota is run in as few blocks as can be. */
void cb_director_init(struct cb_director *director, struct cb_quota quota, int roots, bool one_cycle);

struct cb_order cb_director_next(struct cb_director *director, const struct cb_situation *situation);

/* Takes note that the last order was carried out by now_ns, with `late` of its timed rounds void. */
void cb_director_note(struct cb_director *director, const struct cb_order *order, int late, int64_t now_ns);

/* Whether the last block completed a cycle. */
bool cb_director_cycle_ended(const struct cb_director *director);

#endif

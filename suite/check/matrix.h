/* What is known of every pair of nodes. Held by rank 0 alone. Makes no MPI call. */
#ifndef CB_CHECK_MATRIX_H
#define CB_CHECK_MATRIX_H

#include "common/base/error.h"
#include "common/fabric/path.h"
#include "suite/check/schedule.h"

/* How many other pairs were at work during a test. */
enum cb_load { CB_IN_SWEEP, CB_AMONG_FEW, CB_ALONE };

/* Among few, there is one pair at work for this many nodes. */
enum { CB_NODES_A_THIN_PAIR = 8 };

/* One test of a pair. Index 0 is node a, and 1 is node b. */
struct cb_outcome {
    struct cb_path path;
    enum cb_status expectation; /* whether the path is as expected */
    double latency_us;
    double mb_per_s[2];     /* as the sender */
    int64_t wrong_bytes[2]; /* as the receiver */
    int64_t errors[2];      /* growth of its counters; -1 if they cannot be read */
    double gbit_per_s;      /* the slower end's rate; 0 if unknown */
};

struct cb_cell {
    /* The first test's path, the sum of wrong bytes and errors, and the best speeds: noise only ever slows.
     */
    struct cb_outcome best;
    int tests, tests_alone, corrupt_tests, erring_tests;
};

struct cb_matrix {
    int nodes;
    struct cb_cell *cells;
};

void cb_matrix_init(struct cb_matrix *matrix, int nodes);
void cb_matrix_free(struct cb_matrix *matrix);
void cb_matrix_add(struct cb_matrix *matrix, struct cb_pair pair, enum cb_load load,
                   const struct cb_outcome *outcome);

static inline int64_t cb_matrix_size(const struct cb_matrix *matrix)
{
    return (int64_t)matrix->nodes * (matrix->nodes - 1) / 2;
}

/* Of two different nodes, in either order. */
static inline struct cb_cell *cb_cell_of(const struct cb_matrix *matrix, int one, int other)
{
    struct cb_pair pair = cb_pair_of(one, other);
    return &matrix->cells[(int64_t)pair.b * (pair.b - 1) / 2 + pair.a];
}

/* Steps through the pairs that have been tested. Start from {0, 0}. */
bool cb_matrix_next(const struct cb_matrix *matrix, struct cb_pair *pair);

#endif

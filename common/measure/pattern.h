/* The data that is sent. Makes no MPI call. */
#ifndef CB_MEASURE_PATTERN_H
#define CB_MEASURE_PATTERN_H

#include "common/benchmark.h"
#include "common/settings.h"

struct cb_pattern {
    enum cb_type type;
    enum cb_reduction reduction; /* CB_OP_DEFAULT if the data is only moved */
    int ranks;
    int64_t iteration;
    int message;      /* within the window */
    bool accumulated; /* results are added to what is there, iteration after iteration */
};

/* Writes what a stretch must hold under validation: a function of rank, iteration and position.
 *
 * In a reduction at most four ranks change any one element, and which they are moves with position and
 * iteration; the others give the operator's neutral value. So no result overflows or is rounded, even in a
 * char, and checking takes the same time at any scale. */
void cb_pattern_write(const struct cb_pattern *pattern, struct cb_origin origin, void *out);

/* A word that differs from the last iteration's, to put into every cache line of what is sent. The rest of a
 * reduction's input must be zero, so that sums made in place stay small. */
uint64_t cb_pattern_stamp(const struct cb_pattern *pattern, int rank);

#endif

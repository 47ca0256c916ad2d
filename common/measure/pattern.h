/* The data that is sent. Makes no MPI call.
 *
 * For validation, every element is a function of the rank, the iteration, the message and the element's
 * offset. So a receiver can compute what it should have got, and notices data that is stale or misplaced. */
#ifndef CB_MEASURE_PATTERN_H
#define CB_MEASURE_PATTERN_H

#include "common/benchmark.h"
#include "common/settings.h"

struct cb_pattern {
    enum cb_type type;
    enum cb_reduction reduction; /* CB_OP_DEFAULT if the data is only moved */
    int ranks;                   /* in the group */
    int64_t iteration;
    int message;      /* its index within the window */
    bool accumulated; /* the operation adds each iteration's result to what the receive buffer holds */
};

/* Writes the elements that a block with this origin must hold.
 *
 * In a reduction, at most four ranks change any one element, and the other ranks give the operator's neutral
 * value. Which four they are changes with the offset and the iteration. So no result overflows or is rounded,
 * even in a char, and computing it takes the same time however many ranks there are. */
void cb_pattern_write(const struct cb_pattern *pattern, struct cb_origin origin, void *out);

/* For --touch=write: a word to put into every cache line that is sent, which differs from the previous
 * iteration's. The rest of a reduction's input must be zero, so that sums made in place stay small. */
uint64_t cb_pattern_stamp(const struct cb_pattern *pattern, int rank);

#endif

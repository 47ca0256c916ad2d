#include "suite/check/matrix.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

#include <math.h>

void cb_matrix_init(struct cb_matrix *matrix, int nodes)
{
    matrix->nodes = nodes;
    matrix->cells = cb_alloc(cb_matrix_size(matrix), sizeof *matrix->cells);
}

void cb_matrix_free(struct cb_matrix *matrix)
{
    free(matrix->cells);
}

static void merge(struct cb_outcome *best, const struct cb_outcome *outcome)
{
    best->latency_us = fmin(best->latency_us, outcome->latency_us);
    for (int end = 0; end < 2; end++) {
        best->mb_per_s[end] = fmax(best->mb_per_s[end], outcome->mb_per_s[end]);
        best->wrong_bytes[end] += outcome->wrong_bytes[end];
        if (outcome->errors[end] >= 0)
            best->errors[end] = cb_max(best->errors[end], 0) + outcome->errors[end];
    }
}

void cb_matrix_add(struct cb_matrix *matrix, struct cb_pair pair, enum cb_load load,
                   const struct cb_outcome *outcome)
{
    struct cb_cell *cell = cb_cell_of(matrix, pair.a, pair.b);
    if (cell->tests++ == 0)
        cell->best = *outcome;
    else
        merge(&cell->best, outcome);
    cell->tests_alone += load == CB_ALONE;
    cell->corrupt_tests += outcome->wrong_bytes[0] > 0 || outcome->wrong_bytes[1] > 0;
    cell->erring_tests += outcome->errors[0] > 0 || outcome->errors[1] > 0;
}

bool cb_matrix_next(const struct cb_matrix *matrix, struct cb_pair *pair)
{
    do {
        if (++pair->a >= pair->b)
            *pair = (struct cb_pair){0, pair->b + 1};
    } while (pair->b < matrix->nodes && cb_cell_of(matrix, pair->a, pair->b)->tests == 0);
    return pair->b < matrix->nodes;
}

#include "suite/check/matrix.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

#include <math.h>

enum { MAX_INCIDENTS = 1 << 16, MAX_TESTS = 15, MAX_DOUBLINGS = 31 };

static double errors_of(const struct cb_outcome *outcome)
{
    return (double)(cb_max(outcome->errors[0], 0) + cb_max(outcome->errors[1], 0));
}

static double error_speed(double errors, double bytes)
{
    return 1 / (1 + errors * 1e11 / fmax(bytes, 1));
}

double cb_outcome_speed(const struct cb_outcome *outcome, enum cb_measure measure, int sender)
{
    if (measure != CB_BY_ERRORS)
        return measure == CB_BY_BANDWIDTH ? outcome->mb_per_s[sender] : 1 / outcome->latency_us;
    return error_speed(errors_of(outcome), (double)outcome->bytes);
}

void cb_matrix_init(struct cb_matrix *matrix, int nodes, bool sparse)
{
    *matrix = (struct cb_matrix){.nodes = nodes, .sparse = sparse, .rate_count = 1};
    if (!sparse) {
        matrix->cell_count = cb_matrix_size(matrix);
        matrix->cells = cb_alloc(matrix->cell_count, sizeof *matrix->cells);
    }
    matrix->best = cb_alloc(nodes, sizeof *matrix->best);
    for (int node = 0; node < nodes; node++)
        for (int measure = 0; measure < CB_MEASURES; measure++)
            matrix->best[node].partners[measure][0].node = matrix->best[node].partners[measure][1].node = -1;
}

void cb_matrix_free(struct cb_matrix *matrix)
{
    free(matrix->cells);
    free(matrix->pairs);
    free(matrix->slots);
    free(matrix->best);
    free(matrix->incidents);
}

static int64_t triangular(struct cb_pair pair)
{
    return (int64_t)pair.b * (pair.b - 1) / 2 + pair.a;
}

static int *slot_of(const struct cb_matrix *matrix, struct cb_pair pair)
{
    for (uint64_t hash = cb_mix((uint64_t)triangular(pair));; hash++) {
        int *slot = &matrix->slots[hash % (uint64_t)matrix->slot_count];
        if (!*slot || cb_same_pair(matrix->pairs[*slot - 1], pair))
            return slot;
    }
}

static void grow(struct cb_matrix *matrix)
{
    matrix->slot_count = 4 * ((int)matrix->cell_count + 1);
    matrix->cells = cb_resize(matrix->cells, matrix->slot_count / 2, sizeof *matrix->cells);
    matrix->pairs = cb_resize(matrix->pairs, matrix->slot_count / 2, sizeof *matrix->pairs);
    free(matrix->slots);
    matrix->slots = cb_alloc(matrix->slot_count, sizeof *matrix->slots);
    for (int i = 0; i < matrix->cell_count; i++)
        *slot_of(matrix, matrix->pairs[i]) = i + 1;
}

static struct cb_cell *make_cell(struct cb_matrix *matrix, struct cb_pair pair)
{
    if (!matrix->sparse)
        return &matrix->cells[triangular(pair)];
    if (2 * matrix->cell_count >= matrix->slot_count)
        grow(matrix);
    int *slot = slot_of(matrix, pair);
    if (!*slot) {
        matrix->pairs[matrix->cell_count] = pair;
        matrix->cells[matrix->cell_count] = (struct cb_cell){0};
        *slot = (int)++matrix->cell_count;
    }
    return &matrix->cells[*slot - 1];
}

const struct cb_cell *cb_cell_of(const struct cb_matrix *matrix, struct cb_pair pair)
{
    int64_t index = !matrix->sparse ? triangular(pair) : matrix->slots ? *slot_of(matrix, pair) - 1 : -1;
    return index >= 0 && matrix->cells[index].tests ? &matrix->cells[index] : NULL;
}

static unsigned rate_number(struct cb_matrix *matrix, float gbit_per_s)
{
    int number = 0;
    while (number < matrix->rate_count && matrix->rates[number] != gbit_per_s)
        number++;
    if (number == CB_LENGTH(matrix->rates))
        return 0;
    matrix->rate_count += number == matrix->rate_count;
    matrix->rates[number] = gbit_per_s;
    return (unsigned)number;
}

static void rank_partner(struct cb_partner partners[2], struct cb_partner new)
{
    if (partners[0].node == new.node) {
        partners[0] = new;
    } else if (new.speed > partners[0].speed) {
        partners[1] = partners[0];
        partners[0] = new;
    } else if (new.speed > partners[1].speed) {
        partners[1] = new;
    }
}

static void update_best(struct cb_node_best *best, const struct cb_cell *cell, int end, int partner)
{
    for (int measure = CB_BY_BANDWIDTH; measure <= CB_BY_LATENCY; measure++) {
        for (int way = 0; way < 2; way++)
            best->speed[measure][way] =
                fmaxf(best->speed[measure][way], cb_cell_speed(cell, measure, end ^ way));
        rank_partner(best->partners[measure], (struct cb_partner){partner, cb_link_speed(cell, measure)});
    }
    best->links += cell->tests == 1;
}

static void note_incident(struct cb_matrix *matrix, struct cb_pair pair, const struct cb_outcome *outcome)
{
    if (matrix->incident_count == MAX_INCIDENTS)
        return;
    if (!matrix->incidents)
        matrix->incidents = cb_alloc(MAX_INCIDENTS, sizeof *matrix->incidents);
    matrix->incidents[matrix->incident_count++] =
        (struct cb_incident){pair, {outcome->wrong_bytes[0], outcome->wrong_bytes[1]}};
}

void cb_matrix_add(struct cb_matrix *matrix, struct cb_pair pair, const struct cb_outcome *outcome)
{
    struct cb_cell *cell = make_cell(matrix, pair);
    if (cell->tests == 0)
        *cell = (struct cb_cell){.latency_us = INFINITY,
                                 .kind = outcome->path.kind,
                                 .known = outcome->path.known,
                                 .expectation = outcome->expectation,
                                 .probed = outcome->probed,
                                 .staged = outcome->staged,
                                 .direct = outcome->direct,
                                 .error_doublings = MAX_DOUBLINGS};
    cell->tests += cell->tests < MAX_TESTS;
    cell->latency_us = fminf(cell->latency_us, (float)outcome->latency_us);
    for (int end = 0; end < 2; end++)
        cell->mb_per_s[end] = fmaxf(cell->mb_per_s[end], (float)outcome->mb_per_s[end]);
    if (!cell->rate)
        cell->rate = rate_number(matrix, (float)outcome->gbit_per_s);

    bool corrupt = outcome->wrong_bytes[0] > 0 || outcome->wrong_bytes[1] > 0;
    bool erred = outcome->errors[0] > 0 || outcome->errors[1] > 0;
    cell->corrupt |= corrupt;
    cell->erred |= erred;
    cell->error_doublings =
        (unsigned)cb_min(cell->error_doublings, lround(-log2(cb_outcome_speed(outcome, CB_BY_ERRORS, 0))));
    matrix->any_rdma |= cb_path_is_rdma(cell->kind);
    matrix->any_direct |= cell->direct;
    cell->uncounted |= outcome->errors[0] < 0 || outcome->errors[1] < 0;
    if (corrupt)
        note_incident(matrix, pair, outcome);
    for (int end = 0; end < 2; end++) {
        struct cb_node_best *best = &matrix->best[end ? pair.b : pair.a];
        update_best(best, cell, end, end ? pair.a : pair.b);
        best->errors += (float)errors_of(outcome);
        best->bytes += (float)outcome->bytes;
        float *speed = best->speed[CB_BY_ERRORS];
        speed[0] = speed[1] = speed[0] == 1 || !erred ? 1 : (float)error_speed(best->errors, best->bytes);
        best->gbit_per_s = fmaxf(best->gbit_per_s, (float)outcome->gbit_per_s);
    }
}

bool cb_matrix_next(const struct cb_matrix *matrix, struct cb_walk *walk)
{
    while (walk->next < matrix->cell_count) {
        if (matrix->sparse)
            walk->pair = matrix->pairs[walk->next];
        else if (++walk->pair.a >= walk->pair.b)
            walk->pair = (struct cb_pair){0, walk->pair.b + 1};
        walk->cell = &matrix->cells[walk->next++];
        if (walk->cell->tests)
            return true;
    }
    return false;
}

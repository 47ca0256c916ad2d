/* What is known of the pairs of nodes, in 16 bytes each. Held by rank 0 alone. Makes no MPI call. */
#ifndef CB_CHECK_MATRIX_H
#define CB_CHECK_MATRIX_H

#include "common/base/error.h"
#include "common/fabric/cards.h"
#include "common/fabric/path.h"
#include "suite/check/schedule.h"

/* A full matrix of this many nodes takes 2 GiB. */
enum { CB_MAX_NODES = 16384 };

/* Each measure is expressed as a speed, for which more is better, so that one procedure can judge them all.
 * The speed is the bandwidth in MB/s, or 1 / the latency in microseconds, or 1 / (1 + the errors per 100 GB).
 */
enum cb_measure { CB_BY_BANDWIDTH, CB_BY_LATENCY, CB_BY_ERRORS, CB_MEASURES };

/* One test of a pair. Index 0 is node a, and 1 is node b. */
struct cb_outcome {
    bool missing; /* the test did not finish, so nothing else is known */
    bool probed;  /* the next four fields are known */
    struct cb_path path;
    enum cb_status expectation; /* whether the path is as --expect says */
    bool staged, direct;        /* how data in GPU memory travelled */
    double latency_us;
    double mb_per_s[2];     /* as the sender */
    int64_t bytes;          /* sent in both directions together */
    int64_t wrong_bytes[2]; /* as the receiver */
    int64_t errors[2];      /* the growth of its error counters; -1 if they cannot be read */
    bool hard_errors;       /* some of those were not mere retransmissions */
    int lost_pct[2];        /* the share of the test's time that other processes took from its rank */
    int busy_node;          /* the node that lost most */
    double gbit_per_s;      /* the slower end's rate; 0 if unknown */
};

/* From end `sender` to the other. Errors count for both directions, since either end may count a fault of the
 * link. */
double cb_outcome_speed(const struct cb_outcome *outcome, enum cb_measure measure, int sender);

/* A link: the path of its first test, and the best speeds of all its tests, since noise only ever slows. */
struct cb_cell {
    float mb_per_s[2], latency_us;
    unsigned error_doublings : 5; /* the speed by errors is 1 / 2 to this power */
    unsigned tests : 4;           /* at most 15 are counted */
    unsigned rate : 8;            /* an index into the matrix's rates[] */
    unsigned kind : 5, known : 2, expectation : 2, probed : 1;
    unsigned corrupt : 1, erred : 1, uncounted : 1, staged : 1, direct : 1;
};

/* Over all of a node's links. */
struct cb_node_best {
    /* Sending and receiving. By errors it is 1 once a test has had none, and until then that of all tests
     * together. */
    float speed[CB_MEASURES][2];
    float errors, bytes;
    struct cb_partner {
        int node; /* -1 for none */
        float speed;
    } partners[CB_MEASURES][2]; /* of its two best links */
    float gbit_per_s;
    int links;
};

struct cb_matrix {
    int nodes;
    bool sparse; /* only tested pairs have a cell */
    int64_t cell_count;
    struct cb_cell *cells;
    struct cb_pair *pairs;  /* if sparse: of each cell, */
    int slot_count, *slots; /* and a hash table of the cells' numbers, plus one */
    struct cb_node_best *best;
    bool any_rdma, any_direct; /* on some link */
    int rate_count;
    float rates[256]; /* Gb/s; the first is 0, for unknown */

    /* The first tests that found wrong bytes. */
    int incident_count;
    struct cb_incident {
        struct cb_pair pair;
        int64_t wrong_bytes[2];
    } * incidents;
};

void cb_matrix_init(struct cb_matrix *matrix, int nodes, bool sparse);
void cb_matrix_free(struct cb_matrix *matrix);
void cb_matrix_add(struct cb_matrix *matrix, struct cb_pair pair, const struct cb_outcome *outcome);

static inline int64_t cb_matrix_size(const struct cb_matrix *matrix)
{
    return (int64_t)matrix->nodes * (matrix->nodes - 1) / 2;
}

/* NULL if the pair was not tested. Valid until the next addition. */
const struct cb_cell *cb_cell_of(const struct cb_matrix *matrix, struct cb_pair pair);

/* Steps through the pairs that have been tested. Starts zeroed. */
struct cb_walk {
    struct cb_pair pair;
    const struct cb_cell *cell;
    int64_t next;
};
bool cb_matrix_next(const struct cb_matrix *matrix, struct cb_walk *walk);

/* From end `sender` to the other. */
static inline float cb_cell_speed(const struct cb_cell *cell, enum cb_measure measure, int sender)
{
    return measure == CB_BY_BANDWIDTH ? cell->mb_per_s[sender]
           : measure == CB_BY_LATENCY ? 1 / cell->latency_us
                                      : 1 / (float)(UINT32_C(1) << cell->error_doublings);
}

static inline float cb_slower(float one, float other)
{
    return one < other ? one : other;
}

static inline float cb_link_speed(const struct cb_cell *cell, enum cb_measure measure)
{
    return cb_slower(cb_cell_speed(cell, measure, 0), cb_cell_speed(cell, measure, 1));
}

static inline float cb_node_speed(const struct cb_node_best *best, enum cb_measure measure)
{
    return cb_slower(best->speed[measure][0], best->speed[measure][1]);
}

/* A speed as users know it: in MB/s, microseconds or errors per 100 GB. 0 stays 0. */
static inline double cb_value_of_speed(enum cb_measure measure, double speed)
{
    return measure == CB_BY_BANDWIDTH || speed == 0 ? speed : 1 / speed - (measure == CB_BY_ERRORS);
}

#endif

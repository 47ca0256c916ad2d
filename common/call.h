/* What an operation is given for one round, on one rank. The core fills it in. */
#ifndef CB_CALL_H
#define CB_CALL_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cb_win_kind { CB_WIN_DEFAULT, CB_WIN_CREATE, CB_WIN_ALLOCATE, CB_WIN_DYNAMIC };
enum cb_epoch { CB_EPOCH_DEFAULT, CB_FLUSH, CB_FLUSH_LOCAL, CB_LOCK, CB_LOCK_ALL, CB_PSCW, CB_FENCE };

/* A rank's edges in a neighbourhood collective. */
struct cb_neighbours {
    int in_degree, out_degree;
    int *sources, *destinations;
    int *places; /* for each source, which of its destinations this edge is */
};

struct cb_call {
    MPI_Comm comm;
    int rank, ranks;
    int root;      /* rooted operations */
    int peer;      /* paired operations: the partner, */
    bool leads;    /* and whether this rank is the one that sends first */
    bool echoes;   /* the partner sends back what it received, not data of its own */
    bool in_place; /* the user asked for MPI_IN_PLACE */

    int64_t count;         /* the table's size, in elements; see CB_MPI */
    int64_t element_bytes; /* from one element to the next */
    bool large;            /* a count or displacement does not fit an int */
    MPI_Datatype type;
    MPI_Op op;
    const struct cb_memory *memory; /* of all payloads */
    void *send, *recv;              /* send is MPI_IN_PLACE if the shape says so */

    int window;            /* messages a round; 1 unless it is windowed or an aggregate */
    void **sends, **recvs; /* a buffer for each of them, not always distinct */
    MPI_Request *requests; /* two for each of them */

    /* What only some operations look at */
    bool size_is_share;     /* reduce-scatter: the size is a rank's share, not the whole input */
    int ranks_per_node;     /* in a group that is ordered by node */
    int senders, receivers; /* threads or processes */
    int partitions;
    bool checked;       /* every message must arrive at a place of its own */
    bool writes, reads; /* see CB_TOUCHES */
    enum cb_win_kind win_kind;
    enum cb_epoch epoch;
    char *exposed; /* the memory of a one-sided window */
    int64_t exposed_bytes;
    const struct cb_neighbours *neighbours;
    struct cb_overlap *overlap;               /* the core's, for a call with work beside it */
    void (*work)(const struct cb_call *call); /* computes for as long as the call takes alone; see CB_WORKS */

    struct cb_error *error; /* for attach(), if it fails */
    void *state;            /* the operation's own */
};

/* Calls MPI_Name, or its large-count form if the call needs that. Without MPI-4 the core refuses such sizes.
 */
#if MPI_VERSION >= 4
#define CB_LARGE_COUNTS true
#define CB_MPI(call, Name, ...) ((call)->large ? MPI_##Name##_c(__VA_ARGS__) : MPI_##Name(__VA_ARGS__))
#else
#define CB_LARGE_COUNTS false
#define CB_MPI(call, Name, ...) MPI_##Name(__VA_ARGS__)
#endif

/* The same for the arguments that every message has. */
#define CB_MESSAGE(call, Name, buffer, peer, tag, last)                                                      \
    CB_MPI(call, Name, buffer, (call)->count, (call)->type, peer, tag, (call)->comm, last)
#define CB_SEND(call, buffer, peer, tag)                                                                     \
    CB_MPI(call, Send, buffer, (call)->count, (call)->type, peer, tag, (call)->comm)
#define CB_RECV(call, buffer, peer, tag) CB_MESSAGE(call, Recv, buffer, peer, tag, MPI_STATUS_IGNORE)

/* Message number `index` of several that lie one after another. */
static inline void *cb_nth(const struct cb_call *call, void *buffer, int64_t index)
{
    return (char *)buffer + index * call->count * call->element_bytes;
}

#endif

/* The arguments of one iteration on one rank. cb fills them in, and an operation reads them. */
#ifndef CB_CALL_H
#define CB_CALL_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For one-sided operations: how the MPI window is made (-w), and how accesses are synchronised (-s). */
enum cb_win_kind { CB_WIN_DEFAULT, CB_WIN_CREATE, CB_WIN_ALLOCATE, CB_WIN_DYNAMIC };
enum cb_epoch { CB_EPOCH_DEFAULT, CB_FLUSH, CB_FLUSH_LOCAL, CB_LOCK, CB_LOCK_ALL, CB_PSCW, CB_FENCE };

/* A rank's edges in a neighbourhood collective. */
struct cb_neighbours {
    int in_degree, out_degree;
    int *sources, *destinations;
    int *source_blocks; /* for each source: the index of this edge among that source's destinations */
};

/* What the user, or the benchmark's defaults, chose for the operations that have a choice. */
struct cb_call_options {
    bool in_place;          /* use MPI_IN_PLACE */
    bool size_is_share;     /* reduce-scatter: the size is a rank's share, not the whole input */
    int ranks_per_node;     /* of a group that is ordered by node */
    int senders, receivers; /* threads or processes on the leader, and on the follower */
    int partitions;         /* of a partitioned message */
    bool writes, reads;     /* of an operation that touches its messages: which of the two it does */
    enum cb_win_kind win_kind;
    enum cb_epoch epoch;
};

/* The memory of a one-sided operation's MPI window. */
struct cb_exposed {
    char *base;
    int64_t bytes;
    bool validated; /* the data will be validated, so no two accesses may aim at the same place */
};

struct cb_call {
    /* Who takes part */
    MPI_Comm comm;
    struct cb_layer *layer; /* the raw layer that carries the messages, or NULL for MPI; see layer.h */
    int rank, ranks;
    int root;    /* of a rooted operation */
    int peer;    /* of a paired operation: the partner */
    bool leads;  /* of a paired operation: this rank sends first */
    bool echoes; /* of a round trip: the follower sends back what it received, not data of its own */
    const struct cb_neighbours *neighbours; /* of a neighbourhood collective */

    /* The message */
    int64_t count;         /* the message size of the table's row, in elements */
    int64_t element_bytes; /* from one element to the next */
    bool large;            /* a count or displacement does not fit an int; see CB_MPI */
    MPI_Datatype type;
    MPI_Op op;

    /* The buffers */
    const struct cb_memory *memory; /* host or GPU memory */
    void *send, *recv;              /* send is MPI_IN_PLACE if the shape says so */
    int window;            /* messages in flight; 1 unless the operation is windowed or an aggregate */
    void **sends, **recvs; /* a buffer for each of those messages, not always distinct */
    MPI_Request *requests; /* two for each of those messages */
    struct cb_exposed exposed;

    struct cb_call_options options;
    struct cb_overlap *overlap; /* for cb_compute() */
    struct cb_error *error;     /* for attach(), if it fails */
    void *state;                /* the operation's own, usually set by attach() */
};

/* For a benchmark with CB_COMPUTE_IN_CALL. In the first pass this returns at once. In the second, it computes
 * for as long as an iteration of the first pass took. */
void cb_compute(const struct cb_call *call);

/* Calls MPI_Name, or its large-count form if the call needs that. Without MPI-4 the plan refuses such
 * sizes. */
#if MPI_VERSION >= 4
#define CB_LARGE_COUNTS true
#define CB_MPI(call, Name, ...) ((call)->large ? MPI_##Name##_c(__VA_ARGS__) : MPI_##Name(__VA_ARGS__))
#else
#define CB_LARGE_COUNTS false
#define CB_MPI(call, Name, ...) MPI_##Name(__VA_ARGS__)
#endif

/* The same for point-to-point calls, with the count, type and communicator filled in. `last` is the request
 * or the status. */
#define CB_MESSAGE(call, Name, buffer, peer, tag, last)                                                      \
    CB_MPI(call, Name, buffer, (call)->count, (call)->type, peer, tag, (call)->comm, last)
#define CB_SEND(call, buffer, peer, tag)                                                                     \
    CB_MPI(call, Send, buffer, (call)->count, (call)->type, peer, tag, (call)->comm)
#define CB_RECV(call, buffer, peer, tag) CB_MESSAGE(call, Recv, buffer, peer, tag, MPI_STATUS_IGNORE)

/* The address of message number `index`, where several lie one after another in `buffer`. */
static inline void *cb_nth(const struct cb_call *call, void *buffer, int64_t index)
{
    return (char *)buffer + index * call->count * call->element_bytes;
}

#endif

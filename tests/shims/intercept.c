/* The MPI calls that shims can see. To add one, give its parameters, its arguments and its description. */
#include "shim.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

#if MPI_VERSION < 4 && defined OPEN_MPI
#include <mpi-ext.h>
#endif

/* What each live persistent request stands for. */
static struct prepared {
    MPI_Request request;
    struct shim_call call;
    MPI_Comm comm;
    int root, peer;
} * prepared;
static int prepared_count;

static struct prepared *find_prepared(MPI_Request request)
{
    for (int i = 0; i < prepared_count; i++)
        if (prepared[i].request == request)
            return &prepared[i];
    return NULL;
}

static void remember(const struct shim_call *call)
{
    struct prepared *entry = find_prepared(*call->requests);
    if (!entry) {
        struct prepared *grown = realloc(prepared, (prepared_count + 1) * sizeof *prepared);
        if (!grown)
            abort();
        prepared = grown;
        entry = &prepared[prepared_count++];
    }
    *entry = (struct prepared){*call->requests, *call, *call->comm, call->root ? *call->root : -1,
                               call->peer ? *call->peer : -1};
}

/* Several requests are described by the last that receives, or else by the first. */
static struct shim_call describe_start(const char *name, int count, const MPI_Request *requests)
{
    struct shim_call call = {0};
    for (int i = 0; i < count; i++) {
        struct prepared *entry = find_prepared(requests[i]);
        if (!entry || (call.comm && !entry->call.recv))
            continue;
        call = entry->call;
        call.comm = &entry->comm;
        call.root = &entry->root;
        call.peer = &entry->peer;
        call.requests = &requests[i];
    }
    call.name = name;
    call.prepares = false;
    call.begins = true;
    return call;
}

static int rank_in(MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

static int last_rank(MPI_Comm comm)
{
    int size;
    PMPI_Comm_size(comm, &size);
    return size - 1;
}

/* -1 if there is none. */
static int last_source(MPI_Comm comm)
{
    int kind, sources = 0, targets, weighted;
    PMPI_Topo_test(comm, &kind);
    if (kind == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &sources, &targets, &weighted);
    } else if (kind == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, rank_in(comm), &sources);
    } else {
        PMPI_Cartdim_get(comm, &sources);
        sources *= 2;
    }
    return sources - 1;
}

static void *element(void *buffer, int64_t index, MPI_Datatype type)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    return (char *)buffer + index * extent;
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define LIST(...) __VA_ARGS__

/* The call goes on to the next library rather than to PMPI_*, so that shims stack. */
#define WRAP(function, parameters, arguments, ...)                                                           \
    int function parameters                                                                                  \
    {                                                                                                        \
        static __typeof__(function) *next;                                                                   \
        if (!next)                                                                                           \
            *(void **)&next = dlsym(RTLD_NEXT, #function);                                                   \
        const struct shim_call call = __VA_ARGS__;                                                           \
        bool chosen = shim_chooses(&call);                                                                   \
        if (chosen)                                                                                          \
            shim_before(&call);                                                                              \
        int result = next arguments;                                                                         \
        if (call.prepares)                                                                                   \
            remember(&call);                                                                                 \
        if (chosen)                                                                                          \
            shim_after(&call);                                                                               \
        return result;                                                                                       \
    }

#define INTERCEPT(function, parameters, arguments, ...) \
    WRAP(function, parameters, arguments, {.name = #function, __VA_ARGS__})

/* A call with counts. Its parameters are a macro of the types of a count and of a displacement. */
#define NARROW(function, known_as, PARAMETERS, more, arguments, ...) \
    WRAP(function, (PARAMETERS(int, int) LIST more), arguments, {.name = #known_as, __VA_ARGS__})
#if MPI_VERSION >= 4
#define COUNTED(function, PARAMETERS, more, arguments, ...)                   \
    NARROW(function, function, PARAMETERS, more, arguments, __VA_ARGS__)      \
    WRAP(function##_c, (PARAMETERS(MPI_Count, MPI_Aint) LIST more), arguments, {.name = #function, __VA_ARGS__})
#else
#define COUNTED(function, ...) NARROW(function, function, __VA_ARGS__)
#endif

#define BEGINS .begins = true, .requests = request
#define PREPARES .prepares = true, .requests = request
#define AND_REQUEST (, MPI_Request *request)
#define AND_INFO (, MPI_Info info, MPI_Request *request)

#if MPI_VERSION >= 4
#define PERSISTENT(name, ...) COUNTED(MPI_##name##_init, __VA_ARGS__)
INTERCEPT(MPI_Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request), (comm, info, request),
          .comm = &comm, PREPARES)
#elif defined OMPI_HAVE_MPI_EXT_PCOLLREQ
#define PERSISTENT(name, ...) NARROW(MPIX_##name##_init, MPI_##name##_init, __VA_ARGS__)
WRAP(MPIX_Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request), (comm, info, request),
     {.name = "MPI_Barrier_init", .comm = &comm, PREPARES})
#else
#define PERSISTENT(...)
#endif

#define BOTH_FORMS(name, immediate, PARAMETERS, arguments, ...)                                              \
    COUNTED(MPI_##name, PARAMETERS, (), arguments, .comm = &comm, __VA_ARGS__)                               \
    COUNTED(MPI_##immediate, PARAMETERS, AND_REQUEST, (LIST arguments, request), .comm = &comm, BEGINS, __VA_ARGS__)
#define ALL_FORMS(name, immediate, PARAMETERS, arguments, ...)                                               \
    BOTH_FORMS(name, immediate, PARAMETERS, arguments, __VA_ARGS__)                                          \
    PERSISTENT(name, PARAMETERS, AND_INFO, (LIST arguments, info, request), .comm = &comm, PREPARES, __VA_ARGS__)

#define MESSAGE .count = count, .type = type
#define IS_ROOT (rank_in(comm) == root)

/* Point to point */

#define SEND(C, D) const void *send, C count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define RECV(C, D) void *recv, C count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define SENDS .comm = &comm, MESSAGE, .send = send, .peer = &peer
#define RECEIVES .comm = &comm, MESSAGE, .recv = recv, .peer = &peer
COUNTED(MPI_Send, SEND, (), (send, count, type, peer, tag, comm), SENDS)
COUNTED(MPI_Isend, SEND, AND_REQUEST, (send, count, type, peer, tag, comm, request), SENDS, BEGINS)
COUNTED(MPI_Send_init, SEND, AND_REQUEST, (send, count, type, peer, tag, comm, request), SENDS, PREPARES)
COUNTED(MPI_Recv, RECV, (, MPI_Status *status), (recv, count, type, peer, tag, comm, status), RECEIVES)
COUNTED(MPI_Irecv, RECV, AND_REQUEST, (recv, count, type, peer, tag, comm, request), RECEIVES, BEGINS)
COUNTED(MPI_Recv_init, RECV, AND_REQUEST, (recv, count, type, peer, tag, comm, request), RECEIVES, PREPARES)

#define SENDRECV(C, D) const void *send, C send_count, MPI_Datatype send_type, int peer, int send_tag, \
                       void *recv, C count, MPI_Datatype type, int source, int tag, MPI_Comm comm
COUNTED(MPI_Sendrecv, SENDRECV, (, MPI_Status *status),
        (send, send_count, send_type, peer, send_tag, recv, count, type, source, tag, comm, status),
        RECEIVES, .send = send)

#define REPLACE(C, D) void *recv, C count, MPI_Datatype type, int peer, int send_tag, int source, int tag, MPI_Comm comm
COUNTED(MPI_Sendrecv_replace, REPLACE, (, MPI_Status *status),
        (recv, count, type, peer, send_tag, source, tag, comm, status), RECEIVES)

#if MPI_VERSION >= 4
INTERCEPT(MPI_Precv_init, (void *recv, int parts, MPI_Count count, MPI_Datatype type, int peer, int tag,
                           MPI_Comm comm, MPI_Info info, MPI_Request *request),
          (recv, parts, count, type, peer, tag, comm, info, request),
          .comm = &comm, .count = parts * count, .type = type, .recv = recv, .peer = &peer, PREPARES)
INTERCEPT(MPI_Pready, (int part, MPI_Request request), (part, request), .count = 0)
#endif

INTERCEPT(MPI_Iprobe, (int peer, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
          (peer, tag, comm, flag, status),
          .comm = &comm, .peer = &peer, .flag = flag)

/* Requests */

#define COMPLETES(number, list) .completes = true, .requests = (list), .request_count = (number)
INTERCEPT(MPI_Test, (MPI_Request *request, int *flag, MPI_Status *status), (request, flag, status),
          COMPLETES(1, request), .flag = flag)
INTERCEPT(MPI_Testall, (int count, MPI_Request requests[], int *flag, MPI_Status *statuses),
          (count, requests, flag, statuses), COMPLETES(count, requests), .flag = flag)
INTERCEPT(MPI_Wait, (MPI_Request *request, MPI_Status *status), (request, status), COMPLETES(1, request))
INTERCEPT(MPI_Waitall, (int count, MPI_Request requests[], MPI_Status statuses[]), (count, requests, statuses),
          COMPLETES(count, requests))
WRAP(MPI_Start, (MPI_Request *request), (request), describe_start("MPI_Start", 1, request))
WRAP(MPI_Startall, (int count, MPI_Request requests[]), (count, requests),
     describe_start("MPI_Startall", count, requests))

/* The handle may come back as a request that no shim saw made. */
int MPI_Request_free(MPI_Request *request)
{
    int (*next)(MPI_Request *);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Request_free");
    struct prepared *entry = find_prepared(*request);
    if (entry)
        *entry = prepared[--prepared_count];
    return next(request);
}

/* Collectives */

INTERCEPT(MPI_Barrier, (MPI_Comm comm), (comm), .comm = &comm)
INTERCEPT(MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request), .comm = &comm, BEGINS)

#define BCAST(C, D) void *buffer, C count, MPI_Datatype type, int root, MPI_Comm comm
ALL_FORMS(Bcast, Ibcast, BCAST, (buffer, count, type, root, comm),
          MESSAGE, .send = IS_ROOT ? buffer : NULL, .recv = IS_ROOT ? NULL : buffer, .root = &root)

#define LOCAL(C, D) const void *send, void *recv, C count, MPI_Datatype type, MPI_Op op
#define REDUCE(C, D) LOCAL(C, D), int root, MPI_Comm comm
#define ALLREDUCE(C, D) LOCAL(C, D), MPI_Comm comm
#define REDUCTION (send, recv, count, type, op, comm), MESSAGE, .send = send
COUNTED(MPI_Reduce_local, LOCAL, (), (send, recv, count, type, op), MESSAGE, .send = send, .recv = recv)
ALL_FORMS(Reduce, Ireduce, REDUCE, (send, recv, count, type, op, root, comm),
          MESSAGE, .send = send, .recv = IS_ROOT ? recv : NULL, .root = &root)
#define REDUCES(name, immediate, ...) ALL_FORMS(name, immediate, ALLREDUCE, __VA_ARGS__)
REDUCES(Allreduce, Iallreduce, REDUCTION, .recv = recv)
REDUCES(Scan, Iscan, REDUCTION, .recv = recv)
REDUCES(Exscan, Iexscan, REDUCTION, .recv = rank_in(comm) ? recv : NULL)
REDUCES(Reduce_scatter_block, Ireduce_scatter_block, REDUCTION, .recv = recv)

#define REDUCE_SCATTER(C, D) const void *send, void *recv, const C counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm
ALL_FORMS(Reduce_scatter, Ireduce_scatter, REDUCE_SCATTER, (send, recv, counts, type, op, comm),
          .count = counts[rank_in(comm)], .type = type, .send = send, .recv = recv)

#define FROM_ONE(C) const void *send, C send_count, MPI_Datatype send_type
#define FROM_MANY(C, D) const void *send, const C send_counts[], const D send_places[], MPI_Datatype send_type
#define INTO_ONE(C) void *recv, C count, MPI_Datatype type
#define INTO_MANY(C, D) void *recv, const C counts[], const D places[], MPI_Datatype type

#define GATHER(C, D) FROM_ONE(C), INTO_ONE(C), int root, MPI_Comm comm
ALL_FORMS(Gather, Igather, GATHER, (send, send_count, send_type, recv, count, type, root, comm),
          .count = IS_ROOT ? count : send_count, .type = IS_ROOT ? type : send_type, .send = send, .root = &root,
          .recv = IS_ROOT ? element(recv, (int64_t)last_rank(comm) * count, type) : NULL)

#define GATHERV(C, D) FROM_ONE(C), INTO_MANY(C, D), int root, MPI_Comm comm
ALL_FORMS(Gatherv, Igatherv, GATHERV, (send, send_count, send_type, recv, counts, places, type, root, comm),
          .count = IS_ROOT ? counts[last_rank(comm)] : send_count, .type = IS_ROOT ? type : send_type,
          .send = send, .root = &root, .recv = IS_ROOT ? element(recv, places[last_rank(comm)], type) : NULL)

#define SCATTERS(root_count)                                                                                 \
    .count = IS_ROOT ? (root_count) : count, .type = IS_ROOT ? send_type : type, .root = &root,              \
    .send = recv == MPI_IN_PLACE ? MPI_IN_PLACE : IS_ROOT ? send : NULL, .recv = recv == MPI_IN_PLACE ? NULL : recv
ALL_FORMS(Scatter, Iscatter, GATHER, (send, send_count, send_type, recv, count, type, root, comm),
          SCATTERS(send_count))

#define SCATTERV(C, D) FROM_MANY(C, D), INTO_ONE(C), int root, MPI_Comm comm
ALL_FORMS(Scatterv, Iscatterv, SCATTERV, (send, send_counts, send_places, send_type, recv, count, type, root, comm),
          SCATTERS(send_counts[root]))

/* These have a neighbourhood form too. LAST is the index of the last block received, or -1. */
#define AMONG_ALL(name, lower, PARAMETERS, arguments, BLOCK)                                                 \
    ALL_FORMS(name, I##lower, PARAMETERS, arguments, .send = send, BLOCK(last_rank(comm)))
#define AMONG_NEIGHBOURS(lower, PARAMETERS, arguments, BLOCK)                                                \
    BOTH_FORMS(Neighbor_##lower, Ineighbor_##lower, PARAMETERS, arguments, .send = send, BLOCK(last_source(comm)))
#define AMONG_BOTH(name, ...) AMONG_ALL(name, __VA_ARGS__) AMONG_NEIGHBOURS(__VA_ARGS__)
#define EVEN(LAST) MESSAGE, .recv = LAST < 0 ? NULL : element(recv, (int64_t)LAST * count, type)
#define PLACED(LAST) \
    .count = LAST < 0 ? 0 : counts[LAST], .type = type, .recv = LAST < 0 ? NULL : element(recv, places[LAST], type)
#define TYPED(LAST)                                                                                          \
    .count = LAST < 0 ? 0 : counts[LAST], .type = LAST < 0 ? MPI_BYTE : types[LAST],                         \
    .recv = LAST < 0 ? NULL : (char *)recv + places[LAST]

#define ALLGATHER(C, D) FROM_ONE(C), INTO_ONE(C), MPI_Comm comm
AMONG_BOTH(Allgather, allgather, ALLGATHER, (send, send_count, send_type, recv, count, type, comm), EVEN)
AMONG_BOTH(Alltoall, alltoall, ALLGATHER, (send, send_count, send_type, recv, count, type, comm), EVEN)

#define ALLGATHERV(C, D) FROM_ONE(C), INTO_MANY(C, D), MPI_Comm comm
AMONG_BOTH(Allgatherv, allgatherv, ALLGATHERV, (send, send_count, send_type, recv, counts, places, type, comm), PLACED)

#define ALLTOALLV(C, D) FROM_MANY(C, D), INTO_MANY(C, D), MPI_Comm comm
AMONG_BOTH(Alltoallv, alltoallv, ALLTOALLV,
           (send, send_counts, send_places, send_type, recv, counts, places, type, comm), PLACED)

#define ALLTOALLW(C, D) const void *send, const C send_counts[], const D send_places[],                      \
                        const MPI_Datatype send_types[], void *recv, const C counts[], const D places[],     \
                        const MPI_Datatype types[], MPI_Comm comm
#define NEIGHBOR_ALLTOALLW(C, D) ALLTOALLW(C, MPI_Aint)
#define W_ARGUMENTS (send, send_counts, send_places, send_types, recv, counts, places, types, comm)
AMONG_ALL(Alltoallw, alltoallw, ALLTOALLW, W_ARGUMENTS, TYPED)
AMONG_NEIGHBOURS(alltoallw, NEIGHBOR_ALLTOALLW, W_ARGUMENTS, TYPED)

/* One-sided */

#define ACCESS .one_sided = true, .begins = true, .peer = &peer
#define TARGET(C) int peer, MPI_Aint place, C target_count, MPI_Datatype target_type
#define PUT(C, D) const void *send, C count, MPI_Datatype type, TARGET(C)
#define GET(C, D) INTO_ONE(C), TARGET(C)
#define GET_ACCUMULATE(C, D) FROM_ONE(C), INTO_ONE(C), TARGET(C)
COUNTED(MPI_Put, PUT, (, MPI_Win window), (send, count, type, peer, place, target_count, target_type, window),
        ACCESS, MESSAGE, .send = send)
COUNTED(MPI_Get, GET, (, MPI_Win window), (recv, count, type, peer, place, target_count, target_type, window),
        ACCESS, MESSAGE, .recv = recv)
COUNTED(MPI_Accumulate, PUT, (, MPI_Op op, MPI_Win window),
        (send, count, type, peer, place, target_count, target_type, op, window), ACCESS, MESSAGE, .send = send)
COUNTED(MPI_Get_accumulate, GET_ACCUMULATE, (, MPI_Op op, MPI_Win window),
        (send, send_count, send_type, recv, count, type, peer, place, target_count, target_type, op, window),
        ACCESS, MESSAGE, .send = send, .recv = recv)
INTERCEPT(MPI_Fetch_and_op, (const void *send, void *recv, MPI_Datatype type, int peer, MPI_Aint place, MPI_Op op,
                             MPI_Win window),
          (send, recv, type, peer, place, op, window), ACCESS, .count = 1, .type = type, .send = send, .recv = recv)
INTERCEPT(MPI_Compare_and_swap, (const void *send, const void *compare, void *recv, MPI_Datatype type, int peer,
                                 MPI_Aint place, MPI_Win window),
          (send, compare, recv, type, peer, place, window),
          ACCESS, .count = 1, .type = type, .send = send, .recv = recv)

#define OPENS .one_sided = true
#define CLOSES .one_sided = true, .completes = true
INTERCEPT(MPI_Win_lock, (int kind, int peer, int hints, MPI_Win window), (kind, peer, hints, window), OPENS, .peer = &peer)
INTERCEPT(MPI_Win_lock_all, (int hints, MPI_Win window), (hints, window), OPENS)
INTERCEPT(MPI_Win_post, (MPI_Group group, int hints, MPI_Win window), (group, hints, window), OPENS)
INTERCEPT(MPI_Win_start, (MPI_Group group, int hints, MPI_Win window), (group, hints, window), OPENS)
INTERCEPT(MPI_Win_wait, (MPI_Win window), (window), OPENS)
INTERCEPT(MPI_Win_complete, (MPI_Win window), (window), CLOSES)
INTERCEPT(MPI_Win_sync, (MPI_Win window), (window), OPENS)
INTERCEPT(MPI_Win_fence, (int hints, MPI_Win window), (hints, window), CLOSES)
INTERCEPT(MPI_Win_flush, (int peer, MPI_Win window), (peer, window), CLOSES, .peer = &peer)
INTERCEPT(MPI_Win_flush_local, (int peer, MPI_Win window), (peer, window), CLOSES, .peer = &peer)
INTERCEPT(MPI_Win_flush_all, (MPI_Win window), (window), CLOSES)
INTERCEPT(MPI_Win_flush_local_all, (MPI_Win window), (window), CLOSES)
INTERCEPT(MPI_Win_create, (void *base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *window),
          (base, bytes, unit, info, comm, window), OPENS)
INTERCEPT(MPI_Win_free, (MPI_Win *window), (window), OPENS)
INTERCEPT(MPI_Win_unlock, (int peer, MPI_Win window), (peer, window), CLOSES, .peer = &peer)
INTERCEPT(MPI_Win_unlock_all, (MPI_Win window), (window), CLOSES)
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
/* clang-format on */

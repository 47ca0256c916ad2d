/* The MPI calls that shims can see. To add one, give its parameters, its arguments and its description. */
#include "shim.h"

#include <dlfcn.h>

/* The call goes on to the next library rather than to PMPI_*, so that shims stack. */
#define INTERCEPT(function, parameters, arguments, ...)                                                      \
    int function parameters                                                                                  \
    {                                                                                                        \
        static __typeof__(function) *next;                                                                   \
        if (!next)                                                                                           \
            *(void **)&next = dlsym(RTLD_NEXT, #function);                                                   \
        const struct shim_call call = {.name = #function, __VA_ARGS__};                                      \
        bool chosen = shim_chooses(&call);                                                                   \
        if (chosen)                                                                                          \
            shim_before(&call);                                                                              \
        int result = next arguments;                                                                         \
        if (chosen)                                                                                          \
            shim_after(&call);                                                                               \
        return result;                                                                                       \
    }

#define MESSAGE .comm = &comm, .count = count, .type = type

static bool is_root(int root, MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    return rank == root;
}

/* clang-format off */
INTERCEPT(MPI_Send, (const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm),
          (buffer, count, type, peer, tag, comm),
          MESSAGE, .send = buffer, .peer = &peer)

INTERCEPT(MPI_Recv, (void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                     MPI_Status *status),
          (buffer, count, type, peer, tag, comm, status),
          MESSAGE, .recv = buffer, .peer = &peer)

INTERCEPT(MPI_Isend, (const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                      MPI_Request *request),
          (buffer, count, type, peer, tag, comm, request),
          MESSAGE, .send = buffer, .peer = &peer, .begins = true)

INTERCEPT(MPI_Irecv, (void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                      MPI_Request *request),
          (buffer, count, type, peer, tag, comm, request),
          MESSAGE, .recv = buffer, .peer = &peer, .begins = true)

INTERCEPT(MPI_Iprobe, (int peer, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
          (peer, tag, comm, flag, status),
          .comm = &comm, .peer = &peer, .flag = flag)

INTERCEPT(MPI_Test, (MPI_Request *request, int *flag, MPI_Status *status), (request, flag, status),
          .completes = true, .flag = flag)

INTERCEPT(MPI_Wait, (MPI_Request *request, MPI_Status *status), (request, status),
          .completes = true)

INTERCEPT(MPI_Waitall, (int count, MPI_Request requests[], MPI_Status statuses[]), (count, requests, statuses),
          .completes = true)

INTERCEPT(MPI_Barrier, (MPI_Comm comm), (comm),
          .comm = &comm)

INTERCEPT(MPI_Bcast, (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm),
          (buffer, count, type, root, comm),
          MESSAGE, .send = is_root(root, comm) ? buffer : NULL, .recv = is_root(root, comm) ? NULL : buffer,
          .root = &root)

INTERCEPT(MPI_Allreduce, (const void *send, void *recv, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
          (send, recv, count, type, op, comm),
          MESSAGE, .send = send, .recv = recv)
/* clang-format on */

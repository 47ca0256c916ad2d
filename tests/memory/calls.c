/* Wraps every MPI call that may move data, and makes the payloads' pages accessible during it.
 *
 * This file does not include mpi.h, so that one signature can serve all calls. Their arguments are at most
 * twelve integers and pointers, and a function ignores those that it does not take. */
#include "tests/memory/opaque.h"

#define PARAMETERS                                                                                           \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define OPENS(Name)                                                                                          \
    int PMPI_##Name(PARAMETERS);                                                                             \
    int MPI_##Name(PARAMETERS);                                                                              \
    int MPI_##Name(PARAMETERS)                                                                               \
    {                                                                                                        \
        open_pages();                                                                                        \
        int status = PMPI_##Name(a, b, c, d, e, f, g, h, i, j, k, l);                                        \
        close_pages();                                                                                       \
        return status;                                                                                       \
    }

/* clang-format off */
OPENS(Send) OPENS(Recv) OPENS(Isend) OPENS(Irecv) OPENS(Sendrecv) OPENS(Iprobe) OPENS(Start) OPENS(Startall)
OPENS(Test) OPENS(Wait) OPENS(Waitall) OPENS(Barrier) OPENS(Bcast) OPENS(Ibcast) OPENS(Reduce) OPENS(Reduce_local)
OPENS(Allreduce) OPENS(Iallreduce) OPENS(Reduce_scatter) OPENS(Reduce_scatter_block) OPENS(Scan) OPENS(Exscan)
OPENS(Gather) OPENS(Gatherv) OPENS(Scatter) OPENS(Scatterv) OPENS(Allgather) OPENS(Allgatherv) OPENS(Alltoall)
OPENS(Alltoallv) OPENS(Alltoallw) OPENS(Neighbor_alltoall) OPENS(Put) OPENS(Get) OPENS(Accumulate)
OPENS(Get_accumulate) OPENS(Win_create) OPENS(Win_free) OPENS(Win_fence) OPENS(Win_flush) OPENS(Win_lock)
OPENS(Win_unlock) OPENS(Win_sync) OPENS(Win_post) OPENS(Win_start) OPENS(Win_complete) OPENS(Win_wait)

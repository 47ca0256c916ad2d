/* cb_imb_mpi4: IMB-MPI4, in its running order. */
#include "collective/collective.h"
#include "common/base/numbers.h"

/* clang-format off */
#define PERSIST(name, Name, more) \
    {#name "_persist", Name "_persist", &cb_imb_collective, &cb_##name, .traits = CB_PERSISTENT | CB_OVERLAPS | (more)}, \
    {#name "_persist_pure", Name "_persist_pure", &cb_imb_collective, &cb_##name, .traits = CB_PERSISTENT | CB_ON_REQUEST}

static const struct cb_benchmark benchmarks[] = {
    PERSIST(bcast, "Bcast", 0),
    PERSIST(allgather, "Allgather", CB_ON_REQUEST),
    PERSIST(allgatherv, "Allgatherv", 0),
    PERSIST(gather, "Gather", 0),
    PERSIST(gatherv, "Gatherv", 0),
    PERSIST(scatter, "Scatter", 0),
    PERSIST(scatterv, "Scatterv", 0),
    PERSIST(alltoall, "Alltoall", 0),
    PERSIST(alltoallv, "Alltoallv", 0),
    PERSIST(reduce, "Reduce", 0),
    PERSIST(reduce_scatter, "Reduce_scatter", 0),
    PERSIST(allreduce, "Allreduce", 0),
    PERSIST(barrier, "Barrier", 0),
};
/* clang-format on */

const struct cb_program cb_program_imb_mpi4 = {
    "cb_imb_mpi4",
    "The persistent collectives named, or else IMB-MPI4's default set. -list lists them.",
    benchmarks,
    CB_LENGTH(benchmarks),
    .part = CB_IMB_MPI4,
#ifdef CB_NO_PERSISTENT_COLLECTIVES
    .refusal = "this MPI library has no persistent collectives: build cb with an MPI-4 library",
#endif
};

/* cb_imb_mpi4: the benchmarks of IMB-MPI4, in the order in which IMB runs them. */
#include "collective/collective.h"
#include "common/base/numbers.h"

enum { DEFAULT = false, ON_REQUEST = true };

/* clang-format off */
/* A persistent collective has two benchmarks: Bcast_persist overlaps it with computation, and
 * Bcast_persist_pure does not. */
#define PERSIST(name, Name, optional) \
    {#name "_persist", Name "_persist", &cb_imb_collective, &cb_##name, .form = CB_PERSISTENT, \
     .overlap = CB_COMPUTE_BEFORE_WAIT, .on_request = (optional)}, \
    {#name "_persist_pure", Name "_persist_pure", &cb_imb_collective, &cb_##name, .form = CB_PERSISTENT, .on_request = true}

static const struct cb_benchmark benchmarks[] = {
    PERSIST(bcast, "Bcast", DEFAULT),
    PERSIST(allgather, "Allgather", ON_REQUEST),
    PERSIST(allgatherv, "Allgatherv", DEFAULT),
    PERSIST(gather, "Gather", DEFAULT),
    PERSIST(gatherv, "Gatherv", DEFAULT),
    PERSIST(scatter, "Scatter", DEFAULT),
    PERSIST(scatterv, "Scatterv", DEFAULT),
    PERSIST(alltoall, "Alltoall", DEFAULT),
    PERSIST(alltoallv, "Alltoallv", DEFAULT),
    PERSIST(reduce, "Reduce", DEFAULT),
    PERSIST(reduce_scatter, "Reduce_scatter", DEFAULT),
    PERSIST(allreduce, "Allreduce", DEFAULT),
    PERSIST(barrier, "Barrier", DEFAULT),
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

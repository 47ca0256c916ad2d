/* cb_imb: the benchmarks of IMB-MPI1 and IMB-NBC, in the order in which IMB runs them. */
#include "collective/collective.h"
#include "common/base/numbers.h"
#include "pt2pt/pt2pt.h"

enum { DEFAULT = false, ON_REQUEST = true };

/* clang-format off */
/* `name` is for result files, and `title` is what the user types. One that is ON_REQUEST runs only if it is
 * named. */
#define MPI1(name, title, family, operation, optional) {name, title, &cb_imb_##family, &cb_##operation, .on_request = (optional)}
/* A non-blocking collective has two benchmarks: Ibcast overlaps it with computation, and Ibcast_pure does
 * not. */
#define NBC(name) \
    {"i" #name, "I" #name, &cb_imb_collective, &cb_##name, .form = CB_NONBLOCKING, .overlap = CB_COMPUTE_BEFORE_WAIT}, \
    {"i" #name "_pure", "I" #name "_pure", &cb_imb_collective, &cb_##name, .form = CB_NONBLOCKING, .on_request = true}

static const struct cb_benchmark benchmarks[] = {
    MPI1("pingpong", "PingPong", single_transfer, ping_pong, DEFAULT),
    MPI1("pingping", "PingPing", single_transfer, ping_ping, DEFAULT),
    MPI1("sendrecv", "Sendrecv", parallel_transfer, sendrecv, DEFAULT),
    MPI1("exchange", "Exchange", parallel_transfer, exchange, DEFAULT),
    MPI1("allreduce", "Allreduce", collective, allreduce, DEFAULT),
    MPI1("reduce", "Reduce", collective, reduce, DEFAULT),
    MPI1("reduce_local", "Reduce_local", collective, reduce_local, DEFAULT),
    MPI1("reduce_scatter", "Reduce_scatter", collective, reduce_scatter, DEFAULT),
    MPI1("reduce_scatter_block", "Reduce_scatter_block", collective, reduce_scatter_block, DEFAULT),
    MPI1("allgather", "Allgather", collective, allgather, DEFAULT),
    MPI1("allgatherv", "Allgatherv", collective, allgatherv, DEFAULT),
    MPI1("gather", "Gather", collective, gather, DEFAULT),
    MPI1("gatherv", "Gatherv", collective, gatherv, DEFAULT),
    MPI1("scatter", "Scatter", collective, scatter, DEFAULT),
    MPI1("scatterv", "Scatterv", collective, scatterv, DEFAULT),
    MPI1("alltoall", "Alltoall", collective, alltoall, DEFAULT),
    MPI1("alltoallv", "Alltoallv", collective, alltoallv, DEFAULT),
    MPI1("bcast", "Bcast", collective, bcast, DEFAULT),
    MPI1("barrier", "Barrier", parallel_transfer, barrier, DEFAULT),
    MPI1("uniband", "Uniband", message_rate, stream, ON_REQUEST),
    MPI1("biband", "Biband", message_rate, acknowledged_streams, ON_REQUEST),
    MPI1("pingpongspecificsource", "PingPongSpecificSource", single_transfer, ping_pong, ON_REQUEST),
    MPI1("pingponganysource", "PingPongAnySource", single_transfer, ping_pong_any_source, ON_REQUEST),
    MPI1("pingpingspecificsource", "PingPingSpecificSource", single_transfer, ping_ping, ON_REQUEST),
    MPI1("pingpinganysource", "PingPingAnySource", single_transfer, ping_ping_any_source, ON_REQUEST),

    NBC(bcast), NBC(allgather), NBC(allgatherv), NBC(gather), NBC(gatherv), NBC(scatter), NBC(scatterv),
    NBC(alltoall), NBC(alltoallv), NBC(reduce), NBC(reduce_scatter), NBC(allreduce), NBC(barrier),
};
/* clang-format on */

const struct cb_program cb_program_imb = {.name = "cb_imb",
                                          .summary = "The benchmarks named, or else IMB-MPI1's default set; "
                                                     "IMB-NBC's if called by that name. -list lists them.",
                                          .benchmarks = benchmarks,
                                          .benchmark_count = CB_LENGTH(benchmarks)};

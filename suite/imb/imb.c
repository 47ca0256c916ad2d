/* cb_imb: all of IMB-MPI1 and IMB-NBC, each in its running order. */
#include "collective/collective.h"
#include "common/base/numbers.h"
#include "pt2pt/pt2pt.h"

/* clang-format off */
#define MPI1(name, title, family, operation, more) {name, title, &cb_imb_##family, &cb_##operation, .traits = (more)}
#define NBC(name) \
    {"i" #name, "I" #name, &cb_imb_collective, &cb_##name, .traits = CB_OVERLAPS}, \
    {"i" #name "_pure", "I" #name "_pure", &cb_imb_collective, &cb_##name, .traits = CB_NONBLOCKING | CB_ON_REQUEST}

static const struct cb_benchmark benchmarks[] = {
    MPI1("pingpong", "PingPong", single_transfer, ping_pong, 0),
    MPI1("pingping", "PingPing", single_transfer, ping_ping, 0),
    MPI1("sendrecv", "Sendrecv", parallel_transfer, sendrecv, 0),
    MPI1("exchange", "Exchange", parallel_transfer, exchange, 0),
    MPI1("allreduce", "Allreduce", collective, allreduce, 0),
    MPI1("reduce", "Reduce", collective, reduce, 0),
    MPI1("reduce_local", "Reduce_local", collective, reduce_local, 0),
    MPI1("reduce_scatter", "Reduce_scatter", collective, reduce_scatter, 0),
    MPI1("reduce_scatter_block", "Reduce_scatter_block", collective, reduce_scatter_block, 0),
    MPI1("allgather", "Allgather", collective, allgather, 0),
    MPI1("allgatherv", "Allgatherv", collective, allgatherv, 0),
    MPI1("gather", "Gather", collective, gather, 0),
    MPI1("gatherv", "Gatherv", collective, gatherv, 0),
    MPI1("scatter", "Scatter", collective, scatter, 0),
    MPI1("scatterv", "Scatterv", collective, scatterv, 0),
    MPI1("alltoall", "Alltoall", collective, alltoall, 0),
    MPI1("alltoallv", "Alltoallv", collective, alltoallv, 0),
    MPI1("bcast", "Bcast", collective, bcast, 0),
    MPI1("barrier", "Barrier", parallel_transfer, barrier, 0),
    MPI1("uniband", "Uniband", message_rate, stream, CB_ON_REQUEST),
    MPI1("biband", "Biband", message_rate, acknowledged_streams, CB_ON_REQUEST),
    MPI1("pingpongspecificsource", "PingPongSpecificSource", single_transfer, ping_pong, CB_ON_REQUEST),
    MPI1("pingponganysource", "PingPongAnySource", single_transfer, ping_pong_any_source, CB_ON_REQUEST),
    MPI1("pingpingspecificsource", "PingPingSpecificSource", single_transfer, ping_ping, CB_ON_REQUEST),
    MPI1("pingpinganysource", "PingPingAnySource", single_transfer, ping_ping_any_source, CB_ON_REQUEST),

    NBC(bcast), NBC(allgather), NBC(allgatherv), NBC(gather), NBC(gatherv), NBC(scatter), NBC(scatterv),
    NBC(alltoall), NBC(alltoallv), NBC(reduce), NBC(reduce_scatter), NBC(allreduce), NBC(barrier),
};
/* clang-format on */

const struct cb_program cb_program_imb = {.name = "cb_imb",
                                          .summary = "The benchmarks named, or else IMB-MPI1's default set; "
                                                     "IMB-NBC's if called by that name. -list lists them.",
                                          .benchmarks = benchmarks,
                                          .benchmark_count = CB_LENGTH(benchmarks)};

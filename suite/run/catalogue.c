#include "suite/run/catalogue.h"

#include "collective/collective.h"
#include "common/base/numbers.h"
#include "pt2pt/pt2pt.h"
#include "suite/sync/empty.h"

/* As cb_latency's family, but the job may have any number of ranks, of which two measure. */
static const struct cb_family one_pair = {
    .dialect = CB_OSU,
    .metric = CB_LATENCY,
    .ranks = CB_ONE_PAIR,
    .max_bytes = CB_MIB,
    .small = {10000, 100},
    .large = {1000, 10},
};

/* clang-format off */
/* COLLECTIVE(ROW, bcast) stands for two rows: "bcast", the blocking call, and "ibcast_pure", the non-blocking
 * call without computation. An operation without a non-blocking form is written as one ROW instead, as
 * reduce_local is below. */
#define COLLECTIVE(ROW, name) \
    ROW(#name, #name, cb_osu_collective, name, .form = CB_BLOCKING) \
    ROW("i" #name "_pure", "i" #name "_pure", cb_osu_collective, name, .form = CB_NONBLOCKING)

/* The two reduce-scatters also have a form in which the size is one rank's share, not the whole input.
 * ReproMPI's files mean that form, and write it with MPI_. */
#define BY_SHARE(ROW, name, Name) \
    ROW(#name "_share", #name "_share", cb_osu_collective, name, .size_is_share = true) \
    ROW("MPI_" Name, #name "_share", cb_osu_collective, name, .size_is_share = true)

/* A ROW has the word that the user writes, the name in results, the family, the operation without its "cb_",
 * and at least one further field of the benchmark. The list is expanded twice: with WORD as ROW into the
 * words, and with BENCHMARK as ROW into the benchmarks. */
#define CATALOGUE(ROW) \
    COLLECTIVE(ROW, allgather) COLLECTIVE(ROW, allgatherv) COLLECTIVE(ROW, allreduce) COLLECTIVE(ROW, alltoall) \
    COLLECTIVE(ROW, alltoallv) COLLECTIVE(ROW, alltoallw) COLLECTIVE(ROW, barrier) COLLECTIVE(ROW, bcast) \
    COLLECTIVE(ROW, exscan) COLLECTIVE(ROW, gather) COLLECTIVE(ROW, gatherv) COLLECTIVE(ROW, reduce) \
    COLLECTIVE(ROW, reduce_scatter) COLLECTIVE(ROW, reduce_scatter_block) COLLECTIVE(ROW, scan) \
    COLLECTIVE(ROW, scatter) COLLECTIVE(ROW, scatterv) \
    BY_SHARE(ROW, reduce_scatter, "Reduce_scatter") BY_SHARE(ROW, reduce_scatter_block, "Reduce_scatter_block") \
    ROW("reduce_local", "reduce_local", cb_osu_collective, reduce_local, .form = CB_BLOCKING) \
    ROW("latency", "latency", one_pair, ping_pong, .form = CB_BLOCKING) \
    ROW("send_recv", "latency", one_pair, ping_pong, .form = CB_BLOCKING) \
    ROW("sendrecv", "sendrecv", one_pair, ping_ping_in_one_call, .form = CB_BLOCKING) \
    ROW("isend_recv", "isend_recv", one_pair, ping_ping, .form = CB_BLOCKING) \
    ROW("isend_irecv", "isend_irecv", one_pair, ping_ping_nonblocking, .form = CB_BLOCKING) \
    ROW("send_irecv", "send_irecv", one_pair, ping_ping_posted, .form = CB_BLOCKING) \
    ROW("empty", "empty", cb_osu_collective, sizeless_empty, .form = CB_BLOCKING)

#define WORD(word, name, family, operation, ...) word,
#define BENCHMARK(word, name, family, operation, ...) {name, name, &(family), &cb_##operation, __VA_ARGS__},
/* clang-format on */

const char *const cb_catalogue_names[] = {CATALOGUE(WORD) NULL};
const struct cb_benchmark cb_catalogue[] = {CATALOGUE(BENCHMARK)};

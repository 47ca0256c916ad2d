/* What the descriptions of the collectives share. bcast.c shows, without these macros, what they expand
 * to. */
#ifndef CB_COLLECTIVE_COLLECTIVE_H
#define CB_COLLECTIVE_COLLECTIVE_H

#include "common/benchmark.h"

extern const struct cb_operation cb_allgather, cb_allgatherv, cb_allreduce, cb_alltoall, cb_alltoallv,
    cb_alltoallw;
extern const struct cb_operation cb_barrier, cb_bcast, cb_exscan, cb_gather, cb_gatherv, cb_reduce,
    cb_reduce_local;
extern const struct cb_operation cb_reduce_scatter, cb_reduce_scatter_block, cb_scan, cb_scatter, cb_scatterv;

/* CB_MPI_INIT makes the request of a persistent collective. Those came with MPI-4, but Open MPI had them
 * before, at first as MPIX_Name_init. Without them it does nothing, and their programs are not built. */
#if MPI_VERSION >= 4 || defined(CB_MPI3_PERSISTENT)
#define CB_MPI_INIT(call, Name, ...) CB_MPI(call, Name##_init, __VA_ARGS__, MPI_INFO_NULL, (call)->requests)
#elif defined(CB_MPIX_PERSISTENT)
#include <mpi-ext.h>
#define CB_MPI_INIT(call, Name, ...) MPIX_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, (call)->requests)
#else
#define CB_NO_PERSISTENT_COLLECTIVES
#define CB_MPI_INIT(call, Name, ...) (void)(call)
#endif

/* Defines the blocking, non-blocking and persistent call of MPI_Name, given its arguments in terms of
 * `call`. */
#define CB_DEFINE_FORMS(name, Name, ...)                                                                     \
    static void name##_call(const struct cb_call *call)                                                      \
    {                                                                                                        \
        CB_MPI(call, Name, __VA_ARGS__);                                                                     \
    }                                                                                                        \
    static void name##_nonblocking(const struct cb_call *call)                                               \
    {                                                                                                        \
        CB_MPI(call, I##name, __VA_ARGS__, call->requests);                                                  \
    }                                                                                                        \
    static void name##_persistent(const struct cb_call *call)                                                \
    {                                                                                                        \
        CB_MPI_INIT(call, Name, __VA_ARGS__);                                                                \
    }

/* Those three, as fields of the operation. */
#define CB_FORMS(name)                                                                                       \
    .collective = #name, .call = name##_call, .nonblocking = name##_nonblocking,                             \
    .persistent = name##_persistent

/* CB_PROGRAMS defines cb_NAME, cb_iNAME and cb_NAME_persistent for the operation cb_NAME. Use the _TITLED
 * form where OSU's titles do not follow from the name. */
#define CB_PROGRAMS_TITLED(name, Name, family, title, nonblocking_title)                                     \
    CB_PROGRAM(name, "The time that a rank spends in MPI_" Name ".", title " Latency", &(family),            \
               &cb_##name);                                                                                  \
    CB_PROGRAM(i##name, "How well MPI_I" #name " overlaps with computation.", nonblocking_title " Latency",  \
               &cb_osu_collective, &cb_##name, .form = CB_NONBLOCKING, .overlap = CB_COMPUTE_BEFORE_WAIT);   \
    CB_PROGRAM(name##_persistent,                                                                            \
               "The time that a rank takes to start and finish a persistent MPI_" Name ".",                  \
               title " Persistent Latency", &(family), &cb_##name, .form = CB_PERSISTENT)
#define CB_PROGRAMS(name, Name) CB_PROGRAMS_TITLED(name, Name, cb_osu_collective, Name, "Non-blocking " Name)

/* The array arguments of calls such as MPI_Alltoallv and MPI_Alltoallw, with an item for each block. The
 * numbers are ints, or MPI_Count and MPI_Aint if call->large is set. */
struct cb_blocks {
    void *counts, *displacements, *byte_displacements;
    MPI_Datatype *types;
    MPI_Comm topology; /* of a neighbourhood collective */
};

/* Sets call->state to a struct cb_blocks for `count` adjacent blocks of call->count elements each. */
void cb_blocks_make(struct cb_call *call, int count);
void cb_blocks_set_count(const struct cb_call *call, int block, int64_t count);

/* As attach() and detach(): a block for each rank. */
void cb_blocks_attach(struct cb_call *call);
void cb_blocks_detach(struct cb_call *call);

/* The fields of an operation whose call takes those arrays. `unit` is an enum cb_displacements. */
#define CB_WITH_BLOCKS(unit)                                                                                 \
    .data.displacements = (unit), .attach = cb_blocks_attach, .detach = cb_blocks_detach

static inline const struct cb_blocks *cb_blocks(const struct cb_call *call)
{
    return call->state;
}

/* The three arguments that follow a buffer in a call whose name ends in v, and in one that ends in w. */
#define CB_V_BLOCKS cb_blocks(call)->counts, cb_blocks(call)->displacements, call->type
#define CB_W_BLOCKS cb_blocks(call)->counts, cb_blocks(call)->byte_displacements, cb_blocks(call)->types

/* As origin(): block i is the input of rank i. */
static inline struct cb_origin cb_from_each(const struct cb_call *call, int block)
{
    return cb_from(block, 0, call->count);
}

/* As origin(): the whole buffer is the reduction over all ranks. */
static inline struct cb_origin cb_sum_of_all(const struct cb_call *call, int block)
{
    (void)block;
    return (struct cb_origin){.count = call->count, .last = call->ranks - 1};
}

/* The share of a rank's blocks that belong to other ranks, and so cross a link. */
static inline double cb_remote_share(const struct cb_call *call)
{
    return (call->ranks - 1.0) / call->ranks;
}

/* As bus(), where the size is that of one block and there is a block for each rank. */
static inline struct cb_bus_factors cb_bus_of_blocks(const struct cb_call *call)
{
    return (struct cb_bus_factors){call->ranks, call->ranks * cb_remote_share(call)};
}

/* As shape(): the input and the result are both of the message size. */
static inline struct cb_shape cb_same_size(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->count, .in_place = call->options.in_place};
}

#endif

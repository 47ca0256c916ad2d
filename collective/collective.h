/* What the descriptions of the collectives share. */
#ifndef CB_COLLECTIVE_COLLECTIVE_H
#define CB_COLLECTIVE_COLLECTIVE_H

#include "common/benchmark.h"

extern const struct cb_operation cb_allgather, cb_allgatherv, cb_allreduce, cb_alltoall, cb_alltoallv,
    cb_alltoallw;
extern const struct cb_operation cb_barrier, cb_bcast, cb_exscan, cb_gather, cb_gatherv, cb_reduce,
    cb_reduce_local;
extern const struct cb_operation cb_reduce_scatter, cb_reduce_scatter_block, cb_scan, cb_scatter, cb_scatterv;

/* Persistent collectives came with MPI-4; Open MPI had them before, at first under other names. */
#if MPI_VERSION >= 4 || defined(CB_MPI3_PERSISTENT)
#define CB_BIND(call, Name, ...) CB_MPI(call, Name##_init, __VA_ARGS__, MPI_INFO_NULL, (call)->requests)
#elif defined(CB_MPIX_PERSISTENT)
#include <mpi-ext.h>
#define CB_BIND(call, Name, ...) MPIX_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, (call)->requests)
#else
#define CB_NO_PERSISTENT_COLLECTIVES
#define CB_BIND(call, Name, ...) (void)(call)
#endif

/* Defines the blocking, non-blocking and persistent call of MPI_Name, given its arguments in terms of `call`.
 */
#define CB_DEFINE_FORMS(name, Name, ...)                                                                     \
    static void name##_call(const struct cb_call *call)                                                      \
    {                                                                                                        \
        CB_MPI(call, Name, __VA_ARGS__);                                                                     \
    }                                                                                                        \
    static void name##_begin(const struct cb_call *call)                                                     \
    {                                                                                                        \
        CB_MPI(call, I##name, __VA_ARGS__, call->requests);                                                  \
    }                                                                                                        \
    static void name##_bind(const struct cb_call *call)                                                      \
    {                                                                                                        \
        CB_BIND(call, Name, __VA_ARGS__);                                                                    \
    }

/* Those three, as fields of the operation. */
#define CB_FORMS(name) .collective = #name, .call = name##_call, .begin = name##_begin, .bind = name##_bind

/* Defines cb_NAME, cb_iNAME and cb_NAME_persistent. OSU's titles are not all regular. */
#define CB_PROGRAMS_TITLED(name, Name, family, title, nonblocking_title)                                     \
    CB_PROGRAM(name, "The time that a rank spends in MPI_" Name ".", title " Latency", &(family),            \
               &cb_##name);                                                                                  \
    CB_PROGRAM(i##name, "How well MPI_I" #name " overlaps with computation.", nonblocking_title " Latency",  \
               &cb_osu_collective, &cb_##name, .form = CB_NONBLOCKING, .overlap = CB_COMPUTE_BEFORE_WAIT);   \
    CB_PROGRAM(name##_persistent,                                                                            \
               "The time that a rank takes to start and finish a persistent MPI_" Name ".",                  \
               title " Persistent Latency", &(family), &cb_##name, .form = CB_PERSISTENT)
#define CB_PROGRAMS(name, Name) CB_PROGRAMS_TITLED(name, Name, cb_osu_collective, Name, "Non-blocking " Name)

/* The arrays of the v and w forms: of int, or of MPI_Count and MPI_Aint if the call is large. */
struct cb_blocks {
    void *counts, *displacements, *byte_displacements;
    MPI_Datatype *types;
    MPI_Comm topology; /* of a neighbourhood */
};

/* Makes the call's state `count` blocks, one after another, of the call's size. */
void cb_blocks_make(struct cb_call *call, int count);
void cb_blocks_set_count(const struct cb_call *call, int block, int64_t count);

/* As attach() and detach(): a block for each rank. */
void cb_blocks_attach(struct cb_call *call);
void cb_blocks_detach(struct cb_call *call);

static inline const struct cb_blocks *cb_blocks(const struct cb_call *call)
{
    return call->state;
}

/* The arguments that follow a buffer in a v and in a w form. */
#define CB_V_BLOCKS cb_blocks(call)->counts, cb_blocks(call)->displacements, call->type
#define CB_W_BLOCKS cb_blocks(call)->counts, cb_blocks(call)->byte_displacements, cb_blocks(call)->types

/* Stretch `part` is the input of that rank. */
static inline struct cb_origin cb_from_each(const struct cb_call *call, int part)
{
    return cb_from(part, 0, call->count);
}

/* The whole buffer is the reduction over all ranks. */
static inline struct cb_origin cb_sum_of_all(const struct cb_call *call, int part)
{
    (void)part;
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

/* Input and result are one message each. */
static inline struct cb_shape cb_same_size(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = call->count, .in_place = call->options.in_place};
}

#endif

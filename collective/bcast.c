/* MPI_Bcast, and the example to copy for a new collective.
 *
 * A benchmark only describes its operation. cb supplies the options, the buffers, the synchronised start, the
 * timing, the validation and the output. To add a collective called NAME:
 *
 *   1. Copy this file to collective/NAME.c, and adapt steps 1 to 6 below.
 *   2. In collective/collective.am, add the file to the sources and its programs to `programs`.
 *   3. Run make, and try it: mpirun -np 3 ./cb_NAME -c
 *
 * To offer it in cb_run as well, declare its operation in collective.h and name it in suite/run/catalogue.c.
 *
 * Every function gets a struct cb_call (common/call.h) with the arguments of the MPI call. call->count is the
 * message size of the table's row, in elements. */
#include "collective/collective.h"

/* 1. The buffers: how many elements this rank sends and receives. cb allocates call->send and call->recv. */
static struct cb_shape shape(const struct cb_call *call)
{
    if (call->rank == call->root)
        return (struct cb_shape){.send = call->count};
    return (struct cb_shape){.recv = call->count};
}

/* 2. What -c should find in the receive buffer. cb fills every send buffer with data of its own, and asks
 * where each block of the receive buffer comes from, for part = 0, 1, ... until the blocks cover the buffer.
 * Here there is one block: call->count elements from offset 0 of the root's send buffer. An allgather has a
 * block for each rank (cb_from_each in collective.h), and a reduction combines ranks (cb_sum_of_all). */
static struct cb_origin origin(const struct cb_call *call, int part)
{
    (void)part;
    return cb_from(call->root, 0, call->count);
}

/* 3. The MPI calls. They are the timed region, so they do nothing else. CB_MPI(call, Bcast, ...) is
 * MPI_Bcast(...), or MPI_Bcast_c(...) if the count does not fit an int. Only the blocking call is required.
 * The other collectives write these three functions at once, with CB_DEFINE_FORMS. */
static void *buffer(const struct cb_call *call)
{
    return call->rank == call->root ? call->send : call->recv;
}

static void blocking(const struct cb_call *call)
{
    CB_MPI(call, Bcast, buffer(call), call->count, call->type, call->root, call->comm);
}

/* cb waits for the request. */
static void nonblocking(const struct cb_call *call)
{
    CB_MPI(call, Ibcast, buffer(call), call->count, call->type, call->root, call->comm, call->requests);
}

/* CB_BIND is MPI_Bcast_init(..., MPI_INFO_NULL, call->requests). cb starts the request, waits for it and
 * frees it. */
static void persistent(const struct cb_call *call)
{
    CB_BIND(call, Bcast, buffer(call), call->count, call->type, call->root, call->comm);
}

/* 4. Optional: the factors of the algorithm and bus bandwidth. In a broadcast, the message must cross each
 * rank's link once, so both are simply the size over the time. */
static struct cb_bus_factors bus(const struct cb_call *call)
{
    (void)call;
    return (struct cb_bus_factors){.algorithm = 1, .bus = 1};
}

/* 5. The operation. common/benchmark.h explains every field. The fields also decide which options the
 * programs take: `rooted` gives them -k, `.data.reduces` would give --op, and `.data.allows_in_place` -l. */
const struct cb_operation cb_bcast = {
    .ranks = {.grouping = CB_COLLECTIVE, .rooted = true},
    .shape = shape,
    .origin = origin,
    .call = blocking,
    .collective = "bcast", /* leave this out if the operation is not one of MPI's own collectives */
    .begin = nonblocking,
    .bind = persistent,
    .bus = bus,
};

/* 6. The programs: cb_bcast, cb_ibcast and cb_bcast_persistent. Each has a name, a sentence for --help, and
 * the fields of a struct cb_benchmark. The family gives OSU's default sizes, iterations and table. */
CB_PROGRAM(bcast, "The time that a rank spends in MPI_Bcast.", .title = "Broadcast Latency",
           .family = &cb_osu_collective, .operation = &cb_bcast);
CB_PROGRAM(ibcast, "How well MPI_Ibcast overlaps with computation.",
           .title = "Non-Blocking Broadcast Latency", .family = &cb_osu_collective, .operation = &cb_bcast,
           .form = CB_NONBLOCKING, .overlap = CB_COMPUTE_BEFORE_WAIT);
CB_PROGRAM(bcast_persistent, "The time that a rank takes to start and finish a persistent MPI_Bcast.",
           .title = "Broadcast Persistent Latency", .family = &cb_osu_collective, .operation = &cb_bcast,
           .form = CB_PERSISTENT);

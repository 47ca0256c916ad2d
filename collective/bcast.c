/* MPI_Bcast, and the example to copy for a new collective.
 *
 * A benchmark only describes its operation. cb supplies the options, the buffers, the synchronised start, the
 * timing, the validation and the output. To add a collective called NAME:
 *
 *   - Copy this file to collective/NAME.c, and adapt parts 1 to 6 below.
 *   - In collective/collective.am, add the file to the sources, and add its programs, such as cb_NAME, to
 *     `programs`. A persistent program goes under `if PERSISTENT_COLLECTIVES`, since older MPI libraries
 *     lack those calls.
 *   - Build with `autoreconf -i && ./configure && make`. After the first time, `make` is enough.
 *   - Try it: mpirun -np 3 ./cb_NAME -c
 *
 * To offer it in cb_run as well, declare its operation in collective.h and add it to the list in
 * suite/run/catalogue.c: as a COLLECTIVE if it has a non-blocking form, and otherwise as a ROW.
 *
 * Every function gets a struct cb_call (common/call.h) with the arguments of the MPI call. call->count is the
 * message size of the table's row, in elements. Always pass on call->type and, in a reduction, call->op, and
 * never a constant such as MPI_SUM: the user chooses them, and -c computes what to expect from them. */
#include "collective/collective.h"

/* 1. The buffers: how many elements this rank sends and receives. cb allocates call->send and call->recv. */
static struct cb_shape shape(const struct cb_call *call)
{
    if (call->rank == call->root)
        return (struct cb_shape){.send = call->count};
    return (struct cb_shape){.recv = call->count};
}

/* 2. What -c should find in the receive buffer. cb fills each rank's send buffer with data that is unique to
 * that rank. It then asks for the origin of block 0, 1, ... of the receive buffer, until the blocks cover it.
 * A block's origin says whose data it should hold: the sender, the offset in the sender's buffer, and the
 * number of elements. (It has nothing to do with the "origin" of MPI's one-sided calls.)
 *
 * Here there is one block: call->count elements from offset 0 of the root's send buffer. An allgather has a
 * block for each rank (cb_from_each in collective.h), and a reduction combines ranks (cb_sum_of_all). */
static struct cb_origin origin(const struct cb_call *call, int block)
{
    (void)block;
    return cb_from(call->root, 0, call->count);
}

/* 3. The MPI calls. They are the timed region, so they do nothing else. CB_MPI(call, Bcast, ...) is
 * MPI_Bcast(...), or MPI_Bcast_c(...) if the count does not fit an int. The other collectives write these
 * three functions at once, with CB_DEFINE_FORMS.
 *
 * Only the blocking function is required. It may make several MPI calls, such as a reduce and then a
 * broadcast, which are timed as one. Such an operation has no non-blocking or persistent form, because cb
 * waits for just one request: leave out those two functions, and their programs in part 6. If it needs a
 * scratch buffer, allocate that in the operation's attach(), and keep it in call->state. */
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

/* CB_MPI_INIT is MPI_Bcast_init(..., MPI_INFO_NULL, call->requests). cb starts the request, waits for it and
 * frees it. */
static void persistent(const struct cb_call *call)
{
    CB_MPI_INIT(call, Bcast, buffer(call), call->count, call->type, call->root, call->comm);
}

/* 4. Optional: the factors of the algorithm and bus bandwidth. In a broadcast, the message must cross each
 * rank's link once, so both are simply the size over the time. */
static struct cb_bus_factors bus(const struct cb_call *call)
{
    (void)call;
    return (struct cb_bus_factors){.algorithm = 1, .bus = 1};
}

/* 5. The operation. common/benchmark.h explains every field. The fields also decide which options the
 * programs take: `rooted` gives them -k, and `.data.allows_in_place` would give -l. A reduction must set
 * `.data.reduces`, which gives it call->op, data that can be validated, and --op. */
const struct cb_operation cb_bcast = {
    .ranks = {.grouping = CB_COLLECTIVE, .rooted = true},
    .shape = shape,
    .origin = origin,
    .call = blocking,
    .collective = "bcast", /* leave this out if the operation is not one of MPI's own collectives */
    .nonblocking = nonblocking,
    .persistent = persistent,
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

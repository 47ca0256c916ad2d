/* MPI_Put and MPI_Get between the ranks of a pair. */
#include "pt2pt/one_sided/window.h"

void cb_puts(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++)
        cb_put_to(call, call->sends[i], call->peer, call->recvs[i]);
}

void cb_gets(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++)
        cb_get_from(call, call->recvs[i], call->peer, call->sends[i]);
}

static struct cb_shape from_origin(const struct cb_call *call)
{
    return (struct cb_shape){.send = cb_count_to_send(call), .recv = call->count};
}

/* Defines the operation cb_NAME. An iteration is way(call, access), where `way` is a function such as
 * cb_access_one_way. `arrives` is true on the ranks that receive data. The remaining arguments are fields of
 * the operation. */
#define TRANSFER(name, way, access, arrives, ...)                                                            \
    static void name##_iteration(const struct cb_call *call)                                                 \
    {                                                                                                        \
        way(call, access);                                                                                   \
    }                                                                                                        \
    static struct cb_origin name##_origin(const struct cb_call *call, int block)                             \
    {                                                                                                        \
        return (arrives) ? cb_from_peer(call, block) : cb_unused(call->count);                               \
    }                                                                                                        \
    const struct cb_operation cb_##name = {                                                                  \
        .ranks.grouping = CB_PAIRED, __VA_ARGS__, .origin = name##_origin, .call = name##_iteration}

#define PUTS .data.exposure = CB_EXPOSES_RECV, .shape = from_origin, CB_WIN_HOOKS(cb_win_attach)
#define GETS .data.exposure = CB_EXPOSES_SEND, .shape = cb_both_ways, CB_WIN_HOOKS(cb_win_attach)
#define AT_ONCE .ranks.symmetric = true, .shape = cb_both_ways, CB_WIN_HOOKS(cb_win_attach_both_ways)

TRANSFER(put, cb_access_alternately, cb_puts, !call->leads || cb_is_active(call), PUTS,
         .legs = cb_alternating_legs);
TRANSFER(get, cb_access_alternately, cb_gets, call->leads || cb_is_active(call), GETS,
         .legs = cb_alternating_legs);
TRANSFER(put_stream, cb_access_one_way, cb_puts, !call->leads, .timing.windowed = true, PUTS);
TRANSFER(get_stream, cb_access_one_way, cb_gets, call->leads, .timing.windowed = true, GETS);
TRANSFER(put_streams, cb_access_both_ways, cb_puts, true, .timing.windowed = true,
         .data.exposure = CB_EXPOSES_RECV, AT_ONCE, .messages = cb_one_a_rank);
TRANSFER(put_both_ways, cb_access_both_ways, cb_puts, true, .data.exposure = CB_EXPOSES_RECV, AT_ONCE);
TRANSFER(get_both_ways, cb_access_both_ways, cb_gets, true, .data.exposure = CB_EXPOSES_SEND, AT_ONCE);

/* IMB's Truly_passive_put. The target computes, and calls MPI only in the barrier. If the library needs the
 * target's help to finish a put, the put therefore waits for the computation. */
static void then_meet(const struct cb_call *call, cb_access *access)
{
    cb_access_one_way(call, access);
    if (!call->leads)
        cb_compute(call);
    MPI_Barrier(call->comm);
}

TRANSFER(put_and_meet, then_meet, cb_puts, !call->leads, .ranks.symmetric = true, PUTS);

CB_PROGRAM(put_latency, "The time of an MPI_Put with its synchronisation.", "MPI_Put Latency",
           &cb_osu_latency, &cb_put);
CB_PROGRAM(get_latency, "The time of an MPI_Get with its synchronisation.", "MPI_Get latency",
           &cb_osu_latency, &cb_get);
CB_PROGRAM(put_bw, "Bandwidth of a window of MPI_Put calls.", "MPI_Put Bandwidth", &cb_osu_bandwidth,
           &cb_put_stream);
CB_PROGRAM(get_bw, "Bandwidth of a window of MPI_Get calls.", "MPI_Get Bandwidth", &cb_osu_bandwidth,
           &cb_get_stream);
CB_PROGRAM(put_bibw, "Total bandwidth of two ranks that call MPI_Put at once.",
           "MPI_Put Bi-directional Bandwidth", &cb_osu_bandwidth, &cb_put_streams, .epoch = CB_PSCW);

/* MPI_Put and MPI_Get. */
#include "pt2pt/one_sided/window.h"

static void puts_of_window(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++)
        CB_MPI(call, Put, call->sends[i], call->count, call->type, call->peer,
               cb_remote(call, call->recvs[i]), call->count, call->type, cb_win(call));
}

static void gets_of_window(const struct cb_call *call)
{
    for (int i = 0; i < call->window; i++)
        CB_MPI(call, Get, call->recvs[i], call->count, call->type, call->peer,
               cb_remote(call, call->sends[i]), call->count, call->type, cb_win(call));
}

/* Defines an operation whose round is `way` around `access`; data arrives on the ranks for which `arrives`
 * holds. */
#define TRANSFER(name, way, access, arrives, ...)                                                            \
    static void name##_round(const struct cb_call *call)                                                     \
    {                                                                                                        \
        way(call, access);                                                                                   \
    }                                                                                                        \
    static struct cb_origin name##_origin(const struct cb_call *call, int part)                              \
    {                                                                                                        \
        return (arrives) ? cb_from_peer(call, part) : cb_unused(call->count);                                \
    }                                                                                                        \
    static const struct cb_operation name = {CB_PAIRED | __VA_ARGS__, .shape = cb_both_ways,                 \
                                             .origin = name##_origin, .call = name##_round, CB_WIN_HOOKS}

TRANSFER(put, cb_access_in_turns, puts_of_window, !call->leads || cb_is_active(call), CB_EXPOSES_RECV,
         .legs = cb_turns);
TRANSFER(get, cb_access_in_turns, gets_of_window, call->leads || cb_is_active(call), CB_EXPOSES_SEND,
         .legs = cb_turns);
TRANSFER(put_stream, cb_access_one_way, puts_of_window, !call->leads, CB_EXPOSES_RECV | CB_WINDOWED);
TRANSFER(get_stream, cb_access_one_way, gets_of_window, call->leads, CB_EXPOSES_SEND | CB_WINDOWED);
TRANSFER(put_streams, cb_access_both_ways, puts_of_window, true, CB_EXPOSES_RECV | CB_WINDOWED | CB_SYMMETRIC,
         .messages = cb_one_a_rank);

CB_PROGRAM(put_latency, "The time of an MPI_Put with its synchronisation.", "MPI_Put Latency",
           &cb_osu_latency, &put);
CB_PROGRAM(get_latency, "The time of an MPI_Get with its synchronisation.", "MPI_Get latency",
           &cb_osu_latency, &get);
CB_PROGRAM(put_bw, "Bandwidth of a window of MPI_Put calls.", "MPI_Put Bandwidth", &cb_osu_bandwidth,
           &put_stream);
CB_PROGRAM(get_bw, "Bandwidth of a window of MPI_Get calls.", "MPI_Get Bandwidth", &cb_osu_bandwidth,
           &get_stream);
CB_PROGRAM(put_bibw, "Total bandwidth of two ranks that call MPI_Put at once.",
           "MPI_Put Bi-directional Bandwidth", &cb_osu_bandwidth, &put_streams, .epoch = CB_PSCW);

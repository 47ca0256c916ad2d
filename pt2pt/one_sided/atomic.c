/* The one-sided calls that combine or swap the target's data. Block 0 of the receive buffer is the data that
 * is changed. Block 1, where there is one, receives the value that this rank fetches. */
#include "pt2pt/one_sided/window.h"

static struct cb_shape without_result(const struct cb_call *call)
{
    return (struct cb_shape){.send = cb_count_to_send(call), .recv = call->count};
}

static struct cb_shape with_result(const struct cb_call *call)
{
    return (struct cb_shape){.send = cb_count_to_send(call), .recv = 2 * call->count};
}

/* Block 0 starts as the operator's neutral value, so it ends as the partner's data, and the neutral value is
 * what gets fetched. Under passive synchronisation only the leader makes an access, which leaves the leader's
 * block 0 and the follower's block 1 unused. */
static struct cb_origin origin(const struct cb_call *call, int block)
{
    if (!cb_is_active(call) && call->leads == (block == 0))
        return cb_unused(call->count);
    return block == 0 ? cb_from_peer(call, block) : (struct cb_origin){.count = call->count, .last = -1};
}

static void accumulate(const struct cb_call *call, const void *send, void *recv)
{
    CB_MPI(call, Accumulate, send, call->count, call->type, call->peer, cb_remote(call, recv), call->count,
           call->type, call->op, cb_win(call));
}

static void get_accumulate(const struct cb_call *call, const void *send, void *recv)
{
    CB_MPI(call, Get_accumulate, send, call->count, call->type, cb_nth(call, recv, 1), call->count,
           call->type, call->peer, cb_remote(call, recv), call->count, call->type, call->op, cb_win(call));
}

static void fetch_and_op(const struct cb_call *call, const void *send, void *recv)
{
    MPI_Fetch_and_op(send, cb_nth(call, recv, 1), call->type, call->peer, cb_remote(call, recv), call->op,
                     cb_win(call));
}

static void compare_and_swap(const struct cb_call *call, const void *send, void *recv)
{
    static int64_t zero; /* not const: some libraries' prototypes lack it */
    /* MPI compares only integers, so a real number goes as its bits. */
    MPI_Datatype type = call->type == MPI_FLOAT    ? MPI_INT32_T
                        : call->type == MPI_DOUBLE ? MPI_INT64_T
                                                   : call->type;
    MPI_Compare_and_swap(send, &zero, cb_nth(call, recv, 1), type, call->peer, cb_remote(call, recv),
                         cb_win(call));
}

/* Defines the operation cb_ACCESS around one of the functions above. */
#define ATOMIC(access, ...)                                                                                  \
    static void access##_all(const struct cb_call *call)                                                     \
    {                                                                                                        \
        for (int i = 0; i < call->window; i++)                                                               \
            access(call, call->sends[i], call->recvs[i]);                                                    \
    }                                                                                                        \
    static void access##_iteration(const struct cb_call *call)                                               \
    {                                                                                                        \
        cb_access_alternately(call, access##_all);                                                           \
    }                                                                                                        \
    const struct cb_operation cb_##access = {.ranks.grouping = CB_PAIRED,                                    \
                                             .data.exposure = CB_EXPOSES_RECV,                               \
                                             .data.reduces = true,                                           \
                                             .data.accumulates = true,                                       \
                                             __VA_ARGS__,                                                    \
                                             .origin = origin,                                               \
                                             .call = access##_iteration,                                     \
                                             .legs = cb_alternating_legs,                                    \
                                             CB_WIN_HOOKS(cb_win_attach)}

ATOMIC(accumulate, .shape = without_result);
ATOMIC(get_accumulate, .shape = with_result);
ATOMIC(fetch_and_op, .shape = with_result, .data.sizes = CB_ONE_ELEMENT);
ATOMIC(compare_and_swap, .shape = with_result, .data.sizes = CB_ONE_ELEMENT, .data.swaps = true);

CB_PROGRAM(acc_latency, "The time of an MPI_Accumulate with its synchronisation.", "MPI_Accumulate latency",
           &cb_osu_latency, &cb_accumulate);
CB_PROGRAM(get_acc_latency, "The time of an MPI_Get_accumulate with its synchronisation.",
           "MPI_Get_accumulate latency", &cb_osu_latency, &cb_get_accumulate, .untyped = true,
           .win_kind = CB_WIN_CREATE, .epoch = CB_LOCK);
CB_PROGRAM(fop_latency, "The time of an MPI_Fetch_and_op with its synchronisation.",
           "MPI_Fetch_and_op latency", &cb_osu_latency, &cb_fetch_and_op);
CB_PROGRAM(cas_latency, "The time of an MPI_Compare_and_swap with its synchronisation.",
           "MPI_Compare_and_swap latency", &cb_osu_latency, &cb_compare_and_swap);

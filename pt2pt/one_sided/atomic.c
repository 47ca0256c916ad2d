/* The one-sided calls that change the target's data. The receive buffer holds that data, and then what is
 * fetched. */
#include "pt2pt/one_sided/window.h"

static struct cb_shape with_result(const struct cb_call *call)
{
    return (struct cb_shape){.send = call->count, .recv = 2 * call->count};
}

/* The target starts from the operator's neutral value, so it ends with the origin's data, and that value is
 * what the origin fetches. */
static struct cb_origin origin(const struct cb_call *call, int part)
{
    if (!cb_is_active(call) && call->leads == (part == 0))
        return cb_unused(call->count);
    return part == 0 ? cb_from_peer(call, part) : (struct cb_origin){.count = call->count, .last = -1};
}

static void accumulate(const struct cb_call *call)
{
    CB_MPI(call, Accumulate, call->send, call->count, call->type, call->peer, cb_remote(call, call->recv),
           call->count, call->type, call->op, cb_win(call));
}

static void get_accumulate(const struct cb_call *call)
{
    CB_MPI(call, Get_accumulate, call->send, call->count, call->type, cb_nth(call, call->recv, 1),
           call->count, call->type, call->peer, cb_remote(call, call->recv), call->count, call->type,
           call->op, cb_win(call));
}

static void fetch_and_op(const struct cb_call *call)
{
    MPI_Fetch_and_op(call->send, cb_nth(call, call->recv, 1), call->type, call->peer,
                     cb_remote(call, call->recv), call->op, cb_win(call));
}

static void compare_and_swap(const struct cb_call *call)
{
    static int64_t zero; /* not const: some libraries' prototypes lack it */
    /* MPI compares only integers, so a real number goes as its bits. */
    MPI_Datatype type = call->type == MPI_FLOAT    ? MPI_INT32_T
                        : call->type == MPI_DOUBLE ? MPI_INT64_T
                                                   : call->type;
    MPI_Compare_and_swap(call->send, &zero, cb_nth(call, call->recv, 1), type, call->peer,
                         cb_remote(call, call->recv), cb_win(call));
}

#define ATOMIC(access, layout, traits)                                                                       \
    static void access##_round(const struct cb_call *call)                                                   \
    {                                                                                                        \
        cb_access_in_turns(call, access);                                                                    \
    }                                                                                                        \
    static const struct cb_operation access##_operation = {CB_PAIRED | CB_EXPOSES_RECV | CB_REDUCES |        \
                                                               CB_ACCUMULATES | (traits),                    \
                                                           .shape = (layout),                                \
                                                           .origin = origin,                                 \
                                                           .call = access##_round,                           \
                                                           .legs = cb_turns,                                 \
                                                           CB_WIN_HOOKS}

ATOMIC(accumulate, cb_both_ways, 0);
ATOMIC(get_accumulate, with_result, 0);
ATOMIC(fetch_and_op, with_result, CB_ONE_ELEMENT);
ATOMIC(compare_and_swap, with_result, CB_ONE_ELEMENT | CB_SWAPS);

CB_PROGRAM(acc_latency, "The time of an MPI_Accumulate with its synchronisation.", "MPI_Accumulate latency",
           &cb_osu_latency, &accumulate_operation);
CB_PROGRAM(get_acc_latency, "The time of an MPI_Get_accumulate with its synchronisation.",
           "MPI_Get_accumulate latency", &cb_osu_latency, &get_accumulate_operation, CB_UNTYPED,
           .win_kind = CB_WIN_CREATE, .epoch = CB_LOCK);
CB_PROGRAM(fop_latency, "The time of an MPI_Fetch_and_op with its synchronisation.",
           "MPI_Fetch_and_op latency", &cb_osu_latency, &fetch_and_op_operation);
CB_PROGRAM(cas_latency, "The time of an MPI_Compare_and_swap with its synchronisation.",
           "MPI_Compare_and_swap latency", &cb_osu_latency, &compare_and_swap_operation);

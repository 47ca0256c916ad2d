/* The point-to-point operations that several programs measure. */
#ifndef CB_PT2PT_PT2PT_H
#define CB_PT2PT_PT2PT_H

#include "common/messages.h"

/* pingpong.c */
extern const struct cb_operation cb_ping_pong_any_source, cb_ping_ping, cb_ping_ping_any_source;
extern const struct cb_operation cb_ping_ping_in_one_call, cb_ping_ping_nonblocking, cb_ping_ping_posted;

/* stream.c, ring.c and fan.c */
extern const struct cb_operation cb_acknowledged_streams, cb_sendrecv, cb_exchange, cb_fan_in;

/* touched/: those of IMB-P2P, which also write and read their messages */
extern const struct cb_operation cb_touched_ping_pong, cb_touched_ping_ping, cb_sendrecv_replace;
extern const struct cb_operation cb_random_one_way, cb_random_both_ways, cb_random_at_once;
extern const struct cb_operation cb_stencil_2d, cb_stencil_3d;

/* one_sided/ */
extern const struct cb_operation cb_put, cb_get, cb_put_both_ways, cb_get_both_ways, cb_put_and_meet;
extern const struct cb_operation cb_accumulate, cb_get_accumulate, cb_fetch_and_op, cb_compare_and_swap;
extern const struct cb_operation cb_one_put_all, cb_one_get_all, cb_all_put_all, cb_all_get_all;
extern const struct cb_operation cb_exchange_put, cb_exchange_get;
extern const struct cb_operation cb_fenced_put, cb_fenced_get, cb_fenced_puts, cb_fenced_gets;
extern const struct cb_operation cb_fenced_accumulate, cb_window_life;

/* A rank's neighbours in a ring. */
static inline int cb_left(const struct cb_call *call)
{
    return (call->rank + call->ranks - 1) % call->ranks;
}

static inline int cb_right(const struct cb_call *call)
{
    return (call->rank + 1) % call->ranks;
}

/* As shape(): each rank sends two messages and receives two. */
static inline struct cb_shape cb_two_each_way(const struct cb_call *call)
{
    return (struct cb_shape){.send = 2 * call->count, .recv = 2 * call->count};
}

/* Constant counts, as messages() or legs(). */
static inline int cb_one(const struct cb_call *call)
{
    (void)call;
    return 1;
}

static inline int cb_two(const struct cb_call *call)
{
    (void)call;
    return 2;
}

#endif

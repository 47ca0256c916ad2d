/* The point-to-point operations that several programs measure. */
#ifndef CB_PT2PT_PT2PT_H
#define CB_PT2PT_PT2PT_H

#include "common/messages.h"

extern const struct cb_operation cb_ping_pong_any_source, cb_ping_ping, cb_ping_ping_any_source;
extern const struct cb_operation cb_ping_ping_in_one_call, cb_ping_ping_nonblocking, cb_ping_ping_posted;
extern const struct cb_operation cb_acknowledged_streams, cb_sendrecv, cb_exchange;

#endif

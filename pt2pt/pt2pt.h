/* What the two-sided operations share. */
#ifndef CB_PT2PT_H
#define CB_PT2PT_H

#include "common/benchmark.h"

enum { CB_DATA_TAG = 1, CB_REPLY_TAG = 2 };

/* The whole buffer is the partner's message. */
static inline struct cb_origin cb_from_peer(const struct cb_call *call, int part)
{
    (void)part;
    return (struct cb_origin){.count = call->count, .first = call->peer, .last = call->peer};
}

#endif

/* A window of messages in flight, one way or both. */
#include "pt2pt/pt2pt.h"

/* As in OSU: the leader waits for its sends first, the follower for its receives. */
static void both_ways(const struct cb_call *call)
{
    MPI_Request *receives = call->requests, *sends = call->requests + call->window;
    cb_post_receives(call, receives);
    cb_post_sends(call, sends);
    cb_wait_for(call->window, call->leads ? sends : receives);
    cb_wait_for(call->window, call->leads ? receives : sends);
}

/* As in IMB. */
static void both_ways_acknowledged(const struct cb_call *call)
{
    cb_post_receives(call, call->requests);
    cb_post_sends(call, call->requests + call->window);
    cb_wait_for(2 * call->window, call->requests);
    cb_acknowledge(call);
}

#define BOTH_WAYS                                                                                            \
    CB_PAIRED | CB_WINDOWED | CB_SYMMETRIC, .shape = cb_both_ways, .origin = cb_from_peer,                   \
                                            .messages = cb_one_a_rank

static const struct cb_operation streams = {BOTH_WAYS, .call = both_ways};
const struct cb_operation cb_acknowledged_streams = {BOTH_WAYS, .call = both_ways_acknowledged};

CB_PROGRAM(bw, "Bandwidth from one rank to another, with a window of messages in flight.", "Bandwidth",
           &cb_osu_bandwidth, &cb_stream);
CB_PROGRAM(bibw, "Total bandwidth of two ranks that send to each other at once.", "Bi-Directional Bandwidth",
           &cb_osu_bandwidth, &streams);
CB_PROGRAM(mbw_mr, "Total bandwidth and message rate from the first half of the ranks to the second.",
           "Multiple Bandwidth / Message Rate", &cb_osu_message_rate, &cb_stream);
CB_PROGRAM(uniband,
           "Total bandwidth and message rate from half of the ranks to the others, for 2, 4, 8, ... ranks.",
           "Uniband", &cb_imb_message_rate, &cb_stream);

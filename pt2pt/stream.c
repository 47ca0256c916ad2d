/* The bandwidth tests, with a window of messages in flight in one direction or both. Their basic operations
 * are in common/messages.c. */
#include "pt2pt/pt2pt.h"

/* IMB's Biband ends with an acknowledgement, which osu_bibw does not. */
static void both_ways_acknowledged(const struct cb_call *call)
{
    cb_post_receives(call, call->requests);
    cb_post_sends(call, call->requests + call->window);
    cb_wait_for(2 * call->window, call->requests);
    cb_acknowledge(call);
}

const struct cb_operation cb_acknowledged_streams = {CB_BOTH_WAYS_AT_ONCE, .call = both_ways_acknowledged};

CB_PROGRAM(bw, "Bandwidth from one rank to another, with a window of messages in flight.", "Bandwidth",
           &cb_osu_bandwidth, &cb_stream);
CB_PROGRAM(bibw, "Total bandwidth of two ranks that send to each other at once.", "Bi-Directional Bandwidth",
           &cb_osu_bandwidth, &cb_streams);
CB_PROGRAM(mbw_mr, "Total bandwidth and message rate from the first half of the ranks to the second.",
           "Multiple Bandwidth / Message Rate", &cb_osu_message_rate, &cb_stream);
CB_PROGRAM(uniband,
           "Total bandwidth and message rate from half of the ranks to the others, for 2, 4, 8, ... ranks.",
           "Uniband", &cb_imb_message_rate, &cb_stream);

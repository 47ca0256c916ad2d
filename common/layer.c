#include "common/layer.h"

/* A poll of shared memory takes about 20 ns, so a quick answer comes before a wait has done anything but
 * poll. Over TCP a poll is a system call, beside which the rest costs little. */
enum { POLLS_BETWEEN_CHECKS = 64 };

static void poll_once(struct cb_layer *layer, int64_t polls)
{
    layer->functions->progress(layer);
    if (polls % POLLS_BETWEEN_CHECKS == 0)
        layer->still_waiting(layer, polls == POLLS_BETWEEN_CHECKS);
}

void cb_layer_send(struct cb_layer *layer, const void *buffer, size_t bytes, int tag)
{
    for (int64_t polls = 1; cb_layer_works(layer) && !layer->functions->send(layer, buffer, bytes, tag);
         polls++)
        poll_once(layer, polls);
}

void cb_layer_receive(struct cb_layer *layer, void *buffer, size_t bytes, int tag)
{
    for (int64_t polls = 1; cb_layer_works(layer) && !layer->functions->receive(layer, buffer, bytes, tag);
         polls++)
        poll_once(layer, polls);
}

void cb_layer_wait(struct cb_layer *layer)
{
    for (int64_t polls = 1; layer->pending > 0 && cb_layer_works(layer); polls++)
        poll_once(layer, polls);
}

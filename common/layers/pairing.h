/* Pairs two ranks on a raw layer, for the iterations of one message size.
 *
 * Neither libfabric nor UCX moves data unless it is called, and a message that a rank has only queued may be
 * what its partner waits for. So while two ranks are paired, their waits for cb's own messages keep the layer
 * going too.
 *
 * If the layer fails on one rank, its partner would wait for ever. So each rank sends the other one notice
 * over MPI: as soon as it has failed, or else at the end. A long wait looks for that notice. */
#ifndef CB_LAYERS_PAIRING_H
#define CB_LAYERS_PAIRING_H

#include "common/layer.h"
#include "common/ranks/channel.h"

struct cb_pairing_rules {
    double first_patience_s; /* a first message that takes longer than this fails the layer */
    double patience_s;       /* and any other wait; 0 leaves that to the watchdog */
    bool yields;             /* a long wait gives the CPU up, since the partner may need it */
};

/* `world` is a channel of all ranks. These send nothing. */
void cb_pairing_init(struct cb_layer *layer, const struct cb_channel *world, struct cb_pairing_rules rules);
void cb_pairing_set_patience(struct cb_layer *layer, double seconds);
void cb_pairing_free(struct cb_layer *layer);

/* Both ranks call these. Up to `window` messages each way may be under way at once, in the memory of `spans`.
 * The first pairing of two ranks connects them, and proves that a message gets through. After
 * cb_pairing_end(), the layer works on both ranks or on neither. */
void cb_pairing_begin(struct cb_layer *layer, int peer, const struct cb_span spans[2], int window);
void cb_pairing_end(struct cb_layer *layer);

/* Closes this rank's connections. Its partners must keep the layer going until that is done. */
void cb_pairing_disconnect_all(struct cb_layer *layer);

/* From now on, waits on any channel keep this layer going. NULL ends that. */
void cb_pairing_keep_going(struct cb_layer *layer);

#endif

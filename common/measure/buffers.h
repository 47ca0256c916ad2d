/* A rank's message buffers: where each iteration's messages lie, and what is in them.
 *
 * A buffer that never changes can be served from the receiver's cache, which no application enjoys. --touch
 * chooses the remedy:
 *
 *   write   every cache line that is sent is written before each iteration, outside the timed region
 *   cold    each iteration uses the next part of a pool that is twice as large as the cache
 *   none    the same unchanged buffer is sent each time, as in OSU and IMB */
#ifndef CB_MEASURE_BUFFERS_H
#define CB_MEASURE_BUFFERS_H

#include "common/measure/pattern.h"
#include "common/measure/roots.h"
#include "common/memory/memory.h"

/* Validation copies messages to and from the host in chunks of at most this size. A message of the largest
 * default size is then one copy, and larger messages need no more host memory. */
enum { CB_STAGE_BYTES = 4 << 20 };

/* The memory for a rank's sends, or for its receives. It is divided into slots, one for each message. */
struct cb_region {
    char *base;
    int64_t capacity; /* bytes allocated */
    int64_t stride;   /* bytes from one slot to the next */
    int64_t slots;
    int64_t next_slot;
    bool borrowed; /* the memory belongs to MPI_Win_allocate */
};

struct cb_buffers {
    const struct cb_table *table;
    const struct cb_memory *memory;
    int position;          /* of this rank in its group */
    struct cb_roots roots; /* a root may need larger buffers than the other ranks */
    int64_t cache_bytes;   /* with CB_TOUCH_COLD */
    bool validated;        /* each message needs a slot of its own; set this before cb_buffers_open() */
    bool were_validated;   /* at the previous point, so they still hold its data */
    struct cb_region send, recv;
    struct cb_shape shape; /* of the present iteration */
    struct cb_pattern pattern;
    unsigned char *stage; /* host memory for validation: two halves of stage_bytes each */
    int64_t stage_bytes;
};

/* For the rank at `position` of the membership. Allocates nothing yet. */
void cb_buffers_init(struct cb_buffers *buffers, const struct cb_table *table,
                     const struct cb_membership *membership, int position, const int *node_of);

/* Takes over the memory of earlier buffers, which must not be freed afterwards. */
void cb_buffers_inherit(struct cb_buffers *buffers, const struct cb_buffers *earlier);

/* The bytes that this rank will allocate for the table's largest point. */
int64_t cb_buffers_need(const struct cb_buffers *buffers);

/* Lays the buffers out for a point, and allocates the call's arrays. New memory is first written here, so
 * that its pages are placed near this rank's core. Call cb_buffers_close() even if this fails. */
bool cb_buffers_open(struct cb_buffers *buffers, struct cb_point point, struct cb_call *call,
                     struct cb_error *error);

/* Once cb_buffers_open() has succeeded on all ranks: these call the operation's attach() and detach(), and
 * give a one-sided operation the memory for its MPI window. */
void cb_buffers_attach(struct cb_buffers *buffers, struct cb_call *call);
void cb_buffers_detach(struct cb_buffers *buffers, struct cb_call *call);

/* Frees the call's arrays. The buffers keep their memory for the next point. */
void cb_buffers_close(struct cb_call *call);
void cb_buffers_free(struct cb_buffers *buffers);

/* Points the call at the next iteration's slots. The call must have its root. */
void cb_buffers_advance(struct cb_buffers *buffers, struct cb_call *call);

/* With CB_TOUCH_WRITE, writes to the data that the next iteration sends. */
void cb_buffers_touch(const struct cb_buffers *buffers, const struct cb_call *call);

/* Where this rank's input for one message of the window lies. In place, that is in the receive buffer. */
char *cb_buffers_input(const struct cb_buffers *buffers, const struct cb_call *call, int message);

#endif

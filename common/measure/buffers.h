/* A rank's message buffers: where each iteration's messages lie, and what is in them. */
#ifndef CB_MEASURE_BUFFERS_H
#define CB_MEASURE_BUFFERS_H

#include "common/measure/pattern.h"
#include "common/measure/roots.h"
#include "common/memory/memory.h"

/* Validation copies a message to or from the host whole, up to this size. */
enum { CB_STAGE_BYTES = 4 << 20 };

/* Room for one message or several, `stride` bytes apart. */
struct cb_region {
    char *base;
    int64_t capacity, stride, slots, next_slot;
    bool borrowed; /* from MPI_Win_allocate */
};

struct cb_buffers {
    const struct cb_table *table;
    const struct cb_memory *memory;
    int position; /* of this rank in its group */
    struct cb_roots roots;
    int64_t cache_bytes;
    bool checked; /* set before cb_buffers_open: each message needs a place of its own, to be validated */
    bool hold_pattern; /* they were last used for validation */
    struct cb_region send, recv;
    struct cb_shape shape;
    struct cb_pattern pattern;
    unsigned char *stage; /* host memory for validation: two halves of stage_bytes */
    int64_t stage_bytes;
};

/* For the rank at `position` of the table's membership. Allocates nothing yet. */
void cb_buffers_init(struct cb_buffers *buffers, const struct cb_table *table,
                     const struct cb_membership *membership, int position, const int *node_of);

/* Takes over the memory of earlier buffers, which must not be freed then. */
void cb_buffers_inherit(struct cb_buffers *buffers, const struct cb_buffers *earlier);

/* The most that the table will need on this rank. */
int64_t cb_buffers_need(const struct cb_buffers *buffers);

/* Lays the buffers out for a point, and gives the call its arrays. New memory is touched here, by its owner.
 */
bool cb_buffers_open(struct cb_buffers *buffers, struct cb_point point, struct cb_call *call,
                     struct cb_error *error);

/* Once that has succeeded on all ranks: the operation's attach() and detach(), with the memory of a window.
 */
void cb_buffers_attach(struct cb_buffers *buffers, struct cb_call *call);
void cb_buffers_detach(struct cb_buffers *buffers, struct cb_call *call);

void cb_buffers_close(struct cb_call *call);
void cb_buffers_free(struct cb_buffers *buffers);

/* Points the call at the next iteration's buffers, for its present root. */
void cb_buffers_step(struct cb_buffers *buffers, struct cb_call *call);

/* Applies the touching policy. */
void cb_buffers_touch(const struct cb_buffers *buffers, const struct cb_call *call);

/* Where this rank's input for one message of the window lies. */
char *cb_buffers_input(const struct cb_buffers *buffers, const struct cb_call *call, int message);

#endif

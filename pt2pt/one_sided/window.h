/* What the one-sided operations share: the MPI window, and the epochs around an access.
 *
 * In MPI's words, the origin is the rank that makes an access, and the target is the rank whose memory is
 * accessed. The target takes part in active synchronisation (pscw and fence), but not in passive
 * synchronisation (the locks and flushes). call->window has nothing to do with the MPI window: it is the
 * number of accesses in an iteration. */
#ifndef CB_PT2PT_ONE_SIDED_WINDOW_H
#define CB_PT2PT_ONE_SIDED_WINDOW_H

#include "pt2pt/pt2pt.h"

/* The call's state. */
struct cb_win_state {
    MPI_Win win;
    MPI_Group peer;      /* the partner alone, for pscw */
    MPI_Aint peers_base; /* of a dynamic MPI window: the partner's address, which displacements start from */
    int held[2], held_count; /* the targets that stay locked until detach() */
};

/* For use in an attach(). Makes the MPI window and the call's state, or sets call->error. */
bool cb_win_make(struct cb_call *call);

/* For use in an attach(). Locks one target, or all, until detach(). */
enum { CB_ALL_TARGETS = -1 };
void cb_win_hold(const struct cb_call *call, int target);

/* As attach(), for a pair in which the leader is the origin, and for one in which both ranks are. */
void cb_win_attach(struct cb_call *call);
void cb_win_attach_both_ways(struct cb_call *call);

/* As attach(), for a group in which every rank may access every other. */
void cb_win_attach_to_all(struct cb_call *call);

/* As detach(), complete() and sync(). CB_WIN_HOOKS names all three. */
void cb_win_detach(struct cb_call *call);
void cb_win_complete(const struct cb_call *call);
void cb_win_sync(const struct cb_call *call);

static inline MPI_Win cb_win(const struct cb_call *call)
{
    return ((const struct cb_win_state *)call->state)->win;
}

/* The target displacement that corresponds to `own`, an address in this rank's MPI window. All ranks lay out
 * their MPI windows alike. */
static inline MPI_Aint cb_remote(const struct cb_call *call, const void *own)
{
    return ((const struct cb_win_state *)call->state)->peers_base + ((const char *)own - call->exposed.base);
}

/* One access. The last argument is the address on this rank that corresponds to the place at the target. */
static inline void cb_put_to(const struct cb_call *call, const void *send, int target, const void *recv)
{
    CB_MPI(call, Put, send, call->count, call->type, target, cb_remote(call, recv), call->count, call->type,
           cb_win(call));
}

static inline void cb_get_from(const struct cb_call *call, void *recv, int target, const void *send)
{
    CB_MPI(call, Get, recv, call->count, call->type, target, cb_remote(call, send), call->count, call->type,
           cb_win(call));
}

/* Whether the target takes part in synchronising. */
static inline bool cb_is_active(const struct cb_call *call)
{
    return call->options.epoch == CB_PSCW || call->options.epoch == CB_FENCE;
}

/* The elements that this rank puts or accumulates. The follower does so only under active synchronisation. */
static inline int64_t cb_count_to_send(const struct cb_call *call)
{
    return call->leads || cb_is_active(call) ? call->count : 0;
}

typedef void cb_access(const struct cb_call *call);

/* Each makes call->window accesses to the partner. */
cb_access cb_puts, cb_gets;

/* An iteration in which the leader makes its accesses in one epoch. */
void cb_access_one_way(const struct cb_call *call, cb_access *access);

/* An iteration in which both ranks do so at once. */
void cb_access_both_ways(const struct cb_call *call, cb_access *access);

/* An iteration of OSU's latency tests. The leader makes its accesses, and under active synchronisation the
 * follower then makes its own. The second function is the legs() that goes with it. */
void cb_access_alternately(const struct cb_call *call, cb_access *access);
int cb_alternating_legs(const struct cb_call *call);

#define CB_WIN_HOOKS(attach_hook)                                                                            \
    .attach = (attach_hook), .detach = cb_win_detach, .complete = cb_win_complete, .sync = cb_win_sync

#endif

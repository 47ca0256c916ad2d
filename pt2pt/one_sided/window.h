/* What the one-sided operations share: the window, and the epochs around an access. */
#ifndef CB_PT2PT_ONE_SIDED_WINDOW_H
#define CB_PT2PT_ONE_SIDED_WINDOW_H

#include "pt2pt/pt2pt.h"

struct cb_win_state {
    MPI_Win win;
    MPI_Group peer;
    MPI_Aint peers_base; /* a dynamic window is addressed absolutely */
    int held[2], held_count;
};

/* For an attach(): makes the window the call's state, and then holds locks on targets until the end. */
enum { CB_ALL_TARGETS = -1 };
bool cb_win_make(struct cb_call *call);
void cb_win_hold(const struct cb_call *call, int target);

/* For a pair in which the leader is the origin, or both are. */
void cb_win_attach(struct cb_call *call);
void cb_win_attach_both_ways(struct cb_call *call);

void cb_win_detach(struct cb_call *call);
void cb_win_complete(const struct cb_call *call);
void cb_win_sync(const struct cb_call *call);

static inline MPI_Win cb_win(const struct cb_call *call)
{
    return ((const struct cb_win_state *)call->state)->win;
}

/* All ranks lay their windows out alike, so a peer's counterpart of `own` lies as far into its window. */
static inline MPI_Aint cb_remote(const struct cb_call *call, const void *own)
{
    return ((const struct cb_win_state *)call->state)->peers_base + ((const char *)own - call->exposed.base);
}

/* One message. The last argument is this rank's counterpart of the place at the target. */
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

/* What a rank that puts or accumulates sends. */
static inline int64_t cb_origin_count(const struct cb_call *call)
{
    return call->leads || cb_is_active(call) ? call->count : 0;
}

typedef void cb_access(const struct cb_call *call);

/* Each is a window of accesses to the peer. */
cb_access cb_puts, cb_gets;

/* Iterations: the leader makes its accesses in one epoch; or both do at once; or, under active
 * synchronisation, they take turns, which makes two legs. */
void cb_access_one_way(const struct cb_call *call, cb_access *access);
void cb_access_both_ways(const struct cb_call *call, cb_access *access);
void cb_access_in_turns(const struct cb_call *call, cb_access *access);
int cb_turns(const struct cb_call *call);

#define CB_WIN_HOOKS(attach_hook)                                                                            \
    .attach = (attach_hook), .detach = cb_win_detach, .complete = cb_win_complete, .sync = cb_win_sync

#endif

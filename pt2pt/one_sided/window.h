/* What the one-sided operations share: the window, and the epochs around an access. */
#ifndef CB_PT2PT_ONE_SIDED_WINDOW_H
#define CB_PT2PT_ONE_SIDED_WINDOW_H

#include "pt2pt/pt2pt.h"

struct cb_win_state {
    MPI_Win win;
    MPI_Group peer;
    MPI_Aint peers_base; /* a dynamic window is addressed absolutely */
};

void cb_win_attach(struct cb_call *call);
void cb_win_detach(struct cb_call *call);
void cb_win_complete(const struct cb_call *call);
void cb_win_sync(const struct cb_call *call);

static inline MPI_Win cb_win(const struct cb_call *call)
{
    return ((const struct cb_win_state *)call->state)->win;
}

/* Both ranks lay their buffers out alike, so the peer's counterpart of `own` lies as far into its window. */
static inline MPI_Aint cb_remote(const struct cb_call *call, const void *own)
{
    return ((const struct cb_win_state *)call->state)->peers_base + ((const char *)own - call->exposed);
}

/* Whether the target takes part in synchronising. */
static inline bool cb_is_active(const struct cb_call *call)
{
    return call->epoch == CB_PSCW || call->epoch == CB_FENCE;
}

typedef void cb_access(const struct cb_call *call);

/* Rounds: the leader makes its accesses in one epoch; or both do at once; or, under active synchronisation,
 * they take turns, which makes two legs. */
void cb_access_one_way(const struct cb_call *call, cb_access *access);
void cb_access_both_ways(const struct cb_call *call, cb_access *access);
void cb_access_in_turns(const struct cb_call *call, cb_access *access);
int cb_turns(const struct cb_call *call);

#define CB_WIN_HOOKS                                                                                         \
    .attach = cb_win_attach, .detach = cb_win_detach, .complete = cb_win_complete, .sync = cb_win_sync

#endif

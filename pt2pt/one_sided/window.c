#include "pt2pt/one_sided/window.h"

#include "common/base/alloc.h"
#include "common/base/error.h"

static int make_window(struct cb_call *call, MPI_Win *win)
{
    if (call->options.win_kind == CB_WIN_ALLOCATE)
        return MPI_Win_allocate(call->exposed.bytes, 1, MPI_INFO_NULL, call->comm, &call->exposed.base, win);
    if (call->options.win_kind == CB_WIN_CREATE)
        return MPI_Win_create(call->exposed.base, call->exposed.bytes, 1, MPI_INFO_NULL, call->comm, win);
    return MPI_Win_create_dynamic(MPI_INFO_NULL, call->comm, win);
}

bool cb_win_make(struct cb_call *call)
{
    MPI_Win win;
    /* Some libraries cannot make an MPI window over some transports. The user then needs advice, not an
     * abort. */
    MPI_Comm_set_errhandler(call->comm, MPI_ERRORS_RETURN);
    int status = make_window(call, &win), length;
    MPI_Comm_set_errhandler(call->comm, MPI_ERRORS_ARE_FATAL);
    if (status != MPI_SUCCESS) {
        char reason[MPI_MAX_ERROR_STRING + 1] = "";
        MPI_Error_string(status, reason, &length);
        return cb_fail(
            call->error,
            "the MPI window could not be made (%.200s). Open MPI needs an osc component that suits the path: "
            "over TCP set OMPI_MCA_osc=pt2pt (Open MPI 4) or ucx, and see that openmpi-mca-params.conf does "
            "not exclude it",
            reason);
    }
    struct cb_win_state *state = cb_alloc(1, sizeof *state);
    *state = (struct cb_win_state){.win = win, .peer = MPI_GROUP_NULL};
    call->state = state;
    return true;
}

void cb_win_hold(const struct cb_call *call, int target)
{
    struct cb_win_state *state = call->state;
    /* In a ring of two ranks, both neighbours are the same target. */
    if (state->held_count > 0 && state->held[0] == target)
        return;
    state->held[state->held_count++] = target;
    if (target == CB_ALL_TARGETS)
        MPI_Win_lock_all(0, state->win);
    else
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, state->win);
}

static void attach_pair(struct cb_call *call, bool origin)
{
    if (!cb_win_make(call))
        return;
    struct cb_win_state *state = call->state;
    if (call->options.win_kind == CB_WIN_DYNAMIC) {
        MPI_Aint own, both[2];
        MPI_Win_attach(state->win, call->exposed.base, call->exposed.bytes);
        MPI_Get_address(call->exposed.base, &own);
        MPI_Allgather(&own, 1, MPI_AINT, both, 1, MPI_AINT, call->comm);
        state->peers_base = both[call->peer];
    }

    MPI_Group group;
    MPI_Comm_group(call->comm, &group);
    MPI_Group_incl(group, 1, &call->peer, &state->peer);
    MPI_Group_free(&group);
    if (origin && (call->options.epoch == CB_FLUSH || call->options.epoch == CB_FLUSH_LOCAL))
        cb_win_hold(call, call->peer);
}

void cb_win_attach(struct cb_call *call)
{
    attach_pair(call, call->leads);
}

void cb_win_attach_both_ways(struct cb_call *call)
{
    attach_pair(call, true);
}

void cb_win_attach_to_all(struct cb_call *call)
{
    if (cb_win_make(call))
        cb_win_hold(call, CB_ALL_TARGETS);
}

void cb_win_detach(struct cb_call *call)
{
    struct cb_win_state *state = call->state;
    for (int i = 0; i < state->held_count; i++) {
        if (state->held[i] == CB_ALL_TARGETS)
            MPI_Win_unlock_all(state->win);
        else
            MPI_Win_unlock(state->held[i], state->win);
    }
    if (state->peer != MPI_GROUP_NULL)
        MPI_Group_free(&state->peer);
    /* Freeing detaches the memory too, and only once the peer has finished with it. */
    MPI_Win_free(&state->win);
    free(state);
}

/* MPI_Win_flush_local does not wait for the data to arrive. Every other synchronisation does. */
void cb_win_complete(const struct cb_call *call)
{
    const struct cb_win_state *state = call->state;
    if (call->options.epoch != CB_FLUSH_LOCAL || state->held_count == 0)
        return;
    if (state->held[0] == CB_ALL_TARGETS)
        MPI_Win_flush_all(state->win);
    else
        MPI_Win_flush(state->held[0], state->win);
}

/* MPI_Win_sync needs a lock on the rank's own MPI window. Active synchronisation has the same effect by
 * itself. */
void cb_win_sync(const struct cb_call *call)
{
    const struct cb_win_state *state = call->state;
    if (cb_is_active(call))
        return;
    bool held = state->held_count > 0 && state->held[0] == CB_ALL_TARGETS;
    if (!held)
        MPI_Win_lock(MPI_LOCK_SHARED, call->rank, 0, state->win);
    MPI_Win_sync(state->win);
    if (!held)
        MPI_Win_unlock(call->rank, state->win);
}

static void passive_epoch(const struct cb_call *call, cb_access *access)
{
    MPI_Win win = cb_win(call);
    if (call->options.epoch == CB_LOCK)
        MPI_Win_lock(MPI_LOCK_SHARED, call->peer, 0, win);
    else if (call->options.epoch == CB_LOCK_ALL)
        MPI_Win_lock_all(0, win);
    access(call);
    if (call->options.epoch == CB_FLUSH)
        MPI_Win_flush(call->peer, win);
    else if (call->options.epoch == CB_FLUSH_LOCAL)
        MPI_Win_flush_local(call->peer, win);
    else if (call->options.epoch == CB_LOCK)
        MPI_Win_unlock(call->peer, win);
    else
        MPI_Win_unlock_all(win);
}

/* `origin` and `target` are the roles of this rank. With fences, an earlier fence must have opened the
 * epoch. */
static void active_epoch(const struct cb_call *call, cb_access *access, bool origin, bool target)
{
    const struct cb_win_state *state = call->state;
    bool pscw = call->options.epoch == CB_PSCW;
    if (pscw && target)
        MPI_Win_post(state->peer, 0, state->win);
    if (pscw && origin)
        MPI_Win_start(state->peer, 0, state->win);
    if (origin)
        access(call);
    if (pscw && origin)
        MPI_Win_complete(state->win);
    if (pscw && target)
        MPI_Win_wait(state->win);
    if (!pscw)
        MPI_Win_fence(0, state->win);
}

static void open_fence(const struct cb_call *call)
{
    if (call->options.epoch == CB_FENCE)
        MPI_Win_fence(0, cb_win(call));
}

void cb_access_one_way(const struct cb_call *call, cb_access *access)
{
    open_fence(call);
    if (cb_is_active(call))
        active_epoch(call, access, call->leads, !call->leads);
    else if (call->leads)
        passive_epoch(call, access);
}

void cb_access_both_ways(const struct cb_call *call, cb_access *access)
{
    open_fence(call);
    if (cb_is_active(call))
        active_epoch(call, access, true, true);
    else
        passive_epoch(call, access);
}

void cb_access_alternately(const struct cb_call *call, cb_access *access)
{
    cb_access_one_way(call, access);
    if (cb_is_active(call))
        active_epoch(call, access, !call->leads, call->leads);
}

int cb_alternating_legs(const struct cb_call *call)
{
    return cb_is_active(call) ? 2 : 1;
}

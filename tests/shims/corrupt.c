/* Flips one bit of a received message, in byte SHIM_CORRUPT_OFFSET or else the last. For a non-blocking or
 * one-sided call, choose the call that completes it too. A one-sided call that fetches nothing, or any with
 * SHIM_CORRUPT_SENT=1, has the bit flipped in what it sends, until it completes. Of several receives that
 * complete together, the victim is number SHIM_CORRUPT_MESSAGE or else the last. */
#include "shim.h"

#include <stddef.h>

const char shim_name[] = "CORRUPT";

static _Thread_local struct {
    unsigned char *byte;
    MPI_Request request;
    bool one_sided, due;
} victim;

/* A derived type may end in a gap. */
static int64_t last_byte(const struct shim_call *call)
{
    MPI_Aint lower, extent, true_lower, true_extent;
    PMPI_Type_get_extent(call->type, &lower, &extent);
    PMPI_Type_get_true_extent(call->type, &true_lower, &true_extent);
    return (call->count - 1) * extent + true_lower + true_extent - 1;
}

static bool completes_victim(const struct shim_call *call)
{
    if (victim.one_sided)
        return call->one_sided;
    for (int i = 0; i < call->request_count; i++)
        if (call->requests[i] == victim.request)
            return true;
    return false;
}

void shim_before(const struct shim_call *call)
{
    if (call->completes) {
        victim.due = victim.byte && completes_victim(call);
        return;
    }
    if (call->prepares || shim_bytes(call) == 0 || (victim.byte && victim.one_sided))
        return;
    bool in_flight = call->one_sided && call->send && (!call->recv || shim_number("SENT", 0));
    unsigned char *data = in_flight ? (unsigned char *)call->send : call->recv;
    int64_t last = last_byte(call), offset = shim_number("OFFSET", last);
    if (!data || offset < 0 || offset > last)
        return;
    static _Thread_local int64_t receives;
    if (shim_text("MESSAGE", NULL) && receives++ != shim_number("MESSAGE", 0))
        return;
    victim.byte = data + offset;
    victim.request = MPI_REQUEST_NULL;
    victim.one_sided = call->one_sided;
    victim.due = !call->begins;
    if (in_flight)
        *victim.byte ^= 1;
}

void shim_after(const struct shim_call *call)
{
    if (!victim.byte)
        return;
    if (call->begins && call->recv && call->requests && victim.request == MPI_REQUEST_NULL)
        victim.request = *call->requests;
    if (victim.due && (!call->flag || *call->flag)) {
        *victim.byte ^= 1;
        victim.byte = NULL;
    }
    victim.due = false;
}

/* Flips one bit of a received message, in byte SHIM_CORRUPT_OFFSET or else the last. For a non-blocking
 * receive, choose the call that completes it too. */
#include "shim.h"

#include <stddef.h>

const char shim_name[] = "CORRUPT";

static unsigned char *victim;

void shim_before(const struct shim_call *call)
{
    int64_t bytes = shim_bytes(call), offset = shim_number("OFFSET", bytes - 1);
    if (call->recv && offset >= 0 && offset < bytes)
        victim = (unsigned char *)call->recv + offset;
}

void shim_after(const struct shim_call *call)
{
    if (!victim || call->begins || (call->flag && !*call->flag))
        return;
    *victim ^= 1;
    victim = NULL;
}

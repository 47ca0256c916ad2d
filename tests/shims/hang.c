/* Never returns from a call, as over a blocked fabric. */
#include "shim.h"

#include <unistd.h>

const char shim_name[] = "HANG";

void shim_before(const struct shim_call *call)
{
    (void)call;
    for (;;)
        pause();
}

void shim_after(const struct shim_call *call)
{
    (void)call;
}

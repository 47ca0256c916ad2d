/* Never returns from a call, as over a blocked fabric. With SHIM_HANG_SIGNAL, first sends itself that signal.
 */
#include "shim.h"

#include <signal.h>
#include <unistd.h>

const char shim_name[] = "HANG";

void shim_before(const struct shim_call *call)
{
    (void)call;
    raise((int)shim_number("SIGNAL", 0));
    for (;;)
        pause();
}

void shim_after(const struct shim_call *call)
{
    (void)call;
}

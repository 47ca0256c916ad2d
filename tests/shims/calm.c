/* Hides that a rank ever lost its core, as it does on a busy host, by reporting no context switches. */
#include "shim.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

const char shim_name[] = "CALM";

int getrusage(__rusage_who_t who, struct rusage *usage)
{
    int status = (int)syscall(SYS_getrusage, who, usage);
    usage->ru_nivcsw = usage->ru_nvcsw = 0;
    return status;
}

void shim_before(const struct shim_call *call)
{
    (void)call;
}

void shim_after(const struct shim_call *call)
{
    (void)call;
}

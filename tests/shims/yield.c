/* Makes a rank of MPICH over UCX give up its core while it waits for a message, as mpi_yield_when_idle does
 * in Open MPI. Otherwise ranks that share a core spend a whole time slice on each message. It is built alone,
 * without shim.h. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker)
{
    static __typeof__(ucp_worker_progress) *next;
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = next(worker);
    if (events == 0)
        sched_yield();
    return events;
}

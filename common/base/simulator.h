/* All that differs when cb is built with SimGrid's smpicc.
 *
 * There every rank is a coroutine of one process and time passes only in MPI calls and sleeps. So nothing may
 * spin, and signals, CPU affinity, memory limits and /proc say nothing about a rank. */
#ifndef CB_BASE_SIMULATOR_H
#define CB_BASE_SIMULATOR_H

#include <mpi.h>
#include <stdbool.h>

#ifdef SMPI_H
#define CB_SIMULATED true
#else
#define CB_SIMULATED false
#endif

/* Whether a rank may busy-wait. If not, it sleeps, which is exact in the simulator. */
#define CB_CAN_SPIN (!CB_SIMULATED)

/* Whether the operating system's view of this process is a view of one rank. */
#define CB_OWN_PROCESS (!CB_SIMULATED)

#endif

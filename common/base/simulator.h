/* Whether cb is built with smpicc, to run in SimGrid's simulator.
 *
 * In the simulator every rank is a coroutine of one process, and time passes only in MPI calls and sleeps. So
 * a rank must not busy-wait, and what the operating system says about the process is not about a rank.
 *
 * Simulated tests are worth something only if they run the algorithms that users run. So only these files may
 * test the macro:
 *
 *   base/host.c       finds nothing on the host, and sets no signal handler
 *   base/launcher.c   knows that smpirun started the rank
 *   clock/timer.c     sleeps where a real rank spins, and has only the simulated clock
 *   ranks/channel.c   blocks where a real rank polls */
#ifndef CB_BASE_SIMULATOR_H
#define CB_BASE_SIMULATOR_H

#include <mpi.h>
#include <stdbool.h>

#ifdef SMPI_H
#define CB_SIMULATED true
#else
#define CB_SIMULATED false
#endif

#endif

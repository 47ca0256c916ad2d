/* Disturbs the calls of cb_congestion in the simulator, through the profiling interface. It is part of
 * world.so. All ranks share one process here, so a victim's call can know whether a congestor is sending.
 *
 * The program must run with --congestors=alltoall. Then MPI_Alltoall is the load, and MPI_Allreduce and
 * MPI_Waitall are the victims' calls.
 *
 *   SIM_DELAY_US=US     under load, delays some of the victims' calls by this long
 *   SIM_DELAY_EVERY=N   those are every Nth call of each rank
 *   SIM_CORRUPT=1       under load, flips a bit in the result of MPI_Allreduce
 *   SIM_DRIFT=RATE      lengthens each of the victims' calls by about this share of the time since the start
 *   SIM_STALL_US=US     a congestor rests for this long before each call */
#include "common/base/numbers.h"

#include <stdbool.h>
#include <stdlib.h>

/* Built without smpicc and its headers. Every handle is a pointer there. */
int PMPI_Allreduce(const void *send, void *recv, int count, void *type, void *op, void *comm);
int PMPI_Alltoall(const void *send, int sends, void *send_type, void *recv, int recvs, void *recv_type,
                  void *comm);
int PMPI_Waitall(int count, void *requests, void *statuses);
long sg_actor_self_get_pid(void);
void sg_actor_sleep_for(double seconds);
double simgrid_get_clock(void);

enum { MAX_RANKS = 1 << 14 };

static double delay_s, delay_every, corrupts, drift, stall_s;
static int congestors_in_call;

static double setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

__attribute__((constructor)) static void read_disturbances(void)
{
    delay_s = setting("SIM_DELAY_US") / 1e6;
    delay_every = setting("SIM_DELAY_EVERY");
    corrupts = setting("SIM_CORRUPT");
    drift = setting("SIM_DRIFT");
    stall_s = setting("SIM_STALL_US") / 1e6;
}

/* Every rank counts the same calls, so the ranks of a group are delayed in the same iterations. */
static void disturb(int64_t calls[MAX_RANKS])
{
    static uint64_t draws;
    if (delay_every > 0 && ++calls[sg_actor_self_get_pid() % MAX_RANKS] % (int64_t)delay_every == 0 &&
        congestors_in_call > 0)
        sg_actor_sleep_for(delay_s);
    if (drift > 0)
        sg_actor_sleep_for(drift * simgrid_get_clock() * (0.5 + (double)(cb_mix(draws++) >> 11) / 0x1p53));
}

int MPI_Allreduce(const void *send, void *recv, int count, void *type, void *op, void *comm)
{
    static int64_t calls[MAX_RANKS];
    disturb(calls);
    int result = PMPI_Allreduce(send, recv, count, type, op, comm);
    if (corrupts > 0 && congestors_in_call > 0)
        *(unsigned char *)recv ^= 1;
    return result;
}

int MPI_Waitall(int count, void *requests, void *statuses)
{
    static int64_t calls[MAX_RANKS];
    /* Afterwards, or the messages would travel during the delay. */
    int result = PMPI_Waitall(count, requests, statuses);
    disturb(calls);
    return result;
}

int MPI_Alltoall(const void *send, int sends, void *send_type, void *recv, int recvs, void *recv_type,
                 void *comm)
{
    if (stall_s > 0)
        sg_actor_sleep_for(stall_s);
    congestors_in_call++;
    int result = PMPI_Alltoall(send, sends, send_type, recv, recvs, recv_type, comm);
    congestors_in_call--;
    return result;
}

#include "common/base/launcher.h"

#include "common/base/numbers.h"
#include "common/base/simulator.h"

#include <limits.h>
#include <stdlib.h>

static int number_in(const char *variable)
{
    const char *text = CB_OWN_PROCESS ? getenv(variable) : NULL;
    if (!text || !*text)
        return -1;
    char *end;
    long value = strtol(text, &end, 10);
    return *end == '\0' && value >= 0 && value <= INT_MAX ? (int)value : -1;
}

int cb_launcher_rank(void)
{
    /* Slurm's is last: under mpirun in an allocation it numbers the daemons, not the ranks. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                            "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "ALPS_APP_PE",
                                            "FLUX_TASK_RANK",       "SLURM_PROCID"};
    for (int i = 0; i < CB_LENGTH(variables); i++) {
        int rank = number_in(variables[i]);
        if (rank >= 0)
            return rank;
    }
    return -1;
}

int cb_launcher_nodes(void)
{
    /* A step may use part of an allocation on purpose. */
    int step = number_in("SLURM_STEP_NUM_NODES");
    return (int)cb_max(0, step > 0 ? step : number_in("SLURM_JOB_NUM_NODES"));
}

bool cb_launcher_check(int world_size, struct cb_error *error)
{
    if (world_size > 1)
        return true;
    int tasks = (int)cb_max(number_in("OMPI_COMM_WORLD_SIZE"), number_in("PMI_SIZE"));
    int slurm_tasks = number_in("SLURM_STEP_NUM_TASKS");
    if (slurm_tasks > 1 && tasks != 1)
        return cb_fail(error,
                       "srun started %d tasks, but each became an MPI job of its own: srun's --mpi= does not "
                       "match this MPI library. Try --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH",
                       slurm_tasks);
    if (tasks > 1)
        return cb_fail(error,
                       "the launcher started %d processes, but each became an MPI job of its own: use the "
                       "mpirun of the MPI library that this program was built with",
                       tasks);
    return true;
}

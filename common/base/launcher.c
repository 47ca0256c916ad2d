#include "common/base/launcher.h"

#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/simulator.h"

#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Slurm's controller may not answer, and a rank that has timed out must still end soon. */
enum { SCANCEL_TIMEOUT_MS = 2000, SCANCEL_POLL_MS = 10 };

/* Returns -1 unless the variable holds a number. */
static int number_in(const char *variable)
{
    const char *text = cb_host_variable(variable);
    if (!text || !*text)
        return -1;
    char *end;
    long value = strtol(text, &end, 10);
    return *end == '\0' && value >= 0 && value <= INT_MAX ? (int)value : -1;
}

static int first_number_in(const char *const *variables, int count)
{
    int number = -1;
    for (int i = 0; i < count && number < 0; i++)
        number = number_in(variables[i]);
    return number;
}

int cb_launcher_rank(void)
{
    /* Slurm's variable comes last, because under mpirun in an allocation it numbers the daemons, not the
     * ranks. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                            "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "ALPS_APP_PE",
                                            "FLUX_TASK_RANK",       "SLURM_PROCID"};
    return first_number_in(variables, CB_LENGTH(variables));
}

bool cb_launcher_is_present(void)
{
    /* smpirun is a launcher too, but the ranks that it starts have no environment of their own. */
    return CB_SIMULATED || cb_launcher_rank() >= 0;
}

/* What launchers other than srun call a process's rank on its node. */
static const char *const local_rank_variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                                                   "MVP_COMM_WORLD_LOCAL_RANK",  "MPI_LOCALRANKID",
                                                   "PALS_LOCAL_RANKID",          "FLUX_TASK_LOCAL_ID"};

int cb_launcher_local_rank(void)
{
    int rank = first_number_in(local_rank_variables, CB_LENGTH(local_rank_variables));
    return rank >= 0 ? rank : first_number_in((const char *[]){"LOCAL_RANK", "SLURM_LOCALID"}, 2);
}

bool cb_launcher_is_srun(void)
{
    for (int i = 0; i < CB_LENGTH(local_rank_variables); i++)
        if (cb_host_variable(local_rank_variables[i]))
            return false;
    return cb_host_variable("SLURM_STEP_ID");
}

int cb_launcher_nodes(void)
{
    /* The step's count comes first, since a step may use part of an allocation on purpose. */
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

void cb_launcher_wake_tasks(void)
{
    /* If every task asked, they would flood Slurm's controller. But any one task, or its whole node, may be
     * what is stopped. So the first two tasks and the last one ask. */
    int task = number_in("SLURM_PROCID"), tasks = number_in("SLURM_STEP_NUM_TASKS");
    const char *job = cb_host_variable("SLURM_JOB_ID"), *step = cb_host_variable("SLURM_STEP_ID");
    char name[64] = "";
    if (tasks < 2 || task != cb_launcher_rank() || (task > 1 && task < tasks - 1) ||
        number_in("SLURM_JOB_ID") < 0 || number_in("SLURM_STEP_ID") < 0 || !job || !step ||
        strlen(job) + strlen(step) + 2 > sizeof name)
        return;
    /* snprintf() is not safe in a signal handler. */
    stpcpy(stpcpy(stpcpy(name, job), "."), step);
    pid_t child;
    if (posix_spawnp(&child, "scancel", NULL, NULL,
                     (char *[]){"scancel", "--quiet", "--signal=CONT", name, NULL}, environ) != 0)
        return;
    for (int waited_ms = 0; waited_ms < SCANCEL_TIMEOUT_MS && waitpid(child, NULL, WNOHANG) == 0;
         waited_ms += SCANCEL_POLL_MS)
        poll(NULL, 0, SCANCEL_POLL_MS);
}

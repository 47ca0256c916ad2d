/* Records how much the kernel disturbed each rank, so that the tests can check cb's warnings about noise
 * against a source other than cb. Every launch preloads it. It changes no result of any call, and it does not
 * include mpi.h, so one build serves every MPI library. It appends two lines a rank to the file WITNESS_FILE:
 *
 *   began PID
 *   ended RANK PREEMPTIONS LOST_US
 *
 * LOST_US is the time between MPI_Init and MPI_Finalize in which the rank's main thread did not run. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

struct reading {
    long preemptions;
    double lost_us;
};

static struct reading first;
static pid_t unreported; /* the rank's process until it has reported; a forked child has another id */

static double read_us(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static struct reading take_reading(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (struct reading){usage.ru_nivcsw, read_us(CLOCK_MONOTONIC) - read_us(CLOCK_THREAD_CPUTIME_ID)};
}

static FILE *open_file(void)
{
    const char *path = getenv("WITNESS_FILE");
    return path ? fopen(path, "a") : NULL;
}

static const char *rank_from_launcher(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
    for (const char *const *name = names; *name; name++)
        if (getenv(*name))
            return getenv(*name);
    return "0";
}

/* Launchers and shells inherit LD_PRELOAD too. Only a process that has an MPI library is a rank. */
__attribute__((constructor)) static void begin(void)
{
    FILE *file = dlsym(RTLD_DEFAULT, "PMPI_Init") ? open_file() : NULL;
    if (!file)
        return;
    unreported = getpid();
    fprintf(file, "began %d\n", (int)unreported);
    fclose(file);
    first = take_reading();
}

/* As a destructor, it covers the programs that use an MPI session and never call MPI_Finalize. */
__attribute__((destructor)) static void report(void)
{
    struct reading last = take_reading();
    FILE *file = unreported == getpid() ? open_file() : NULL;
    if (!file)
        return;
    unreported = 0;
    fprintf(file, "ended %s %ld %.0f\n", rank_from_launcher(), last.preemptions - first.preemptions,
            last.lost_us - first.lost_us);
    fclose(file);
}

int MPI_Init(int *argc, char ***argv)
{
    __typeof__(MPI_Init) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init");
    int result = next(argc, argv);
    first = take_reading();
    return result;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __typeof__(MPI_Init_thread) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init_thread");
    int result = next(argc, argv, required, provided);
    first = take_reading();
    return result;
}

int MPI_Finalize(void)
{
    __typeof__(MPI_Finalize) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Finalize");
    report();
    return next();
}

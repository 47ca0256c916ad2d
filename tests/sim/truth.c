/* The true time of an 8-byte broadcast, for smpicc. It shares no code with cb: in the simulator all ranks
 * have one clock and a sleep is exact, so a perfect start needs no synchronisation.
 *
 *   truth ROOT...   prints the mean time in the call and the completion time, in microseconds, averaged over
 * roots */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void sleep_until(double us)
{
    long ns = (long)((us - now_us()) * 1e3);
    struct timespec duration = {.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
    nanosleep(&duration, NULL);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double average = 0, completion = 0;
    for (int i = 1; i < argc; i++) {
        char data[8] = "";
        sleep_until(i * 1e5);
        double entry = now_us();
        MPI_Bcast(data, sizeof data, MPI_CHAR, (int)strtol(argv[i], NULL, 10), MPI_COMM_WORLD);
        double spent = now_us() - entry, sum = 0, longest = 0;
        sleep_until((i + 0.5) * 1e5);
        MPI_Reduce(&spent, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
        MPI_Reduce(&spent, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
        average += sum / ranks / (argc - 1);
        completion += longest / (argc - 1);
    }
    if (rank == 0)
        printf("%.4f %.4f\n", average, completion);
    MPI_Finalize();
    return 0;
}

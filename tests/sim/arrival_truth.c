/* The true time of a 1 KiB reduce to rank 0 when the ranks arrive at different times, for smpicc. It shares
 * no code with cb: in the simulator all ranks have one clock, and a sleep is exact.
 *
 *   arrival_truth DELAY...   takes each rank's delay, and prints the time from the last entry to the last
 *                            exit, all in microseconds */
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
    int rank, input[256] = {0}, sums[256];
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    sleep_until(1e5 + strtod(argv[1 + rank], NULL));
    double entry_and_exit[2] = {now_us()}, last[2];
    MPI_Reduce(input, sums, 256, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    entry_and_exit[1] = now_us();

    sleep_until(2e5);
    MPI_Reduce(entry_and_exit, last, 2, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.4f\n", last[1] - last[0]);
    MPI_Finalize();
    return 0;
}

/* Shows which algorithm serves a collective, by the messages that one call sends from each rank to each.
 *
 *   traffic COLLECTIVE:RANKS:BYTES...
 *
 * A call uses the first RANKS ranks. Link with -rdynamic, and run with pml_monitoring_enable=1.
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { MAX_RANKS = 16, MAX_BYTES = 1 << 18 };

static char in[MAX_RANKS * MAX_BYTES], out[MAX_RANKS * MAX_BYTES];
static int sent[MAX_RANKS];

/* Takes the place of the function to which Open MPI's monitoring reports every message. MPI_T would give the
 * same counts, but Open MPI 4.1 withdraws that variable in MPI_Init. */
void mca_common_monitoring_record_pml(int world_rank, size_t bytes, int tag)
{
    (void)bytes;
    (void)tag;
    sent[world_rank]++;
}

/* Open MPI's own function needs a table that only the coll monitor makes, and "launches" turns that monitor
 * off. */
void mca_common_monitoring_coll_cache_name(MPI_Comm comm)
{
    (void)comm;
}

static void require(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "traffic: needs %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void call(const char *name, int bytes, MPI_Comm comm)
{
    int count = bytes / (int)sizeof(int);
    if (strcmp(name, "allgather") == 0)
        MPI_Allgather(in, count, MPI_INT, out, count, MPI_INT, comm);
    else if (strcmp(name, "allreduce") == 0)
        MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, comm);
    else if (strcmp(name, "barrier") == 0)
        MPI_Barrier(comm);
    else if (strcmp(name, "bcast") == 0)
        MPI_Bcast(in, count, MPI_INT, 0, comm);
    else if (strcmp(name, "gather") == 0)
        MPI_Gather(in, count, MPI_INT, out, count, MPI_INT, 0, comm);
    else if (strcmp(name, "reduce") == 0)
        MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, 0, comm);
    else if (strcmp(name, "scatter") == 0)
        MPI_Scatter(in, count, MPI_INT, out, count, MPI_INT, 0, comm);
    else
        require(0, "a collective that it knows");
}

int main(int argc, char **argv)
{
    int rank, world;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world);
    require(world <= MAX_RANKS, "fewer ranks");

    MPI_Comm first[MAX_RANKS + 1] = {0};
    for (int i = 1; i < argc; i++) {
        char name[16];
        int ranks, bytes;
        require(sscanf(argv[i], "%15[a-z]:%d:%d", name, &ranks, &bytes) == 3 && ranks > 0 && ranks <= world &&
                    bytes >= 0 && bytes <= MAX_BYTES,
                "COLLECTIVE:RANKS:BYTES");
        if (!first[ranks])
            MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &first[ranks]);
        /* HAN sets itself up in the first call. */
        for (int pass = 0; pass < 2; pass++) {
            memset(sent, 0, sizeof sent);
            if (rank < ranks)
                call(name, bytes, first[ranks]);
        }
        int mine[MAX_RANKS], all[MAX_RANKS * MAX_RANKS];
        memcpy(mine, sent, sizeof mine);
        MPI_Allgather(mine, world, MPI_INT, all, world, MPI_INT, MPI_COMM_WORLD);
        if (rank != 0)
            continue;
        printf("%s", argv[i]);
        for (int cell = 0; cell < world * world; cell++)
            if (all[cell])
                printf(" %d>%d:%d", cell / world, cell % world, all[cell]);
        printf("\n");
    }
    MPI_Finalize();
    return 0;
}

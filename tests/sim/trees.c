/* MPI_Bcast and MPI_Reduce over the trees that Open MPI uses when an algorithm is forced. The simulator's own
 * versions have other shapes, or cut messages into segments. Link it into a program with
 * tests/sim/with-trees.
 *
 *   SIM_TREE=chain|binary|binomial   unset, the simulator's algorithm runs
 *
 * A reduction only moves its messages: arithmetic takes no simulated time. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { CHAINS = 4, MAX_CHILDREN = 32, TAG = 32001 };

struct family {
    int parent; /* negative at the root */
    int children[MAX_CHILDREN], count;
};

static int highest_bit(int number)
{
    return 1 << (31 - __builtin_clz((unsigned)number));
}

/* Ranks are counted from the root. */
static int parent_of(const char *tree, bool reduce, int rank, int ranks)
{
    if (strcmp(tree, "chain") == 0) {
        int head = 1;
        for (int chain = 0; head < rank; chain++)
            head += (ranks - 1) / CHAINS + (chain < (ranks - 1) % CHAINS);
        return head == rank ? 0 : rank - 1;
    }
    if (strcmp(tree, "binary") == 0) {
        int width = highest_bit(rank + 1);
        return width / 2 - 1 + (rank + 1 - width) % (width / 2);
    }
    if (strcmp(tree, "binomial") != 0)
        abort();
    return reduce ? rank & (rank - 1) : rank - highest_bit(rank);
}

static struct family family_of(const char *tree, bool reduce, int root, MPI_Comm comm)
{
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    rank = (rank - root + ranks) % ranks;
    struct family family = {.parent = rank ? (parent_of(tree, reduce, rank, ranks) + root) % ranks : -1};
    for (int other = rank + 1; other < ranks; other++)
        if (parent_of(tree, reduce, other, ranks) == rank)
            family.children[family.count++] = (other + root) % ranks;
    return family;
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    const char *tree = getenv("SIM_TREE");
    if (!tree)
        return PMPI_Bcast(buffer, count, datatype, root, comm);
    struct family family = family_of(tree, false, root, comm);
    MPI_Request requests[MAX_CHILDREN];
    if (family.parent >= 0)
        MPI_Recv(buffer, count, datatype, family.parent, TAG, comm, MPI_STATUS_IGNORE);
    for (int i = 0; i < family.count; i++)
        MPI_Isend(buffer, count, datatype, family.children[i], TAG, comm, &requests[i]);
    for (int i = 0; i < family.count; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    return MPI_SUCCESS;
}

int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
               MPI_Comm comm)
{
    const char *tree = getenv("SIM_TREE");
    /* cb's own reductions are of doubles, and need their result. */
    if (!tree || datatype == MPI_DOUBLE)
        return PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
    struct family family = family_of(tree, true, root, comm);
    int width;
    MPI_Type_size(datatype, &width);
    size_t bytes = (size_t)count * (size_t)width;
    char *room = malloc(2 * bytes + 1);
    if (!room)
        abort();
    /* Two receives are open at a time. */
    MPI_Request requests[MAX_CHILDREN];
    for (int i = 0; i <= family.count; i++) {
        if (i < family.count)
            MPI_Irecv(room + i % 2 * bytes, count, datatype, family.children[i], TAG, comm, &requests[i]);
        if (i > 0)
            MPI_Wait(&requests[i - 1], MPI_STATUS_IGNORE);
    }
    if (family.parent >= 0)
        MPI_Send(sendbuf, count, datatype, family.parent, TAG, comm);
    free(room);
    return MPI_SUCCESS;
}

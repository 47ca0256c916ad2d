/* Prints the thread level with which a program starts MPI. It is built alone, without shim.h. */
#include <mpi.h>
#include <stdio.h>

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    fprintf(stderr, "asked for %s\n",
            required == MPI_THREAD_FUNNELED     ? "MPI_THREAD_FUNNELED"
            : required == MPI_THREAD_SERIALIZED ? "MPI_THREAD_SERIALIZED"
            : required == MPI_THREAD_MULTIPLE   ? "MPI_THREAD_MULTIPLE"
                                                : "MPI_THREAD_SINGLE");
    return PMPI_Init_thread(argc, argv, required, provided);
}

#if MPI_VERSION >= 4
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    char level[32] = "nothing";
    int length = sizeof level, found;
    PMPI_Info_get_string(info, "thread_level", &length, level, &found);
    fprintf(stderr, "a session asked for %s\n", level);
    return PMPI_Session_init(info, handler, session);
}
#endif

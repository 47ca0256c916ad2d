/* What Open MPI has chosen, read from its own structures, since MPI_T reports what was asked for instead.
 * Every read is checked, and what does not look as expected is "not known". */
#ifndef CB_FABRIC_OPEN_MPI_H
#define CB_FABRIC_OPEN_MPI_H

#include <mpi.h>
#include <stdbool.h>

bool cb_is_open_mpi(void);

/* Fills in the PML and the MTL. False if the library is another. */
bool cb_open_mpi_layers(char pml[32], char mtl[32]);

/* What serves a collective. Texts are empty where nothing is known. */
struct cb_component {
    char name[32];       /* "tuned", "han", ... */
    char algorithm[48];  /* one that the user has forced on the tuned component, or "rules-file" */
    bool forced_in_vain; /* an algorithm is set, but has no effect */
    bool rules_unreadable;
};

/* `collective` is such as "bcast". Ask after a call on that communicator: HAN hands over at the first. */
struct cb_component cb_open_mpi_component(MPI_Comm comm, const char *collective);

#endif

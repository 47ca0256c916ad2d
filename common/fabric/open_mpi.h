/* Finds the components that Open MPI has chosen. MPI_T reports only what was requested, so this reads Open
 * MPI's internal structures. Their layout is no public interface: every read is checked, and anything
 * unexpected gives an empty name. */
#ifndef CB_FABRIC_OPEN_MPI_H
#define CB_FABRIC_OPEN_MPI_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool cb_is_open_mpi(void);

/* Of the library that is loaded, since a program built with 4.1 also runs with 5. */
long cb_open_mpi_major_version(void);

/* Fills in the PML, which is Open MPI's point-to-point layer, and the MTL, which is the transport under the
 * PML "cm". Returns false if the library is not Open MPI. */
bool cb_open_mpi_layers(char pml[32], char mtl[32]);

/* Whether Open MPI's own TCP transport is loaded, and the user has not named its interfaces. If so, gets the
 * interfaces that it leaves out, separated by commas. */
bool cb_open_mpi_chooses_interfaces(char *excluded, size_t capacity);

/* Whether Open MPI's own shared memory carries the messages within a node, and does without cross-memory
 * attach. */
bool cb_open_mpi_shuns_cma(void);

/* The components ucc and hcoll decide call by call whether to hand a collective over to another component. */
enum cb_handover {
    CB_NO_HANDOVER,
    CB_HANDOVER_UNSEEN, /* it may happen, and cb cannot see it */
    CB_HANDED_OVER,     /* it happened, at handover_bytes */
};

/* The component that implements a collective. A text is empty if it is not known. */
struct cb_component {
    char name[32];          /* "tuned", "han", ... */
    char algorithm[48];     /* one that the user has forced on the tuned component, or "rules-file" */
    bool algorithm_ignored; /* an algorithm is set, but has no effect */
    bool rules_unreadable;  /* a rules file is set, but cannot be read */
    enum cb_handover handover;
    int64_t handover_bytes; /* the first message size that was handed over */
};

/* `collective` is such as "bcast". Ask only after the collective has been called on `comm`, because HAN may
 * hand it over to another component in the first call. */
struct cb_component cb_open_mpi_component(MPI_Comm comm, const char *collective);

#endif

/* The element types of a message, and the operators on them. */
#ifndef CB_MEASURE_DATATYPE_H
#define CB_MEASURE_DATATYPE_H

#include "common/settings.h"

#include <mpi.h>

enum { CB_LARGEST_ELEMENT = 8 }; /* bytes */

/* Such as "MPI_INT". */
const char *cb_type_label(enum cb_type type);
int cb_type_bytes(enum cb_type type);

/* `reduced` says whether the elements go into a reduction. */
MPI_Datatype cb_type_handle(enum cb_type type, bool reduced);

/* Such as "MPI_SUM". */
const char *cb_reduction_label(enum cb_reduction reduction);
MPI_Op cb_reduction_handle(enum cb_reduction reduction);

/* Whether the MPI standard defines the operator on the type. */
bool cb_reduction_suits(enum cb_reduction reduction, enum cb_type type);

/* Writes a small whole number as one element. */
void cb_type_store(enum cb_type type, void *element, int value);

#endif

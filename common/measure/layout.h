/* Derived datatypes, for OSU's -D and IMB's -contig_type. enum cb_layout_kind lists them. */
#ifndef CB_MEASURE_LAYOUT_H
#define CB_MEASURE_LAYOUT_H

#include "common/settings.h"

#include <mpi.h>

/* A message, in terms of its derived type. */
struct cb_layout {
    int64_t count;         /* of elements of the derived type; usually 1 */
    int64_t element_bytes; /* the extent of that type */
    int64_t carried_bytes; /* of the whole message, without the gaps */
};

/* The layout of a message of `count` basic elements, each of `base_bytes`. Makes no MPI call. */
struct cb_layout cb_layout_of(const struct cb_layout_settings *settings, enum cb_layout_kind kind,
                              int64_t count, int base_bytes);

/* Returns the derived type, committed, for the caller to free. For the plain layout it returns `base`
 * itself. */
MPI_Datatype cb_layout_type(const struct cb_layout_settings *settings, enum cb_layout_kind kind,
                            int64_t count, MPI_Datatype base);

#endif

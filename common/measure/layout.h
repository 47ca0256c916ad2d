/* Derived datatypes: OSU's -D and IMB's -contig_type. A message is then elements of the derived type. */
#ifndef CB_MEASURE_LAYOUT_H
#define CB_MEASURE_LAYOUT_H

#include "common/settings.h"

#include <mpi.h>

struct cb_layout {
    int64_t count, element_bytes;
    int64_t carried_bytes; /* without the gaps */
};

/* Of a message of `count` plain elements of `bytes` each. Makes no MPI call. */
struct cb_layout cb_layout_of(const struct cb_layout_settings *settings, enum cb_layout_kind kind,
                              int64_t count, int bytes);

/* The committed type of an element, for the caller to free; or `base` itself for the plain layout. */
MPI_Datatype cb_layout_type(const struct cb_layout_settings *settings, enum cb_layout_kind kind,
                            int64_t count, MPI_Datatype base);

#endif

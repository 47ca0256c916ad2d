/* Loads libfabric or UCX when a raw layer is asked for, so that the programs run on nodes that lack them. */
#ifndef CB_LAYERS_LIBRARY_H
#define CB_LAYERS_LIBRARY_H

#include "common/layer.h"

struct cb_symbol {
    const char *name;
    void *pointer; /* to the variable that gets the function's address */
};

/* Takes the copy of the library that MPI has loaded, if it has. Otherwise it searches the usual places, and
 * last `folder`, where cb's build found it. The list of symbols ends with an empty one. */
bool cb_library_load(const char *file, const char *folder, const struct cb_symbol *symbols,
                     struct cb_error *error);

/* Each exists only if cb was built with the library's headers. */
extern const struct cb_layer_functions cb_ofi_functions, cb_ucx_functions;

#endif

/* Opens and closes a raw layer. common/layer.h has the overview. */
#ifndef CB_LAYERS_OPEN_H
#define CB_LAYERS_OPEN_H

#include "common/fabric/stack.h"
#include "common/layers/pairing.h"
#include "common/settings.h"

/* Fails, saying how to get the layer, if cb was built without it. */
bool cb_layer_is_built(enum cb_layer_kind kind, struct cb_error *error);

struct cb_layer_setup {
    const struct cb_layer_choice *choice;
    const struct cb_channel *ranks; /* those that open the layer */
    const char *mpi_port;           /* the RDMA port that MPI uses on this rank, or "" */
    const char *mpi_interface;      /* and the IP interface */
    bool crosses_nodes;
    struct cb_pairing_rules rules;
};

/* Called by all of the ranks, which get a layer with the same provider, or NULL and the same error. Unless
 * the user chose otherwise, it has the provider or transports that MPI has, on the same device. So call this
 * after MPI has carried some large messages. */
struct cb_layer *cb_layer_open(const struct cb_layer_setup *setup, struct cb_error *error);

/* Called by the same ranks. */
void cb_layer_close(struct cb_layer *layer, const struct cb_channel *ranks);

/* The layer's names, for the evidence on its path to the present partner. */
void cb_layer_read_stack(const struct cb_layer *layer, bool same_node, struct cb_stack *stack);

#endif

/* A raw layer carries the timed messages through libfabric or UCX directly, without MPI.
 *
 * When a fabric is slow, the first question is whether MPI or the fabric is at fault. fi_pingpong and
 * ucx_perftest can answer it, but each has its own method, buffers and units, so their numbers cannot be held
 * against a benchmark's. With --layer, the benchmark itself runs on the raw layer. The loop, the buffers, the
 * validation and the proof of the path stay the same. MPI still starts the job, exchanges the addresses and
 * carries cb's own messages.
 *
 * The operations are written once, in messages.h. Where call->layer is NULL they call MPI directly, so MPI
 * pays nothing for this. Otherwise they call the functions at the end of this file.
 *
 * A layer that fails stays failed: it sends nothing more, and every wait returns at once. So the iterations
 * run to their end on all ranks, and the error is reported there.
 *
 *   layers/open.c      chooses the provider and the device, and opens the layer on all ranks
 *   layers/pairing.c   connects two ranks for a message size, and tells each of the other's failure
 *   layers/ofi/        the functions for libfabric
 *   layers/ucx/        the functions for UCX
 *   measure/turns.c    measures several layers in alternation */
#ifndef CB_LAYER_H
#define CB_LAYER_H

#include "common/base/error.h"

#include <stdint.h>

/* UCX's addresses are the longest, with about 100 bytes for each transport on each device. */
enum { CB_MAX_ADDRESS = 16 << 10 };

struct cb_layer;

/* What a layer should use. An empty text leaves the choice to the layer. */
struct cb_layer_request {
    char transport[64]; /* a libfabric provider, or UCX's transports */
    char device[64];

    /* What MPI uses on this rank, as far as it is known */
    char mpi_provider[64];
    uint32_t mpi_api_version; /* of libfabric; 0 if unknown */
    bool mpi_uses_ucx;
    char mpi_port[72];      /* an RDMA port, such as "mlx5_0:1" */
    char mpi_interface[72]; /* an IP interface */

    int job_ranks;
    bool has_rdma;      /* this node has an active RDMA port */
    bool crosses_nodes; /* some pair of ranks does */
};

/* Memory that messages are sent from or received into. */
struct cb_span {
    char *base;
    int64_t bytes;
};

/* What a library must provide. A function that fails says why in layer->error. */
struct cb_layer_functions {
    void (*open)(struct cb_layer *layer, const struct cb_layer_request *request);
    void (*close)(struct cb_layer *layer); /* once all ranks have disconnected */

    /* Writes this rank's address, and returns its length. */
    size_t (*address)(struct cb_layer *layer, char address[CB_MAX_ADDRESS]);

    /* Returns what layer->peer must be for messages to that address. */
    uintptr_t (*connect)(struct cb_layer *layer, const char *address);

    /* Optional. Starts to close the connection to layer->peer, which may add to layer->pending. */
    void (*disconnect)(struct cb_layer *layer);

    /* Optional. Prepares for up to `operations` sends and receives at once in this memory, and undoes that.
     */
    void (*register_memory)(struct cb_layer *layer, const struct cb_span spans[2], int64_t operations);
    void (*release_memory)(struct cb_layer *layer);

    /* Each starts a message to or from layer->peer. If that is not complete at once, it adds one to
     * layer->pending. It returns false if the library is busy, and must be asked again. */
    bool (*send)(struct cb_layer *layer, const void *buffer, size_t bytes, int tag);
    bool (*receive)(struct cb_layer *layer, void *buffer, size_t bytes, int tag);

    /* Lets the library work, and takes what has completed from layer->pending. */
    void (*progress)(struct cb_layer *layer);
};

struct cb_layer {
    const struct cb_layer_functions *functions;
    void *state;     /* the library's own */
    uintptr_t peer;  /* the present partner */
    int64_t pending; /* sends and receives that are not complete */
    struct cb_error error;

    /* As the library names them */
    char version[48];
    char provider[64];        /* of libfabric */
    char ucx_transports[256]; /* each with its device, as in "tcp/eth0" */
    char device[64];          /* libfabric's domain */

    /* Called now and then during a long wait. `first` is set for the first such call of a wait. */
    void (*still_waiting)(struct cb_layer *layer, bool first);
    struct cb_pairing *pairing; /* see layers/pairing.c */
};

static inline bool cb_layer_works(const struct cb_layer *layer)
{
    return layer->error.status == CB_OK;
}

/* These start a message of `bytes` to or from the present partner. */
void cb_layer_send(struct cb_layer *layer, const void *buffer, size_t bytes, int tag);
void cb_layer_receive(struct cb_layer *layer, void *buffer, size_t bytes, int tag);

/* Waits until all messages that were started are complete. */
void cb_layer_wait(struct cb_layer *layer);

#endif

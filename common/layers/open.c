#include "common/layers/open.h"

#include "common/base/alloc.h"
#include "common/fabric/devices.h"
#include "common/fabric/hooks.h"
#include "common/layers/library.h"
#include "common/ranks/placement.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *library, *package;
    const struct cb_layer_functions *functions;
} kinds[] = {
    [CB_LAYER_OFI] = {"libfabric", "libfabric-dev",
#ifdef CB_OFI_FOLDER
                      &cb_ofi_functions
#endif
    },
    [CB_LAYER_UCX] = {"UCX", "libucx-dev",
#ifdef CB_UCX_FOLDER
                      &cb_ucx_functions
#endif
    },
};

bool cb_layer_is_built(enum cb_layer_kind kind, struct cb_error *error)
{
    return kind == CB_LAYER_MPI || kinds[kind].functions ||
           cb_fail(error,
                   "--layer=%s: this cb was built without %s. Install pkg-config and the library's headers "
                   "(Debian: %s), "
                   "or set PKG_CONFIG_PATH, and run configure and make again",
                   cb_layer_names[kind], kinds[kind].library, kinds[kind].package);
}

static bool has_active_rdma_port(void)
{
    struct cb_devices devices = cb_devices_rdma();
    bool any = false;
    for (int i = 0; i < devices.count; i++)
        any |= devices.device[i].active;
    free(devices.device);
    return any;
}

static struct cb_layer_request request_for(const struct cb_layer_setup *setup)
{
    struct cb_stack mpi;
    cb_stack_read(&mpi, true);
    struct cb_layer_request request = {.mpi_api_version =
                                           mpi.provider[0] ? cb_hooks_seen().ofi_api_version : 0,
                                       .mpi_uses_ucx = cb_stack_uses_ucx(&mpi),
                                       .has_rdma = has_active_rdma_port(),
                                       .crosses_nodes = setup->crosses_nodes};
    snprintf(request.transport, sizeof request.transport, "%s", setup->choice->transport);
    snprintf(request.device, sizeof request.device, "%s", setup->choice->device);
    snprintf(request.mpi_provider, sizeof request.mpi_provider, "%s", mpi.provider);
    snprintf(request.mpi_port, sizeof request.mpi_port, "%s", setup->mpi_port);
    snprintf(request.mpi_interface, sizeof request.mpi_interface, "%s", setup->mpi_interface);
    MPI_Comm_size(setup->ranks->comm, &request.job_ranks);
    return request;
}

static void open_on_this_rank(struct cb_layer *layer, const struct cb_layer_request *request,
                              const char *word)
{
    cb_hooks_pause(true);
    layer->functions->open(layer, request);
    cb_hooks_pause(false);
    if (cb_layer_works(layer))
        return;
    char host[CB_MAX_HOST];
    struct cb_error cause = layer->error;
    cb_own_node_name(host);
    layer->error = (struct cb_error){0};
    cb_fail(&layer->error, "--layer=%s on %.100s: %s", word, host, cause.text);
}

struct cb_layer *cb_layer_open(const struct cb_layer_setup *setup, struct cb_error *error)
{
    const struct cb_channel *ranks = setup->ranks;
    struct cb_layer *layer = cb_alloc(1, sizeof *layer);
    layer->functions = kinds[setup->choice->kind].functions;
    struct cb_layer_request request = request_for(setup);

    /* The first rank goes first, and the others take the provider that it has chosen. */
    if (cb_channel_is_root(ranks))
        open_on_this_rank(layer, &request, setup->choice->word);
    cb_channel_broadcast(ranks, layer->provider, sizeof layer->provider);
    if (layer->provider[0])
        memcpy(request.transport, layer->provider, sizeof request.transport);
    if (cb_channel_agree(ranks, &layer->error) && !cb_channel_is_root(ranks))
        open_on_this_rank(layer, &request, setup->choice->word);
    if (cb_channel_agree(ranks, &layer->error)) {
        cb_pairing_init(layer, ranks, setup->rules);
        return layer;
    }
    *error = layer->error;
    if (layer->state)
        layer->functions->close(layer);
    free(layer);
    return NULL;
}

void cb_layer_close(struct cb_layer *layer, const struct cb_channel *ranks)
{
    /* A layer that has failed may hang or crash if it is closed, so it is left as it is. */
    if (!cb_channel_agree(ranks, &layer->error))
        return;
    cb_pairing_keep_going(layer);
    cb_pairing_disconnect_all(layer);
    bool disconnected = cb_channel_agree(ranks, &layer->error);
    cb_pairing_keep_going(NULL);
    if (!disconnected)
        return;
    layer->functions->close(layer);
    cb_pairing_free(layer);
    free(layer);
}

void cb_layer_read_stack(const struct cb_layer *layer, bool same_node, struct cb_stack *stack)
{
    *stack = (struct cb_stack){.is_raw = true};
    char transports[sizeof layer->ucx_transports];
    memcpy(stack->provider, layer->provider, sizeof stack->provider);
    memcpy(stack->device, layer->device, sizeof stack->device);
    cb_stack_keep_transports(stack, memcpy(transports, layer->ucx_transports, sizeof transports), same_node);
}

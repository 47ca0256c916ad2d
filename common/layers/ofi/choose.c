/* Chooses a libfabric provider and one of its domains, which is libfabric's word for a device. */
#include "common/layers/ofi/api.h"

#include "common/base/host.h"

#include <stdio.h>
#include <string.h>

/* The first version that has the memory registration modes used here. */
#define OLDEST_API FI_VERSION(1, 5)

/* The version changes what some providers do. For example, EFA reads by RDMA only from 1.18 on. So a fair
 * comparison asks for the version that MPI asked for. */
static uint32_t api_version(const struct cb_ofi_api *api, const struct cb_layer_request *request)
{
    uint32_t built = FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION), loaded = api->version();
    if (request->mpi_api_version >= OLDEST_API)
        return request->mpi_api_version;
    return built < loaded ? built : loaded;
}

/* NULL leaves the choice to libfabric, which lists the fastest provider first. That is how a healthy fabric
 * shows when MPI has fallen back to TCP. */
static const char *provider_for(const struct cb_layer_request *request)
{
    if (request->transport[0])
        return request->transport;
    if (request->mpi_provider[0])
        return request->mpi_provider;
    if (cb_host_variable("FI_PROVIDER"))
        return NULL;
    return !request->crosses_nodes ? "shm" : request->has_rdma ? NULL : "tcp";
}

static struct fi_info *new_hints(const struct cb_ofi_api *api, const char *provider)
{
    struct fi_info *hints = api->dupinfo(NULL);
    hints->caps = FI_TAGGED;
    /* PSM2 and PSM3 need a context for each operation, and OPX a large one. */
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    /* As MPI does, we rely on messages being matched in the order in which they were sent. */
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_VIRT_ADDR | FI_MR_ENDPOINT;
    hints->fabric_attr->prov_name = provider ? strdup(provider) : NULL;
    return hints;
}

/* The port "mlx5_1:1" is the domain "mlx5_1", and the port "efa_0:1" the domain "efa_0-rdm". */
static bool is_on(const struct fi_info *info, const char *device)
{
    const char *domain = info->domain_attr->name;
    size_t length = strcspn(device, ":");
    return domain && length > 0 && strncmp(domain, device, length) == 0 && strchr("-:", domain[length]);
}

/* Higher is better, and 0 is useless. */
static int suitability(const struct fi_info *info, const struct cb_layer_request *request)
{
    if (request->crosses_nodes && cb_text_lists("shm sm2", info->fabric_attr->prov_name))
        return 0;
    if (request->device[0])
        return is_on(info, request->device);
    if (is_on(info, request->mpi_port) || is_on(info, request->mpi_interface))
        return 3;
    return is_on(info, "lo") ? (request->crosses_nodes ? 0 : 2) : 1;
}

/* The best domain of the first provider that has a useful one. */
static const struct fi_info *best_of(const struct fi_info *list, const struct cb_layer_request *request)
{
    const struct fi_info *best = NULL;
    for (const struct fi_info *info = list; info; info = info->next) {
        if (best && strcmp(info->fabric_attr->prov_name, best->fabric_attr->prov_name) != 0)
            continue;
        if (suitability(info, request) > (best ? suitability(best, request) : 0))
            best = info;
    }
    return best;
}

static void refuse(const struct fi_info *list, const char *provider, const struct cb_layer_request *request,
                   struct cb_error *error)
{
    const char *variable = cb_host_variable("FI_PROVIDER");
    if (!list)
        cb_fail(error,
                "libfabric has no provider%s%s for reliable tagged messages%s%.100s. fi_info -t FI_EP_RDM -c "
                "FI_TAGGED lists those that it has",
                provider ? " " : "", provider ? provider : "", variable ? " under FI_PROVIDER=" : "",
                variable ? variable : "");
    else if (request->device[0])
        cb_fail(error, "libfabric's provider %s has no device %s. fi_info lists its devices as domains",
                list->fabric_attr->prov_name, request->device);
    else
        cb_fail(error,
                "libfabric's provider %s cannot reach other nodes. Name another, as in --layer=ofi:tcp",
                list->fabric_attr->prov_name);
}

struct fi_info *cb_ofi_choose(const struct cb_ofi_api *api, const struct cb_layer_request *request,
                              struct cb_layer *layer)
{
    const char *provider = provider_for(request);
    uint32_t asked = api_version(api, request), loaded = api->version();
    struct fi_info *hints = new_hints(api, provider), *list = NULL, *chosen = NULL;
    if (api->getinfo(asked, NULL, NULL, 0, hints, &list) != 0)
        list = NULL;
    const struct fi_info *best = best_of(list, request);
    if (best) {
        chosen = api->dupinfo(best);
        snprintf(layer->version, sizeof layer->version, "%u.%u(api-%u.%u)", FI_MAJOR(loaded),
                 FI_MINOR(loaded), FI_MAJOR(asked), FI_MINOR(asked));
        snprintf(layer->provider, sizeof layer->provider, "%s", best->fabric_attr->prov_name);
        snprintf(layer->device, sizeof layer->device, "%s",
                 best->domain_attr->name ? best->domain_attr->name : "");
    } else {
        refuse(list, provider, request, &layer->error);
    }
    api->freeinfo(list);
    api->freeinfo(hints);
    return chosen;
}

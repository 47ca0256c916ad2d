/* The raw layer on libfabric's tagged messages, over a reliable endpoint without connections (FI_EP_RDM). */
#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/layers/library.h"
#include "common/layers/ofi/api.h"

#include <inttypes.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_tagged.h>

static struct cb_ofi_api api;

struct ofi {
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *completions;
    struct fid_ep *endpoint;
    size_t inject_bytes; /* up to this size, a send copies the message and has no completion */

    struct cb_span first_span;
    struct fid_mr *regions[2]; /* NULL unless the provider needs memory to be registered */
    void *descriptors[2];

    /* One for each operation between two waits. They are used again once nothing is pending. */
    struct fi_context2 *contexts;
    int64_t used_contexts;
};

static bool succeeds(struct cb_layer *layer, const char *call, ssize_t status)
{
    return status == 0 || cb_fail(&layer->error, "libfabric's %s failed with provider %s on %s: %s", call,
                                  layer->provider, layer->device, api.strerror((int)-status));
}

/* PSM2, PSM3 and OPX state no limit on their queues, by giving the largest number that there is. */
static size_t queue_size(size_t stated)
{
    enum { ENOUGH = 1 << 16 };
    return stated < ENOUGH ? stated : ENOUGH;
}

static bool open_endpoint(struct cb_layer *layer, struct ofi *ofi)
{
    struct fi_av_attr addresses = {.type = ofi->info->domain_attr->av_type};
    /* Sends and receives share the queue, and a provider may overrun one that is too short for both. */
    struct fi_cq_attr completions = {.size = queue_size(ofi->info->tx_attr->size) +
                                             queue_size(ofi->info->rx_attr->size),
                                     .format = FI_CQ_FORMAT_TAGGED};
    return succeeds(layer, "fi_fabric", api.fabric(ofi->info->fabric_attr, &ofi->fabric, NULL)) &&
           succeeds(layer, "fi_domain", fi_domain(ofi->fabric, ofi->info, &ofi->domain, NULL)) &&
           succeeds(layer, "fi_av_open", fi_av_open(ofi->domain, &addresses, &ofi->addresses, NULL)) &&
           succeeds(layer, "fi_cq_open", fi_cq_open(ofi->domain, &completions, &ofi->completions, NULL)) &&
           succeeds(layer, "fi_endpoint", fi_endpoint(ofi->domain, ofi->info, &ofi->endpoint, NULL)) &&
           succeeds(layer, "fi_ep_bind", fi_ep_bind(ofi->endpoint, &ofi->addresses->fid, 0)) &&
           succeeds(layer, "fi_ep_bind",
                    fi_ep_bind(ofi->endpoint, &ofi->completions->fid, FI_TRANSMIT | FI_RECV)) &&
           succeeds(layer, "fi_enable", fi_enable(ofi->endpoint));
}

static void open_layer(struct cb_layer *layer, const struct cb_layer_request *request)
{
    const struct cb_symbol symbols[] = {{"fi_getinfo", &api.getinfo},
                                        {"fi_dupinfo", &api.dupinfo},
                                        {"fi_freeinfo", &api.freeinfo},
                                        {"fi_fabric", &api.fabric},
                                        {"fi_strerror", &api.strerror},
                                        {"fi_version", &api.version},
                                        {0}};
    struct ofi *ofi = layer->state = cb_alloc(1, sizeof *ofi);
    if (!cb_library_load("libfabric.so.1", CB_OFI_FOLDER, symbols, &layer->error))
        return;
    ofi->info = cb_ofi_choose(&api, request, layer);
    if (ofi->info && open_endpoint(layer, ofi))
        ofi->inject_bytes = ofi->info->tx_attr->inject_size;
}

static void close_layer(struct cb_layer *layer)
{
    struct ofi *ofi = layer->state;
    /* Each object begins with its struct fid. */
    void *objects[] = {ofi->endpoint, ofi->completions, ofi->addresses, ofi->domain, ofi->fabric};
    for (int i = 0; i < CB_LENGTH(objects); i++)
        if (objects[i])
            fi_close(objects[i]);
    if (ofi->info)
        api.freeinfo(ofi->info);
    free(ofi);
}

static size_t own_address(struct cb_layer *layer, char address[CB_MAX_ADDRESS])
{
    struct ofi *ofi = layer->state;
    size_t bytes = CB_MAX_ADDRESS;
    return succeeds(layer, "fi_getname", fi_getname(&ofi->endpoint->fid, address, &bytes)) ? bytes : 0;
}

static uintptr_t connect_to(struct cb_layer *layer, const char *address)
{
    struct ofi *ofi = layer->state;
    fi_addr_t peer = 0;
    int inserted = fi_av_insert(ofi->addresses, address, 1, &peer, 0, NULL);
    succeeds(layer, "fi_av_insert", inserted == 1 ? 0 : inserted < 0 ? inserted : -FI_EADDRNOTAVAIL);
    return (uintptr_t)peer;
}

static void register_span(struct cb_layer *layer, struct cb_span span, int index)
{
    struct ofi *ofi = layer->state;
    struct fid_mr **region = &ofi->regions[index];
    int status = fi_mr_reg(ofi->domain, span.base, (size_t)span.bytes, FI_SEND | FI_RECV, 0, (uint64_t)index,
                           0, region, NULL);
    if (status != 0) {
        *region = NULL;
        cb_fail(&layer->error,
                "libfabric cannot register %" PRId64
                " bytes with %s: %s. Check the limit on locked memory (ulimit -l)",
                span.bytes, layer->device, api.strerror(-status));
        return;
    }
    /* Slingshot's provider ties memory to an endpoint. */
    if (ofi->info->domain_attr->mr_mode & FI_MR_ENDPOINT &&
        succeeds(layer, "fi_mr_bind", fi_mr_bind(*region, &ofi->endpoint->fid, 0)))
        succeeds(layer, "fi_mr_enable", fi_mr_enable(*region));
    ofi->descriptors[index] = fi_mr_desc(*region);
}

static void register_memory(struct cb_layer *layer, const struct cb_span spans[2], int64_t operations)
{
    struct ofi *ofi = layer->state;
    /* If both ranks had a full queue of receives, neither would get to its sends. */
    if ((size_t)operations / 2 > ofi->info->rx_attr->size)
        cb_fail(&layer->error,
                "libfabric's provider %s takes at most %zu receives at once. Use a smaller window",
                layer->provider, ofi->info->rx_attr->size);
    ofi->contexts = cb_alloc(operations, sizeof *ofi->contexts);
    ofi->first_span = spans[0];
    for (int i = 0; i < 2 && ofi->info->domain_attr->mr_mode & FI_MR_LOCAL && cb_layer_works(layer); i++)
        register_span(layer, spans[i], i);
}

static void release_memory(struct cb_layer *layer)
{
    struct ofi *ofi = layer->state;
    for (int i = 0; i < 2; i++) {
        if (ofi->regions[i])
            fi_close(&ofi->regions[i]->fid);
        ofi->regions[i] = ofi->descriptors[i] = NULL;
    }
    free(ofi->contexts);
}

static void *descriptor_of(const struct ofi *ofi, const void *buffer)
{
    return ofi->descriptors[(uintptr_t)buffer - (uintptr_t)ofi->first_span.base >=
                            (uintptr_t)ofi->first_span.bytes];
}

static void *next_context(const struct cb_layer *layer, struct ofi *ofi)
{
    if (layer->pending == 0)
        ofi->used_contexts = 0;
    return &ofi->contexts[ofi->used_contexts];
}

/* Returns false if the call must be repeated. */
static bool note_start(struct cb_layer *layer, const char *call, ssize_t status, bool completes_later)
{
    struct ofi *ofi = layer->state;
    if (status == -FI_EAGAIN)
        return false;
    if (succeeds(layer, call, status) && completes_later) {
        layer->pending++;
        ofi->used_contexts++;
    }
    return true;
}

static bool start_send(struct cb_layer *layer, const void *buffer, size_t bytes, int tag)
{
    struct ofi *ofi = layer->state;
    if (bytes <= ofi->inject_bytes)
        return note_start(layer, "fi_tinject",
                          fi_tinject(ofi->endpoint, buffer, bytes, layer->peer, (uint64_t)tag), false);
    return note_start(layer, "fi_tsend",
                      fi_tsend(ofi->endpoint, buffer, bytes, descriptor_of(ofi, buffer), layer->peer,
                               (uint64_t)tag, next_context(layer, ofi)),
                      true);
}

/* A rank has one partner at a time, so the sender need not be matched. */
static bool start_receive(struct cb_layer *layer, void *buffer, size_t bytes, int tag)
{
    struct ofi *ofi = layer->state;
    return note_start(layer, "fi_trecv",
                      fi_trecv(ofi->endpoint, buffer, bytes, descriptor_of(ofi, buffer), FI_ADDR_UNSPEC,
                               (uint64_t)tag, 0, next_context(layer, ofi)),
                      true);
}

static void progress(struct cb_layer *layer)
{
    struct ofi *ofi = layer->state;
    struct fi_cq_tagged_entry entries[16];
    ssize_t count = fi_cq_read(ofi->completions, entries, CB_LENGTH(entries));
    if (count > 0) {
        layer->pending -= count;
    } else if (count == -FI_EAVAIL) {
        /* A newer library than our headers may fill in a longer entry. */
        struct fi_cq_err_entry failure[2] = {{0}};
        fi_cq_readerr(ofi->completions, failure, 0);
        char detail[200] = "";
        const char *text =
            fi_cq_strerror(ofi->completions, failure->prov_errno, failure->err_data, detail, sizeof detail);
        cb_fail(&layer->error, "a message failed with libfabric's provider %s on %s: %s (%s)",
                layer->provider, layer->device, api.strerror(failure->err), text ? text : detail);
    } else if (count != -FI_EAGAIN) {
        succeeds(layer, "fi_cq_read", count);
    }
}

const struct cb_layer_functions cb_ofi_functions = {
    .open = open_layer,
    .close = close_layer,
    .address = own_address,
    .connect = connect_to,
    .register_memory = register_memory,
    .release_memory = release_memory,
    .send = start_send,
    .receive = start_receive,
    .progress = progress,
};

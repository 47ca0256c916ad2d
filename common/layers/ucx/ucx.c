/* The raw layer on UCX's tagged messages (UCP). UCX registers memory by itself and keeps the registrations,
 * as it does under MPI. */
#include "common/base/alloc.h"
#include "common/base/host.h"
#include "common/fabric/hooks.h"
#include "common/layers/library.h"

#include <stdio.h>
#include <string.h>

/* UCX's newer headers mix signed and unsigned numbers in a macro. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#include <ucp/api/ucp.h>
#pragma GCC diagnostic pop

/* clang-format off */
#define FUNCTIONS(EACH) \
    EACH(ucp_get_version) EACH(ucp_config_read) EACH(ucp_config_modify) EACH(ucp_config_release) \
    EACH(ucp_init_version) EACH(ucp_cleanup) EACH(ucp_worker_create) EACH(ucp_worker_destroy) \
    EACH(ucp_worker_get_address) EACH(ucp_worker_release_address) EACH(ucp_worker_progress) \
    EACH(ucp_ep_create) EACH(ucp_ep_close_nbx) EACH(ucp_tag_send_nbx) EACH(ucp_tag_recv_nbx) \
    EACH(ucp_request_free) EACH(ucs_status_string)
/* clang-format on */

#define POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): it declares a name */
static struct {
    FUNCTIONS(POINTER)
} api;

struct ucx {
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_request_param_t sending, receiving;
};

static bool succeeds(struct cb_layer *layer, const char *call, ucs_status_t status)
{
    return status == UCS_OK ||
           cb_fail(&layer->error, "UCX's %s failed: %s. ucx_info -d lists its transports and devices", call,
                   api.ucs_status_string(status));
}

static void on_sent(void *request, ucs_status_t status, void *context)
{
    struct cb_layer *layer = context;
    layer->pending--;
    succeeds(layer, "transfer", status);
    api.ucp_request_free(request);
}

static void on_received(void *request, ucs_status_t status, const ucp_tag_recv_info_t *info, void *context)
{
    (void)info;
    on_sent(request, status, context);
}

/* The transports are a list such as "tcp+sm", or "^tcp" for all others. */
static bool crosses_nodes_only_by_tcp(const char *transports)
{
    for (const char *each = transports; *each; each += strspn(each, "+")) {
        if (cb_text_begins_with_any(each, "^ all ib rc ud dc srd"))
            return false;
        each += strcspn(each, "+");
    }
    return strstr(transports, "tcp");
}

/* Returns "" to leave the choice to UCX. If MPI uses UCX, the same variables lead both to the same choice. */
static const char *device_for(const struct cb_layer_request *request)
{
    if (request->device[0] || cb_host_variable("UCX_NET_DEVICES") ||
        (request->mpi_uses_ucx && !request->transport[0]))
        return request->device;
    bool by_tcp = request->transport[0] ? crosses_nodes_only_by_tcp(request->transport) : !request->has_rdma;
    if (!by_tcp)
        return request->mpi_port;
    return request->mpi_interface[0] || request->crosses_nodes ? request->mpi_interface : "lo";
}

static bool make_context(struct cb_layer *layer, const struct cb_layer_request *request, struct ucx *ucx)
{
    ucp_config_t *config;
    if (!succeeds(layer, "ucp_config_read", api.ucp_config_read(NULL, NULL, &config)))
        return false;
    char transports[sizeof request->transport];
    memcpy(transports, request->transport, sizeof transports);
    for (char *plus = transports; (plus = strchr(plus, '+'));)
        *plus = ',';
    const char *device = device_for(request);
    /* Like MPI, we say how large the job is, since UCX chooses other transports for large jobs. */
    const ucp_params_t parameters = {.field_mask =
                                         UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
                                     .features = UCP_FEATURE_TAG,
                                     .estimated_num_eps = (size_t)request->job_ranks};
    bool ok =
        (!*transports ||
         succeeds(layer, "choice of transports", api.ucp_config_modify(config, "TLS", transports))) &&
        (!*device ||
         succeeds(layer, "choice of a device", api.ucp_config_modify(config, "NET_DEVICES", device))) &&
        succeeds(layer, "ucp_init",
                 api.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &parameters, config, &ucx->context));
    api.ucp_config_release(config);
    if (!ok)
        ucx->context = NULL;
    return ok;
}

static void open_layer(struct cb_layer *layer, const struct cb_layer_request *request)
{
#define SYMBOL(name) {#name, &api.name},
    const struct cb_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
    struct ucx *ucx = layer->state = cb_alloc(1, sizeof *ucx);
    if (!cb_library_load("libucp.so.0", CB_UCX_FOLDER, symbols, &layer->error) ||
        !make_context(layer, request, ucx))
        return;
    unsigned major, minor, release;
    api.ucp_get_version(&major, &minor, &release);
    snprintf(layer->version, sizeof layer->version, "%u.%u.%u", major, minor, release);
    const ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                            .thread_mode = UCS_THREAD_MODE_SINGLE};
    if (!succeeds(layer, "ucp_worker_create", api.ucp_worker_create(ucx->context, &parameters, &ucx->worker)))
        ucx->worker = NULL;
    ucx->sending = ucx->receiving = (ucp_request_param_t){
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA, .user_data = layer};
    ucx->sending.cb.send = on_sent;
    ucx->receiving.cb.recv = on_received;
}

static void close_layer(struct cb_layer *layer)
{
    struct ucx *ucx = layer->state;
    if (ucx->worker)
        api.ucp_worker_destroy(ucx->worker);
    if (ucx->context)
        api.ucp_cleanup(ucx->context);
    free(ucx);
}

static size_t own_address(struct cb_layer *layer, char address[CB_MAX_ADDRESS])
{
    struct ucx *ucx = layer->state;
    ucp_address_t *own;
    size_t bytes;
    if (!succeeds(layer, "ucp_worker_get_address", api.ucp_worker_get_address(ucx->worker, &own, &bytes)))
        return 0;
    if (bytes <= CB_MAX_ADDRESS)
        memcpy(address, own, bytes);
    else
        cb_fail(&layer->error,
                "UCX's address has %zu bytes, which is too long. Name fewer devices in UCX_NET_DEVICES",
                bytes);
    api.ucp_worker_release_address(ucx->worker, own);
    return cb_layer_works(layer) ? bytes : 0;
}

static ucp_ep_h endpoint_of(const struct cb_layer *layer)
{
    return (ucp_ep_h)layer->peer; /* NOLINT(performance-no-int-to-ptr): connect_to() made it from a pointer */
}

static uintptr_t connect_to(struct cb_layer *layer, const char *address)
{
    struct ucx *ucx = layer->state;
    const ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                        .address = (const ucp_address_t *)address};
    ucp_ep_h endpoint;
    if (!succeeds(layer, "ucp_ep_create", api.ucp_ep_create(ucx->worker, &parameters, &endpoint)))
        return 0;
    layer->ucx_transports[0] = '\0';
    cb_ucx_lanes(endpoint, layer->ucx_transports, sizeof layer->ucx_transports);
    return (uintptr_t)endpoint;
}

/* A call that is complete at once returns no request, and has no callback. */
static bool note_start(struct cb_layer *layer, const char *call, ucs_status_ptr_t request)
{
    if (UCS_PTR_IS_PTR(request))
        layer->pending++;
    else
        succeeds(layer, call, UCS_PTR_STATUS(request));
    return true;
}

static void disconnect(struct cb_layer *layer)
{
    struct ucx *ucx = layer->state;
    note_start(layer, "ucp_ep_close_nbx", api.ucp_ep_close_nbx(endpoint_of(layer), &ucx->sending));
}

static bool start_send(struct cb_layer *layer, const void *buffer, size_t bytes, int tag)
{
    struct ucx *ucx = layer->state;
    return note_start(layer, "ucp_tag_send_nbx",
                      api.ucp_tag_send_nbx(endpoint_of(layer), buffer, bytes, (ucp_tag_t)tag, &ucx->sending));
}

static bool start_receive(struct cb_layer *layer, void *buffer, size_t bytes, int tag)
{
    struct ucx *ucx = layer->state;
    return note_start(
        layer, "ucp_tag_recv_nbx",
        api.ucp_tag_recv_nbx(ucx->worker, buffer, bytes, (ucp_tag_t)tag, UINT64_MAX, &ucx->receiving));
}

static void progress(struct cb_layer *layer)
{
    const struct ucx *ucx = layer->state;
    api.ucp_worker_progress(ucx->worker);
}

const struct cb_layer_functions cb_ucx_functions = {
    .open = open_layer,
    .close = close_layer,
    .address = own_address,
    .connect = connect_to,
    .disconnect = disconnect,
    .send = start_send,
    .receive = start_receive,
    .progress = progress,
};

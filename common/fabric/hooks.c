#include "common/fabric/hooks.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static struct cb_hooked seen;
/* A spin lock on `seen`, since a library may make endpoints from a thread of its own. */
static atomic_flag busy = ATOMIC_FLAG_INIT;
static atomic_bool stopped;
static _Thread_local bool paused;

static void lock(void)
{
    while (atomic_flag_test_and_set(&busy))
        continue;
}

struct cb_hooked cb_hooks_seen(void)
{
    lock();
    struct cb_hooked copy = seen;
    atomic_flag_clear(&busy);
    return copy;
}

void cb_hooks_stop(void)
{
    stopped = true;
}

void cb_hooks_pause(bool pause)
{
    paused = pause;
}

#ifndef CB_FABRIC_HOOKS

void cb_ucx_lanes(void *endpoint, char *list, size_t capacity)
{
    (void)endpoint;
    (void)list;
    (void)capacity;
}

#else

static void add_to_set(char *set, size_t capacity, const char *word)
{
    lock();
    if (!cb_text_lists(set, word) && strlen(set) + strlen(word) + 2 <= capacity)
        cb_text_append(set, capacity, "%s%s", set[0] ? " " : "", word);
    atomic_flag_clear(&busy);
}

/* Stores the library's own function in *function, and returns whether it exists. RTLD_NEXT does not see a
 * library that was loaded as RTLD_LOCAL, so the library is also tried by its name. */
static bool find_real(void *function, const char *library, const char *name, const char *version)
{
    void *handles[] = {RTLD_NEXT, dlopen(library, RTLD_LAZY | RTLD_NOLOAD)}, *found = NULL;
    for (int i = 0; i < CB_LENGTH(handles) && handles[i] && !found; i++) {
        found = version ? dlvsym(handles[i], name, version) : NULL;
        found = found ? found : dlsym(handles[i], name);
    }
    if (handles[1])
        dlclose(handles[1]);
    memcpy(function, &found, sizeof found);
    return found;
}

/* The start of libfabric's struct fi_fabric_attr. */
struct fabric_attributes {
    void *fabric;
    const char *name, *provider;
    uint32_t provider_version, api_version;
};

int fi_fabric(struct fabric_attributes *attributes, void **fabric, void *context);
int fi_fabric(struct fabric_attributes *attributes, void **fabric, void *context)
{
    static _Thread_local int depth;
    int (*real)(struct fabric_attributes *, void **, void *);
    if (!find_real(&real, "libfabric.so.1", "fi_fabric", "FABRIC_1.1"))
        return -ENOSYS;
    if (!attributes)
        return real(attributes, fabric, context);
    /* A layered provider calls this again for the provider beneath it, and may change the name. So copy the
     * name first, and note only the outermost call. */
    char provider[64];
    snprintf(provider, sizeof provider, "%s", attributes->provider ? attributes->provider : "");
    depth++;
    int status = real(attributes, fabric, context);
    /* From libfabric 1.18, efa opens a shared-memory provider for its own use, but only later, with its
     * domain. */
    bool is_helper = cb_text_lists("shm sm2", provider) && cb_hooks_seen().providers[0];
    if (--depth == 0 && status == 0 && provider[0] && !is_helper && !paused) {
        add_to_set(seen.providers, sizeof seen.providers, provider);
        seen.ofi_api_version = attributes->api_version;
    }
    return status;
}

/* The start of UCX's ucp_ep_attr_t. */
struct endpoint_attributes {
    uint64_t field_mask;
    char name[32];
    struct sockaddr_storage local, remote;
    struct lane {
        const char *transport, *device;
    } * lanes;
    unsigned lane_count;
    size_t lane_bytes;
};

/* Notes the lanes of an endpoint, each a transport on a device. Returns false if UCX is older than 1.14, and
 * cannot be asked. */
static bool query_lanes(void *endpoint, char *list, size_t capacity)
{
    void (*version)(unsigned *, unsigned *, unsigned *);
    int8_t (*query)(void *, struct endpoint_attributes *);
    unsigned major = 0, minor = 0, release;
    if (find_real(&version, "libucp.so.0", "ucp_get_version", NULL))
        version(&major, &minor, &release);
    if (major * 1000 + minor < 1014 || !find_real(&query, "libucp.so.0", "ucp_ep_query", NULL))
        return false;

    enum { UCP_EP_ATTR_FIELD_TRANSPORTS = 1 << 3 };
    struct lane lanes[64];
    struct endpoint_attributes attributes = {.field_mask = UCP_EP_ATTR_FIELD_TRANSPORTS,
                                             .lanes = lanes,
                                             .lane_count = CB_LENGTH(lanes),
                                             .lane_bytes = sizeof *lanes};
    if (query(endpoint, &attributes) != 0)
        attributes.lane_count = 0;
    for (unsigned i = 0; i < attributes.lane_count; i++) {
        char lane[100];
        snprintf(lane, sizeof lane, "%s/%s", lanes[i].transport, lanes[i].device);
        add_to_set(list, capacity, lane);
    }
    return true;
}

/* Before 1.14 there is only a description, with lines such as "lane[0]: 3:tcp/eth0.0 md[1] ...". */
static void parse_lanes(void *endpoint, char *list, size_t capacity)
{
    void (*describe)(void *, FILE *);
    char *text = NULL;
    size_t length;
    FILE *stream = find_real(&describe, "libucp.so.0", "ucp_ep_print_info", NULL)
                       ? open_memstream(&text, &length)
                       : NULL;
    if (!stream)
        return;
    describe(endpoint, stream);
    fclose(stream);
    for (const char *line = text; (line = strstr(line, "lane[")); line++) {
        char lane[100];
        if (sscanf(line, "lane[%*[0-9]]: %*[0-9]:%99s", lane) != 1)
            continue;
        if (strrchr(lane, '.'))
            *strrchr(lane, '.') = '\0';
        add_to_set(list, capacity, lane);
    }
    free(text);
}

void cb_ucx_lanes(void *endpoint, char *list, size_t capacity)
{
    if (!query_lanes(endpoint, list, capacity))
        parse_lanes(endpoint, list, capacity);
}

/* UCX's status is a packed enum: one byte. */
int8_t ucp_ep_create(void *worker, const void *parameters, void **endpoint);
int8_t ucp_ep_create(void *worker, const void *parameters, void **endpoint)
{
    enum { UCS_ERR_UNSUPPORTED = -22 };
    int8_t (*real)(void *, const void *, void **);
    if (!find_real(&real, "libucp.so.0", "ucp_ep_create", NULL))
        return UCS_ERR_UNSUPPORTED;
    int8_t status = real(worker, parameters, endpoint);
    /* Ask at once, because the endpoint may be gone later. */
    if (status == 0 && !stopped && !paused)
        cb_ucx_lanes(*endpoint, seen.ucx_transports, sizeof seen.ucx_transports);
    return status;
}

#endif

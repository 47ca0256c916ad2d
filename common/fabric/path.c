#include "common/fabric/path.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

#include <stdio.h>
#include <string.h>

const char *const cb_known_names[] = {"unknown", "library", "measured"};

#define KIND(name) (1U << CB_PATH_##name)

struct cb_kind_evidence cb_evidence_of_kind(const struct cb_evidence *evidence, enum cb_path_kind kind)
{
    struct cb_kind_evidence all = {0};
    int64_t bytes[2] = {-1, -1}; /* on closed ports and on open ones */
    bool any_open = false;
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++) {
        all.present |= port->device.kind == kind;
        if (port->device.kind != kind || !port->device.active)
            continue;
        all.active = true;
        all.open |= port->open;
        any_open |= port->open_on_node;
        if (port->bytes >= 0)
            bytes[port->open_on_node] = cb_max(bytes[port->open_on_node], 0) + port->bytes;
    }
    all.bytes = bytes[any_open];
    return all;
}

static bool names_fabric(const struct cb_stack *stack, const struct cb_fabric *fabric)
{
    char word[32];
    for (const char *list = fabric->providers; cb_text_next_word(&list, word, sizeof word);)
        if (cb_stack_provider_is(stack, word))
            return true;
    for (const char *list = fabric->ucx_transports; cb_text_next_word(&list, word, sizeof word);)
        if (cb_stack_has_transport(stack, word))
            return true;
    return cb_text_lists(fabric->mtls, stack->mtl);
}

/* The kinds of device that can be driven through verbs. */
static unsigned verbs_kinds(void)
{
    unsigned kinds = 0;
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++)
        kinds |= (unsigned)!fabric->sysfs_pattern << cb_path_kind_of(fabric);
    return kinds;
}

/* The kinds of path that the library's names allow between nodes; 0 if they do not say. */
static unsigned named_kinds(const struct cb_stack *stack)
{
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++)
        if (names_fabric(stack, fabric))
            return 1U << cb_path_kind_of(fabric);
    if (cb_stack_provider_is(stack, "verbs") || cb_stack_has_transport(stack, "ib"))
        return verbs_kinds();
    if (cb_stack_provider_is(stack, "udp") || cb_stack_provider_is(stack, "sockets"))
        return KIND(IP);
    if (cb_stack_provider_is(stack, "tcp") || cb_stack_provider_is(stack, "net") ||
        cb_stack_has_transport(stack, "tcp"))
        return KIND(TCP);
    return 0;
}

static bool reaches(int64_t bytes, int64_t payload, int percent)
{
    return payload > 0 && bytes >= 0 && (double)bytes * 100 >= (double)payload * percent;
}

static bool carried(const struct cb_evidence *evidence, int kind, int percent)
{
    struct cb_kind_evidence ports = cb_evidence_of_kind(evidence, kind);
    return ports.open && reaches(ports.bytes, evidence->device_payload_bytes, percent);
}

static struct cb_path judge_within_node(const struct cb_evidence *evidence)
{
    bool quiet = evidence->large_tcp_bytes >= 0 && evidence->interface_bytes >= 0 &&
                 !reaches(evidence->interface_bytes, evidence->large_bytes, 50);
    for (int kind = CB_PATH_RDMA; kind < CB_PATH_KINDS; kind++)
        quiet &= !carried(evidence, kind, 50);
    /* An open port without counters may have carried anything. */
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        quiet &= !(port->open && port->device.active && port->bytes < 0);
    return quiet ? (struct cb_path){CB_PATH_SHM, CB_BY_MEASUREMENT}
                 : (struct cb_path){CB_PATH_INTRA_NODE, CB_BY_LIBRARY};
}

/* The one kind in the set, or CB_PATH_UNKNOWN. */
static enum cb_path_kind only_kind(unsigned kinds)
{
    return kinds && !(kinds & (kinds - 1)) ? (enum cb_path_kind)__builtin_ctz(kinds) : CB_PATH_UNKNOWN;
}

/* The kinds with an active port; of those, the ones whose port the library names, if it names any. */
static unsigned usable_kinds(const struct cb_evidence *evidence)
{
    unsigned active = 0, named = 0;
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++) {
        active |= (unsigned)port->device.active << port->device.kind;
        named |= (unsigned)cb_stack_has_device(&evidence->stack, port->device.name) << port->device.kind;
    }
    return active & named ? active & named : active;
}

static bool is_software(enum cb_path_kind kind)
{
    return cb_path_is_rdma(kind) && cb_fabric_of(kind)->software;
}

static struct cb_path judge_between_nodes(const struct cb_evidence *evidence)
{
    unsigned named = named_kinds(&evidence->stack), counted = 0;
    for (int kind = CB_PATH_RDMA; kind < CB_PATH_KINDS; kind++)
        counted |= (unsigned)carried(evidence, kind, 90) << kind;
    bool by_interface = reaches(evidence->interface_bytes, evidence->large_bytes, 90);
    enum cb_path_kind kind = only_kind(named ? counted & named : counted);
    /* Without a name, an interface that counted the bytes too means IP over that card. Software RDMA always
     * moves an interface. */
    if (kind && (named || !by_interface || is_software(kind)))
        return (struct cb_path){kind, CB_BY_MEASUREMENT};

    kind = only_kind(named == verbs_kinds() ? named & usable_kinds(evidence) : named);
    if (cb_path_is_rdma(kind) && cb_evidence_of_kind(evidence, kind).bytes < 0 &&
        (!by_interface || is_software(kind)))
        return (struct cb_path){kind, CB_BY_LIBRARY};
    if (by_interface && named >> CB_PATH_RDMA == 0)
        return (struct cb_path){CB_PATH_IP, CB_BY_MEASUREMENT};
    if (kind == CB_PATH_IP || (kind == CB_PATH_TCP && evidence->large_tcp_bytes < 0))
        return (struct cb_path){kind, CB_BY_LIBRARY};
    return (struct cb_path){CB_PATH_UNKNOWN, CB_NOT_KNOWN};
}

struct cb_path cb_path_judge(const struct cb_evidence *evidence)
{
    /* Bytes come before names: a provider with a hardware name can run over sockets. */
    if (reaches(evidence->small_tcp_bytes, evidence->small_bytes, 50) ||
        reaches(evidence->large_tcp_bytes, evidence->large_bytes, 50))
        return (struct cb_path){CB_PATH_TCP, CB_BY_MEASUREMENT};
    if (reaches(evidence->large_tcp_bytes, evidence->large_bytes, 5))
        return (struct cb_path){CB_PATH_MIXED, CB_BY_MEASUREMENT};
    return evidence->same_node ? judge_within_node(evidence) : judge_between_nodes(evidence);
}

void cb_path_name(struct cb_path path, char name[CB_MAX_PATH_NAME])
{
    snprintf(name, CB_MAX_PATH_NAME, "%s", cb_path_kind_name(path.kind));
    if (path.known)
        cb_text_append(name, CB_MAX_PATH_NAME, "(%s)", cb_known_names[path.known]);
}

static void add_share(char *text, size_t capacity, const char *where, int64_t bytes, int64_t payload)
{
    if (bytes < 0 || payload == 0)
        cb_text_append(text, capacity, "%s not counted", where);
    else
        cb_text_append(text, capacity, "%s %.0f%%", where, 100 * (double)bytes / (double)payload);
}

void cb_path_explain(const struct cb_evidence *evidence, const char *route, char *text, size_t capacity)
{
    static const char *const sentences[CB_PATH_RDMA] = {
        [CB_PATH_UNKNOWN] = "nothing shows for certain what carried the data",
        [CB_PATH_INTRA_NODE] = "the data stayed on one node, by means unknown",
        [CB_PATH_SHM] = "shared memory carried the data",
        [CB_PATH_TCP] = "TCP carried the data",
        [CB_PATH_MIXED] = "TCP carried part of the data",
        [CB_PATH_IP] = "the kernel's IP stack carried the data, without TCP"};
    struct cb_path path = cb_path_judge(evidence);
    bool only_claimed = path.known == CB_BY_LIBRARY && path.kind != CB_PATH_INTRA_NODE,
         rdma = cb_path_is_rdma(path.kind);
    snprintf(text, capacity, "%s%s%s%s (", only_claimed ? "the library says that " : "",
             rdma ? cb_fabric_of(path.kind)->title : sentences[path.kind], rdma ? " carried the data" : "",
             route);
    add_share(text, capacity, "share of the bytes seen on TCP sockets:", evidence->large_tcp_bytes,
              evidence->large_bytes);
    if (path.kind == CB_PATH_TCP && !reaches(evidence->large_tcp_bytes, evidence->large_bytes, 50))
        add_share(text, capacity, ", but for small messages", evidence->small_tcp_bytes,
                  evidence->small_bytes);
    if (path.kind != CB_PATH_TCP)
        add_share(text, capacity, ", on IP interfaces:", evidence->interface_bytes, evidence->large_bytes);
    for (int kind = CB_PATH_RDMA; kind < CB_PATH_KINDS && path.kind != CB_PATH_TCP; kind++) {
        struct cb_kind_evidence ports = cb_evidence_of_kind(evidence, kind);
        if (!ports.present)
            continue;
        cb_text_append(text, capacity, ", on the %s device%s:", cb_path_kind_name(kind),
                       !ports.active ? " (which is not active)"
                       : ports.open  ? ""
                                     : " (which this process has not opened)");
        add_share(text, capacity, "", ports.bytes, evidence->device_payload_bytes);
    }
    struct cb_stack_name names[CB_STACK_NAMES];
    for (int i = 0, count = cb_stack_names(&evidence->stack, names); i < count; i++)
        cb_text_append(text, capacity, "; %s %s", names[i].key, names[i].value);
    cb_text_append(text, capacity, ")");
}

#include "common/fabric/path.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

#include <stdio.h>
#include <string.h>

const char *const cb_known_names[] = {"unknown", "library", "measured"};

/* The thresholds, as percentages of a payload.
 *
 * The TCP count is of this process's own sockets, so it is nearly exact: 100% of a large payload over TCP,
 * and 0% over any other path. TCP_PCT lies halfway. MIXED_PCT is well above a library's control messages, and
 * catches one that splits large messages between TCP and something else.
 *
 * Interfaces and ports count the whole host's traffic, which can only add to a count. So they must show
 * nearly the whole payload, CARRIED_PCT, to be taken as the path. With less than IDLE_PCT they are ruled
 * out. */
enum { TCP_PCT = 50, MIXED_PCT = 5, CARRIED_PCT = 90, IDLE_PCT = 50 };

/* A set of kinds of path has a bit for each. */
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

/* Returns the kinds of path between nodes that agree with the library's names, or 0 if the names say
 * nothing. */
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

/* Whether a counter, which may be unreadable, shows at least `percent` of the payload. */
static bool reaches(int64_t bytes, int64_t payload, int percent)
{
    return payload > 0 && bytes >= 0 && (double)bytes * 100 >= (double)payload * percent;
}

bool cb_tcp_carried_large_payload(const struct cb_evidence *evidence)
{
    return reaches(evidence->large_tcp_bytes, evidence->large_bytes, TCP_PCT);
}

/* Whether this process has a port of this kind open, and such ports received `percent` of the port
 * payload. */
static bool ports_carried(const struct cb_evidence *evidence, int kind, int percent)
{
    struct cb_kind_evidence ports = cb_evidence_of_kind(evidence, kind);
    return ports.open && reaches(ports.bytes, evidence->port_payload_bytes, percent);
}

/* Shared memory has no counter, so it is proved by ruling out everything else. */
static struct cb_path path_within_node(const struct cb_evidence *evidence)
{
    bool network_idle = evidence->large_tcp_bytes >= 0 && evidence->interface_bytes >= 0 &&
                        !reaches(evidence->interface_bytes, evidence->large_bytes, IDLE_PCT);
    for (int kind = CB_PATH_RDMA; kind < CB_PATH_KINDS; kind++)
        network_idle &= !ports_carried(evidence, kind, IDLE_PCT);
    /* An open port without counters may have carried anything. */
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        network_idle &= !(port->open && port->device.active && port->bytes < 0);
    return network_idle ? (struct cb_path){CB_PATH_SHM, CB_BY_MEASUREMENT}
                        : (struct cb_path){CB_PATH_INTRA_NODE, CB_BY_LIBRARY};
}

/* Returns the kind in a set of one, and CB_PATH_UNKNOWN for any other set. */
static enum cb_path_kind only_kind(unsigned kinds)
{
    return kinds && !(kinds & (kinds - 1)) ? (enum cb_path_kind)__builtin_ctz(kinds) : CB_PATH_UNKNOWN;
}

/* Returns the kinds that have an active port. If the library names some active ports, only their kinds
 * count. */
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

static struct cb_path path_between_nodes(const struct cb_evidence *evidence)
{
    unsigned named = named_kinds(&evidence->stack), counted = 0;
    for (int kind = CB_PATH_RDMA; kind < CB_PATH_KINDS; kind++)
        counted |= (unsigned)ports_carried(evidence, kind, CARRIED_PCT) << kind;
    bool by_interface = reaches(evidence->interface_bytes, evidence->large_bytes, CARRIED_PCT);
    enum cb_path_kind kind = only_kind(named ? counted & named : counted);
    /* One kind of port counted the payload. If the interfaces counted it too, that may be IP over the same
     * card. Then it is RDMA only if the library says so, or if it is software RDMA, which always goes through
     * an interface. */
    if (kind && (named || !by_interface || is_software(kind)))
        return (struct cb_path){kind, CB_BY_MEASUREMENT};

    /* No port's counter decides. The library's word is enough for a fabric whose counters cannot be read. */
    kind = only_kind(named == verbs_kinds() ? named & usable_kinds(evidence) : named);
    if (cb_path_is_rdma(kind) && cb_evidence_of_kind(evidence, kind).bytes < 0 &&
        (!by_interface || is_software(kind)))
        return (struct cb_path){kind, CB_BY_LIBRARY};
    bool names_rdma = named >> CB_PATH_RDMA;
    if (by_interface && !names_rdma)
        return (struct cb_path){CB_PATH_IP, CB_BY_MEASUREMENT};
    if (kind == CB_PATH_IP || (kind == CB_PATH_TCP && evidence->large_tcp_bytes < 0))
        return (struct cb_path){kind, CB_BY_LIBRARY};
    return (struct cb_path){CB_PATH_UNKNOWN, CB_NOT_KNOWN};
}

/* UCX with tcp and cuda_ipc sends small messages over TCP, and copies large ones from GPU to GPU. */
static bool gpus_carried_large_payload(const struct cb_evidence *evidence)
{
    return evidence->same_node && !cb_tcp_carried_large_payload(evidence) &&
           reaches(evidence->gpu.copies.within_devices, evidence->gpu.bytes, CARRIED_PCT);
}

struct cb_path cb_path_of(const struct cb_evidence *evidence)
{
    /* TCP is tested first. A provider with the name of a fabric can run over sockets, and TCP over IPoIB
     * moves the counters of an RDMA port. */
    if (reaches(evidence->small_tcp_bytes, evidence->small_bytes, TCP_PCT) ||
        cb_tcp_carried_large_payload(evidence))
        return (struct cb_path){gpus_carried_large_payload(evidence) ? CB_PATH_MIXED : CB_PATH_TCP,
                                CB_BY_MEASUREMENT};
    if (reaches(evidence->large_tcp_bytes, evidence->large_bytes, MIXED_PCT))
        return (struct cb_path){CB_PATH_MIXED, CB_BY_MEASUREMENT};
    return evidence->same_node ? path_within_node(evidence) : path_between_nodes(evidence);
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
        [CB_PATH_INTRA_NODE] = "the data stayed on one node, on an unknown transport",
        [CB_PATH_SHM] = "shared memory carried the data",
        [CB_PATH_TCP] = "TCP carried the data",
        [CB_PATH_MIXED] = "TCP carried part of the data",
        [CB_PATH_IP] = "the kernel's IP stack carried the data, without TCP"};
    struct cb_path path = cb_path_of(evidence);
    bool only_claimed = path.known == CB_BY_LIBRARY && path.kind != CB_PATH_INTRA_NODE,
         rdma = cb_path_is_rdma(path.kind);
    snprintf(text, capacity, "%s%s%s%s (", only_claimed ? "the library says that " : "",
             rdma ? cb_fabric_of(path.kind)->title : sentences[path.kind], rdma ? " carried the data" : "",
             route);
    add_share(text, capacity, "share of the bytes seen on TCP sockets:", evidence->large_tcp_bytes,
              evidence->large_bytes);
    if (reaches(evidence->small_tcp_bytes, evidence->small_bytes, TCP_PCT) &&
        !cb_tcp_carried_large_payload(evidence))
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
        add_share(text, capacity, "", ports.bytes, evidence->port_payload_bytes);
    }
    struct cb_stack_name names[CB_STACK_NAMES];
    for (int i = 0, count = cb_stack_names(&evidence->stack, names); i < count; i++)
        cb_text_append(text, capacity, "; %s %s", names[i].key, names[i].value);
    cb_text_append(text, capacity, ")");
}

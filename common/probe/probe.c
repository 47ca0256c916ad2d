#include "common/probe/probe.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/fabric/counters.h"
#include "common/fabric/gpu_path.h"
#include "common/fabric/hints.h"
#include "common/fabric/port_counters.h"
#include "common/messages.h"
#include "common/probe/gpu_probe.h"

#include <poll.h>

/* Small and large messages may take different transports. */
enum { SMALL_BYTES = 128, SMALL_COUNT = 128, LARGE_COUNT = 2 };
#define LARGE_BYTES CB_MIB
/* Device counters are the whole host's, so the payload must stand out from other traffic. Software is
 * slow, and counts only RDMA. */
enum { DEVICE_COUNT = 64, SOFTWARE_COUNT = 4 };

struct pair {
    struct cb_transfer *transfer;
    int peer;
    const struct cb_channel *node;
};

/* Each rank sends the other a window of messages, some times over. Returns the bytes that each received. */
static int64_t carry(const struct pair *pair, int64_t bytes, int window, int iterations)
{
    bool lower = pair->transfer->job->world.rank < pair->peer;
    for (int turn = 0; turn < 2; turn++) {
        cb_transfer_begin(pair->transfer, &cb_stream, pair->peer, lower == (turn == 0),
                          (struct cb_point){bytes, .window = window}, false);
        cb_transfer_run(pair->transfer, iterations, false);
        cb_transfer_end(pair->transfer);
    }
    return bytes * window * iterations;
}

/* Called by both ranks. Whether either of them can read the counters of its sockets or interfaces. */
static bool sockets_can_be_watched(const struct pair *pair)
{
    bool readable = cb_tcp_received_bytes() >= 0 || cb_interfaces_received_bytes(true) >= 0;
    return cb_channel_max(&pair->transfer->team.all, readable);
}

static void watch_sockets(const struct pair *pair, struct cb_evidence *evidence)
{
    if (!sockets_can_be_watched(pair)) {
        evidence->small_tcp_bytes = evidence->large_tcp_bytes = evidence->interface_bytes = -1;
        return;
    }
    int64_t first = cb_tcp_received_bytes();
    evidence->small_bytes = carry(pair, SMALL_BYTES, SMALL_COUNT, 1);
    int64_t second = cb_tcp_received_bytes(), interfaces = cb_interfaces_received_bytes(evidence->same_node);
    int64_t ip = cb_ip_received_bytes();
    evidence->large_bytes = carry(pair, LARGE_BYTES, 1, LARGE_COUNT);
    evidence->small_tcp_bytes = cb_counter_growth(first, second);
    evidence->large_tcp_bytes = cb_counter_growth(second, cb_tcp_received_bytes());
    evidence->interface_bytes =
        cb_counter_growth(interfaces, cb_interfaces_received_bytes(evidence->same_node));
    /* Some interfaces count their port's RDMA traffic too, as mlx5's do in switchdev mode. */
    ip = cb_counter_growth(ip, cb_ip_received_bytes());
    if (ip >= 0)
        evidence->interface_bytes = cb_min(evidence->interface_bytes, ip);
}

/* Managed memory moves by page faults, which are not seen. */
static void watch_copies(const struct pair *pair, struct cb_evidence *evidence)
{
    const struct cb_job *job = pair->transfer->job;
    const struct cb_gpu_settings *gpu = &pair->transfer->gpu;
    if (gpu->places[0] != CB_ON_DEVICE && gpu->places[1] != CB_ON_DEVICE)
        return;
    evidence->gpu.copies_show = gpu->own_place != CB_ON_DEVICE || cb_gpu_copies_show(job);
    cb_gpu_copies_begin();
    evidence->gpu.bytes = carry(pair, LARGE_BYTES, 1, LARGE_COUNT);
    evidence->gpu.copies = cb_gpu_copies_end();
    cb_gpu_pool(&evidence->gpu, &pair->transfer->team.all);
    /* With one side on the host, a copy there is the message itself. */
    if (gpu->places[0] != gpu->places[1] && evidence->same_node)
        evidence->gpu.bytes = 0;
}

/* One rank reads sysfs for its node: on some cards each reading is a call to the firmware. */
static struct cb_evidence *list_ports(const struct cb_channel *node)
{
    struct cb_devices devices = cb_channel_is_root(node) ? cb_devices_rdma() : (struct cb_devices){0};
    int count = devices.count;
    cb_channel_broadcast(node, &count, sizeof count);
    struct cb_evidence *evidence = cb_alloc(1, cb_evidence_bytes(count));
    evidence->port_count = count;
    for (int i = 0; i < devices.count; i++)
        evidence->ports[i] =
            (struct cb_port){devices.device[i], cb_card_read(&devices.device[i]), .bytes = -1};
    free(devices.device);
    cb_channel_broadcast(node, evidence->ports, (size_t)count * sizeof *evidence->ports);
    return evidence;
}

/* The messages that this rank would like to receive for its ports' counters. */
static int64_t wanted_messages(const struct cb_evidence *evidence)
{
    int64_t messages = 0;
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        if (port->device.active && (port->open || !evidence->same_node))
            messages =
                cb_max(messages, cb_fabric_of(port->device.kind)->software ? SOFTWARE_COUNT : DEVICE_COUNT);
    /* TCP has given the answer already, and over IPoIB it would move these counters too. */
    if (messages == 0 || 2 * evidence->large_tcp_bytes >= evidence->large_bytes)
        return 0;
    return cb_max(messages / evidence->probing_ranks, LARGE_COUNT);
}

/* Returns the messages of all the node's ranks, and learns which ports they have open. */
static int64_t pool_on_node(const struct cb_channel *node, struct cb_evidence *evidence, int64_t messages)
{
    int count = evidence->port_count;
    int64_t *values = cb_alloc(count + 1, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = evidence->ports[i].open;
    values[count] = messages;
    cb_channel_reduce(node, values, count, 1);
    cb_channel_broadcast(node, values, (size_t)(count + 1) * sizeof *values);
    for (int i = 0; i < count; i++)
        evidence->ports[i].open_on_node = values[i];
    messages = values[count];
    free(values);
    return messages;
}

/* While the payload has not shown up, a slow counter may still be about to show it. */
static void read_growth(const struct cb_evidence *evidence, const struct cb_received *before, int64_t *bytes)
{
    bool waits = true;
    for (int waited_ms = 0; waits && waited_ms < CB_SLOW_COUNTER_MS; waited_ms += CB_COUNTER_CACHE_MS) {
        poll(NULL, 0, CB_COUNTER_CACHE_MS);
        int64_t seen = 0;
        waits = false;
        for (int i = 0; i < evidence->port_count; i++) {
            const struct cb_port *port = &evidence->ports[i];
            bytes[i] = port->device.active ? cb_received_bytes_since(&port->device, &before[i]) : -1;
            seen += port->open_on_node ? cb_max(bytes[i], 0) : 0;
            waits |= port->open_on_node && bytes[i] >= 0 && cb_counters_are_slow(&port->device);
        }
        waits &= seen < evidence->device_payload_bytes;
    }
}

/* All the node's ranks receive between the same two readings, since each may have a port of its own. */
static void watch_ports(const struct pair *pair, struct cb_evidence *evidence)
{
    const struct cb_channel *node = pair->node;
    int count = evidence->port_count;
    int64_t messages = cb_channel_max(&pair->transfer->team.all, wanted_messages(evidence));
    int64_t node_messages = pool_on_node(node, evidence, messages);
    if (node_messages == 0)
        return;
    evidence->device_payload_bytes = (evidence->same_node ? messages : node_messages) * LARGE_BYTES;

    struct cb_received *before = cb_alloc(count, sizeof *before);
    int64_t *bytes = cb_alloc(count, sizeof *bytes);
    if (cb_channel_is_root(node)) {
        /* What many ranks have sent so far must not turn up late, among the payload. */
        bool slow = false;
        for (int i = 0; i < count; i++)
            slow |= evidence->ports[i].open_on_node && cb_counters_are_slow(&evidence->ports[i].device);
        poll(NULL, 0, slow && node->count > 1 ? CB_SLOW_COUNTER_MS : CB_COUNTER_CACHE_MS);
        for (int i = 0; i < count; i++)
            if (evidence->ports[i].device.active)
                before[i] = cb_received_read(&evidence->ports[i].device);
    }
    cb_channel_max(node, 0);
    if (messages > 0)
        carry(pair, LARGE_BYTES, 1, (int)messages);
    cb_channel_max(node, 0);
    if (cb_channel_is_root(node))
        read_growth(evidence, before, bytes);
    cb_channel_broadcast(node, bytes, (size_t)count * sizeof *bytes);
    for (int i = 0; i < count; i++)
        evidence->ports[i].bytes = bytes[i];
    free(before);
    free(bytes);
}

struct cb_evidence *cb_probe(struct cb_transfer *transfer, int peer, const struct cb_channel *node)
{
    const struct cb_placement *placement = &transfer->job->placement;
    struct cb_evidence *evidence = list_ports(node);
    evidence->rank = placement->rank;
    evidence->peer = peer;
    evidence->same_node = placement->node_of[peer] == placement->node_of[placement->rank];
    evidence->probing_ranks = node->count;
    MPI_Comm_size(placement->node_comm, &evidence->node_ranks);

    struct pair pair = {transfer, peer, node};
    /* Connections are made at first use, often with the help of TCP. */
    carry(&pair, SMALL_BYTES, 1, 2);
    carry(&pair, LARGE_BYTES / 2, 1, 1);
    watch_sockets(&pair, evidence);
    cb_stack_read(&evidence->stack, evidence->same_node);
    cb_mark_open_ports(evidence->ports, evidence->port_count);
    struct cb_cpu_set cpus = cb_own_cpus();
    for (int i = 0; i < evidence->port_count; i++)
        evidence->ports[i].far = cb_cpu_sets_are_apart(&cpus, &evidence->ports[i].card.near_cpus);
    watch_ports(&pair, evidence);
    watch_copies(&pair, evidence);
    cb_hint(evidence);
    if (cb_gpu_path_of(evidence) == CB_GPU_STAGED)
        cb_gpu_hint(evidence);
    return evidence;
}

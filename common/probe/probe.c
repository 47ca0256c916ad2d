/* probe.h explains the method. Here "device" means an RDMA card, as in /sys. The constant CB_ON_DEVICE is the
 * one exception: it is OSU's word for GPU memory. */
#include "common/probe/probe.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/fabric/gpu_path.h"
#include "common/fabric/hints.h"
#include "common/fabric/ip_counters.h"
#include "common/fabric/open_ports.h"
#include "common/fabric/port_counters.h"
#include "common/layers/open.h"
#include "common/messages.h"
#include "common/probe/gpu_probe.h"

#include <poll.h>

/* Small and large messages may take different transports, so the probe sends both. A small message is below
 * any library's eager limit, and a large one is above it. The counts make each payload much larger than the
 * library's own control messages. */
#define SMALL_BYTES 128
#define LARGE_BYTES CB_MIB
enum { SMALL_COUNT = 128, LARGE_COUNT = 2 };

/* The large messages that a node receives for its ports' counters. A port counts the whole host's traffic, so
 * the payload must stand out from that of other jobs. Software RDMA gets fewer, because it is slow and its
 * counters see nothing but RDMA. */
enum { PORT_COUNT = 64, SOFTWARE_PORT_COUNT = 4 };

struct pair {
    struct cb_transfer *transfer;
    int peer;
    const struct cb_channel *node; /* the ranks of this node that are probing */
};

/* Each rank in turn sends the other `iterations` windows of messages. Returns the bytes that each rank
 * received. */
static int64_t exchange(const struct pair *pair, int64_t bytes, int window, int iterations)
{
    bool lower = pair->transfer->job->world.rank < pair->peer;
    for (int turn = 0; turn < 2; turn++) {
        cb_transfer_begin(pair->transfer, pair->transfer->probe_operation, pair->peer, lower == (turn == 0),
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

/* Sends the small and the large payload, and notes what the sockets and the interfaces received. */
static void watch_sockets(const struct pair *pair, struct cb_evidence *evidence)
{
    if (!sockets_can_be_watched(pair)) {
        evidence->small_tcp_bytes = evidence->large_tcp_bytes = evidence->interface_bytes = -1;
        return;
    }
    int64_t tcp_before_small = cb_tcp_received_bytes();
    evidence->small_bytes = exchange(pair, SMALL_BYTES, SMALL_COUNT, 1);
    int64_t tcp_before_large = cb_tcp_received_bytes();
    evidence->small_tcp_bytes = cb_counter_growth(tcp_before_small, tcp_before_large);

    int64_t interfaces_before = cb_interfaces_received_bytes(evidence->same_node);
    int64_t ip_before = cb_ip_received_bytes();
    evidence->large_bytes = exchange(pair, LARGE_BYTES, 1, LARGE_COUNT);
    evidence->large_tcp_bytes = cb_counter_growth(tcp_before_large, cb_tcp_received_bytes());
    evidence->interface_bytes =
        cb_counter_growth(interfaces_before, cb_interfaces_received_bytes(evidence->same_node));

    /* Some interfaces count their port's RDMA traffic too, as mlx5's do in switchdev mode. So count no more
     * than the kernel's IP stack has received. */
    int64_t ip_bytes = cb_counter_growth(ip_before, cb_ip_received_bytes());
    if (ip_bytes >= 0)
        evidence->interface_bytes = cb_min(evidence->interface_bytes, ip_bytes);
}

/* If a buffer is in GPU memory, sends the large payload again and counts the library's copies of it.
 * Managed memory is not watched, since it moves by page faults, which the hooks do not see. */
static void watch_gpu_copies(const struct pair *pair, struct cb_evidence *evidence)
{
    const struct cb_job *job = pair->transfer->job;
    const struct cb_gpu_settings *gpu = &pair->transfer->gpu;
    if (gpu->places[0] != CB_ON_DEVICE && gpu->places[1] != CB_ON_DEVICE)
        return;
    evidence->gpu.copies_visible = gpu->own_place != CB_ON_DEVICE || cb_gpu_copies_are_visible(job);
    cb_gpu_copies_begin();
    evidence->gpu.bytes = exchange(pair, LARGE_BYTES, 1, LARGE_COUNT);
    evidence->gpu.copies = cb_gpu_copies_end();
    cb_gpu_evidence_sum(&evidence->gpu, &pair->transfer->team.all);
    /* Between a GPU and the host of one node, a copy to host memory is the delivery itself, and not
     * staging. */
    if (gpu->places[0] != gpu->places[1] && evidence->same_node)
        evidence->gpu.bytes = 0;
}

/* Allocates the evidence, with the node's RDMA ports in it. Only one rank of the node reads sysfs, because on
 * some cards each read is a call to the firmware. */
static struct cb_evidence *new_evidence(const struct cb_channel *node)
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

/* Returns this rank's share of the port payload, in messages, or 0 if it needs none. Within a node, only a
 * port that this process has open matters. */
static int64_t port_messages(const struct cb_evidence *evidence)
{
    int64_t messages = 0;
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        if (port->device.active && (port->open || !evidence->same_node))
            messages = cb_max(messages,
                              cb_fabric_of(port->device.kind)->software ? SOFTWARE_PORT_COUNT : PORT_COUNT);
    /* If TCP carried the large payload, the path is known. Over IPoIB, TCP would move the ports' counters
     * too. */
    if (messages == 0 || cb_tcp_carried_large_payload(evidence))
        return 0;
    return cb_max(messages / evidence->probing_ranks, LARGE_COUNT);
}

/* Returns the sum of `messages` over the node's probing ranks, and marks the ports that any of them has
 * open. */
static int64_t combine_on_node(const struct cb_channel *node, struct cb_evidence *evidence, int64_t messages)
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

/* Puts each port's growth since `before` into bytes[]. Some drivers refresh their counters only once a
 * second. While such a port is open and the payload has not shown up, this reads again, up to
 * CB_SLOW_COUNTER_MS. */
static void read_growth(const struct cb_evidence *evidence, const struct cb_received *before, int64_t *bytes)
{
    bool read_again = true;
    for (int waited_ms = 0; read_again && waited_ms < CB_SLOW_COUNTER_MS; waited_ms += CB_COUNTER_CACHE_MS) {
        poll(NULL, 0, CB_COUNTER_CACHE_MS);
        int64_t seen = 0;
        read_again = false;
        for (int i = 0; i < evidence->port_count; i++) {
            const struct cb_port *port = &evidence->ports[i];
            bytes[i] = port->device.active ? cb_received_bytes_since(&port->device, &before[i]) : -1;
            seen += port->open_on_node ? cb_max(bytes[i], 0) : 0;
            read_again |= port->open_on_node && bytes[i] >= 0 && cb_counters_are_slow(&port->device);
        }
        read_again &= seen < evidence->port_payload_bytes;
    }
}

/* Reads the active ports' counters before the port payload. */
static void read_baseline(const struct cb_evidence *evidence, struct cb_received *before)
{
    /* Wait until the counters include the earlier payloads, which would otherwise show up late and be taken
     * for the port payload. Those of a single rank are too small to be worth the wait for a slow
     * counter. */
    bool slow = false;
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        slow |= port->open_on_node && cb_counters_are_slow(&port->device);
    poll(NULL, 0, slow && evidence->probing_ranks > 1 ? CB_SLOW_COUNTER_MS : CB_COUNTER_CACHE_MS);
    for (int i = 0; i < evidence->port_count; i++)
        if (evidence->ports[i].device.active)
            before[i] = cb_received_read(&evidence->ports[i].device);
}

/* Sends the port payload, and notes what each RDMA port received. A library may give each rank a port of
 * its own, so all probing ranks of the node receive between the same two readings. */
static void watch_ports(const struct pair *pair, struct cb_evidence *evidence)
{
    const struct cb_channel *node = pair->node;
    int count = evidence->port_count;
    int64_t messages = cb_channel_max(&pair->transfer->team.all, port_messages(evidence));
    int64_t node_messages = combine_on_node(node, evidence, messages);
    if (node_messages == 0)
        return;
    evidence->port_payload_bytes = (evidence->same_node ? messages : node_messages) * LARGE_BYTES;

    struct cb_received *before = cb_alloc(count, sizeof *before);
    int64_t *bytes = cb_alloc(count, sizeof *bytes);
    if (cb_channel_is_root(node))
        read_baseline(evidence, before);
    /* The two reductions are barriers, which keep the payload between the readings. */
    cb_channel_max(node, 0);
    if (messages > 0)
        exchange(pair, LARGE_BYTES, 1, (int)messages);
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
    struct cb_evidence *evidence = new_evidence(node);
    evidence->rank = placement->rank;
    evidence->peer = peer;
    evidence->same_node = placement->node_of[peer] == placement->node_of[placement->rank];
    evidence->probing_ranks = node->count;
    MPI_Comm_size(placement->node_comm, &evidence->node_ranks);

    struct pair pair = {transfer, peer, node};
    /* Warm up. A library connects at first use, often over TCP, and those bytes must not count as the
     * path. */
    exchange(&pair, SMALL_BYTES, 1, 2);
    exchange(&pair, LARGE_BYTES / 2, 1, 1);
    watch_sockets(&pair, evidence);
    if (transfer->layer.raw)
        cb_layer_read_stack(transfer->layer.raw, evidence->same_node, &evidence->stack);
    else
        cb_stack_read(&evidence->stack, evidence->same_node);
    cb_mark_open_ports(evidence->ports, evidence->port_count);
    struct cb_cpu_set cpus = cb_own_cpus();
    for (int i = 0; i < evidence->port_count; i++)
        evidence->ports[i].far = cb_cpu_sets_are_apart(&cpus, &evidence->ports[i].card.near_cpus);
    watch_ports(&pair, evidence);
    watch_gpu_copies(&pair, evidence);
    if (!transfer->layer.raw)
        cb_find_hint(evidence);
    if (cb_gpu_path_of(evidence) == CB_GPU_STAGED)
        cb_gpu_find_cause(evidence);
    return evidence;
}

#include "common/transport/probe.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/simulator.h"
#include "common/base/watchdog.h"
#include "common/transport/counters.h"
#include "common/transport/devices.h"
#include "common/transport/hints.h"
#include "common/transport/stack.h"

#include <poll.h>

/* Small and large messages may take different lanes. */
enum { SMALL_BYTES = 128, SMALL_COUNT = 128, LARGE_COUNT = 2 };
#define LARGE_BYTES CB_MIB
/* Device counters are the whole host's, so the payload must stand out from other traffic. */
enum { DEVICE_COUNT = 64 };

struct pair {
    const struct cb_link *link;
    int peer;
    char *buffer;
};

static void bounce(const struct pair *pair, int64_t bytes, int count)
{
    bool first = pair->link->rank < pair->peer;
    for (int turn = !first; turn < 2 * count + !first; turn++) {
        if (turn % 2 == 0)
            cb_link_send(pair->link, pair->peer, pair->buffer, (size_t)bytes);
        else
            cb_link_recv(pair->link, pair->peer, pair->buffer, (size_t)bytes);
        cb_watchdog_feed();
    }
}

/* Returns the payload. An empty exchange comes first, so that none of it arrives before the peer's reading.
 */
static int64_t carry(const struct pair *pair, int64_t bytes, int count)
{
    bounce(pair, 0, 1);
    bounce(pair, bytes, count);
    return bytes * count;
}

static void watch_sockets(const struct pair *pair, struct cb_evidence *evidence)
{
    int64_t first = cb_tcp_received_bytes();
    evidence->small_bytes = carry(pair, SMALL_BYTES, SMALL_COUNT);
    int64_t second = cb_tcp_received_bytes(), interfaces = cb_interfaces_received_bytes(evidence->same_node);
    evidence->large_bytes = carry(pair, LARGE_BYTES, LARGE_COUNT);
    evidence->small_tcp_bytes = cb_counter_growth(first, second);
    evidence->large_tcp_bytes = cb_counter_growth(second, cb_tcp_received_bytes());
    evidence->interface_bytes =
        cb_counter_growth(interfaces, cb_interfaces_received_bytes(evidence->same_node));
}

/* Sums over rails. */
static void read_device_bytes(struct cb_devices *devices, int64_t bytes[CB_PATH_KINDS])
{
    poll(NULL, 0, CB_COUNTER_CACHE_MS);
    cb_devices_read_rdma(devices);
    for (int kind = 0; kind < CB_PATH_KINDS; kind++)
        bytes[kind] = -1;
    for (const struct cb_device *device = devices->device; device < devices->device + devices->count;
         device++)
        if (device->received_bytes >= 0)
            bytes[device->kind] = cb_max(bytes[device->kind], 0) + device->received_bytes;
}

static void watch_devices(const struct pair *pair, int count, struct cb_evidence *evidence)
{
    struct cb_devices devices;
    cb_devices_read_rdma(&devices);
    bool worth_it = false, peer_finds_so;
    for (int kind = 0; kind < CB_PATH_KINDS; kind++)
        evidence->devices[kind].bytes = -1;
    for (const struct cb_device *device = devices.device; device < devices.device + devices.count; device++) {
        struct cb_device_evidence *seen = &evidence->devices[device->kind];
        seen->open = seen->present ? seen->open : cb_device_is_open(device->kind);
        seen->present = true;
        seen->active |= device->active;
        worth_it |= device->received_bytes >= 0 && (seen->open || !evidence->same_node);
    }
    cb_hint(evidence, &devices);

    /* TCP has given the answer already, and over IPoIB it would move these counters too. */
    worth_it &= 2 * evidence->large_tcp_bytes < evidence->large_bytes;
    bool first = pair->link->rank < pair->peer;
    if (first)
        cb_link_send(pair->link, pair->peer, &worth_it, sizeof worth_it);
    cb_link_recv(pair->link, pair->peer, &peer_finds_so, sizeof peer_finds_so);
    if (!first)
        cb_link_send(pair->link, pair->peer, &worth_it, sizeof worth_it);
    if (!worth_it && !peer_finds_so)
        return;

    int64_t before[CB_PATH_KINDS], after[CB_PATH_KINDS];
    read_device_bytes(&devices, before);
    evidence->device_payload_bytes = carry(pair, LARGE_BYTES, count);
    read_device_bytes(&devices, after);
    for (int kind = 0; kind < CB_PATH_KINDS; kind++)
        evidence->devices[kind].bytes = cb_counter_growth(before[kind], after[kind]);
}

void cb_probe(const struct cb_link *link, int peer, bool same_node, int at_once, struct cb_evidence *evidence)
{
    *evidence = (struct cb_evidence){.rank = link->rank, .peer = peer, .same_node = same_node};
    if (!CB_OWN_PROCESS) {
        evidence->small_tcp_bytes = evidence->large_tcp_bytes = evidence->interface_bytes = -1;
        return;
    }
    struct pair pair = {link, peer, cb_alloc(LARGE_BYTES, 1)};
    /* Connections are made at first use, often with the help of TCP. */
    bounce(&pair, SMALL_BYTES, 2);
    bounce(&pair, LARGE_BYTES / 2, 1);
    watch_sockets(&pair, evidence);
    cb_stack_read(&evidence->stack, same_node);
    watch_devices(&pair, (int)cb_max(DEVICE_COUNT / at_once, LARGE_COUNT), evidence);
    free(pair.buffer);
}

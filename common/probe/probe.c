#include "common/probe/probe.h"

#include "common/base/numbers.h"
#include "common/base/simulator.h"
#include "common/fabric/counters.h"
#include "common/fabric/devices.h"
#include "common/fabric/hints.h"
#include "common/fabric/stack.h"
#include "common/messages.h"

#include <poll.h>

/* Small and large messages may take different transports. */
enum { SMALL_BYTES = 128, SMALL_COUNT = 128, LARGE_COUNT = 2 };
#define LARGE_BYTES CB_MIB
/* Device counters are the whole host's, so the payload must stand out from other traffic. */
enum { DEVICE_COUNT = 64 };

struct pair {
    struct cb_transfer *transfer;
    int peer;
};

/* Each rank sends the other a window of messages, some times over. Returns the bytes that each received. */
static int64_t carry(const struct pair *pair, int64_t bytes, int window, int rounds)
{
    bool lower = pair->transfer->job.world.rank < pair->peer;
    for (int turn = 0; turn < 2; turn++) {
        cb_transfer_begin(pair->transfer, &cb_stream, pair->peer, lower == (turn == 0),
                          (struct cb_point){bytes, .window = window}, false);
        cb_transfer_run(pair->transfer, rounds, false);
        cb_transfer_end(pair->transfer);
    }
    return bytes * window * rounds;
}

static void watch_sockets(const struct pair *pair, struct cb_evidence *evidence)
{
    int64_t first = cb_tcp_received_bytes();
    evidence->small_bytes = carry(pair, SMALL_BYTES, SMALL_COUNT, 1);
    int64_t second = cb_tcp_received_bytes(), interfaces = cb_interfaces_received_bytes(evidence->same_node);
    evidence->large_bytes = carry(pair, LARGE_BYTES, 1, LARGE_COUNT);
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
    bool worth_it = false;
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
    if (!cb_channel_max(&pair->transfer->team.all, worth_it))
        return;

    int64_t before[CB_PATH_KINDS], after[CB_PATH_KINDS];
    read_device_bytes(&devices, before);
    evidence->device_payload_bytes = carry(pair, LARGE_BYTES, 1, count);
    read_device_bytes(&devices, after);
    for (int kind = 0; kind < CB_PATH_KINDS; kind++)
        evidence->devices[kind].bytes = cb_counter_growth(before[kind], after[kind]);
}

void cb_probe(struct cb_transfer *transfer, int peer, bool same_node, int at_once,
              struct cb_evidence *evidence)
{
    *evidence = (struct cb_evidence){.rank = transfer->job.world.rank, .peer = peer, .same_node = same_node};
    if (!CB_OWN_PROCESS) {
        evidence->small_tcp_bytes = evidence->large_tcp_bytes = evidence->interface_bytes = -1;
        return;
    }
    struct pair pair = {transfer, peer};
    /* Connections are made at first use, often with the help of TCP. */
    carry(&pair, SMALL_BYTES, 1, 2);
    carry(&pair, LARGE_BYTES / 2, 1, 1);
    watch_sockets(&pair, evidence);
    cb_stack_read(&evidence->stack, same_node);
    watch_devices(&pair, (int)cb_max(DEVICE_COUNT / at_once, LARGE_COUNT), evidence);
}

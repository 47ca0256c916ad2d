#include "suite/check/pair_test.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/fabric/devices.h"
#include "common/fabric/expect.h"
#include "common/probe/probe.h"

#include <math.h>
#include <string.h>

static void find_path(const struct cb_traffic *traffic, const struct cb_settings *settings,
                      struct cb_end *end)
{
    struct cb_evidence evidence;
    /* As cb's own traffic, which a profiler does not count as the test's. */
    struct cb_transfer *transfer = traffic->transfer;
    MPI_Comm tests = transfer->comm;
    transfer->comm = transfer->job.world.comm;
    cb_probe(transfer, traffic->peer, false, 1, &evidence);
    transfer->comm = tests;
    end->path = cb_path_judge(&evidence);

    char word[CB_MAX_EXPECTATION], seen[CB_MAX_WHY];
    end->expectation = cb_expect_path(settings, &evidence, word);
    cb_path_explain(&evidence, seen, sizeof seen);
    if (end->expectation != CB_OK)
        cb_text_append(end->why, sizeof end->why,
                       end->expectation == CB_UNEXPECTED ? "expected %s, but " : "cannot confirm %s: ", word);
    cb_text_append(end->why, sizeof end->why, "%s%s%s", seen, evidence.hint[0] ? ". " : "", evidence.hint);
}

static void read_devices(struct cb_devices *devices, enum cb_path_kind path)
{
    devices->count = 0;
    if (!CB_OWN_PROCESS)
        return;
    if (path != CB_PATH_UNKNOWN && !cb_path_is_rdma(path)) {
        cb_devices_read_interfaces(devices);
        return;
    }
    cb_devices_read_rdma(devices);
    if (devices->count > 0) {
        cb_sleep(CB_COUNTER_CACHE_MS * CB_MS);
        cb_devices_read_rdma(devices);
    }
}

/* Only devices on the path count: all rails of an RDMA fabric, or the interface that received the most.
 * If the path is unknown, the errors of any RDMA device may be its own. */
static void compare_devices(const struct cb_devices *before, const struct cb_devices *after,
                            struct cb_end *end)
{
    int64_t most_bytes = CB_CHECK_MESSAGE_BYTES - 1;
    end->errors = -1;
    for (int i = 0; i < before->count && i < after->count; i++) {
        const struct cb_device *old = &before->device[i], *device = &after->device[i];
        if (strcmp(old->name, device->name) != 0)
            continue;
        int64_t errors = cb_counter_growth(old->errors, device->errors);
        int64_t bytes = cb_counter_growth(old->received_bytes, device->received_bytes);
        if (device->kind == CB_PATH_IP) {
            if (bytes <= most_bytes)
                continue;
            most_bytes = bytes;
            end->errors = errors;
            end->gbit_per_s = device->gbit_per_s;
        } else if (device->active && (device->kind == end->path.kind || end->path.kind == CB_PATH_UNKNOWN)) {
            end->errors = errors < 0 ? end->errors : cb_max(end->errors, 0) + errors;
            end->gbit_per_s += device->kind == end->path.kind ? device->gbit_per_s : 0;
        }
    }
}

void cb_pair_test(struct cb_traffic *traffic, const struct cb_settings *settings, bool leads,
                  const struct cb_path *known, struct cb_end *end)
{
    *end = (struct cb_end){0};
    if (known)
        end->path = *known;
    else
        find_path(traffic, settings, end);

    struct cb_devices *devices = cb_alloc(2, sizeof *devices);
    read_devices(&devices[0], end->path.kind);
    cb_traffic_verify(traffic, leads);
    end->latency_us = cb_traffic_latency_us(traffic, leads);
    double there = cb_traffic_mb_per_s(traffic, leads), back = cb_traffic_mb_per_s(traffic, !leads);
    end->mb_per_s = leads ? there : back;
    end->wrong_bytes = traffic->wrong_bytes;
    read_devices(&devices[1], end->path.kind);
    compare_devices(&devices[0], &devices[1], end);
    free(devices);
}

/* Proof of a slow path outweighs doubt, which outweighs the other end's good news. */
static int path_severity(enum cb_path_kind kind)
{
    return cb_path_is_rdma(kind) ? 0 : kind == CB_PATH_UNKNOWN ? 1 : 2;
}

static int severity(const struct cb_end *end)
{
    int expectation = end->expectation == CB_UNEXPECTED ? 2 : end->expectation == CB_UNCONFIRMED;
    return 3 * expectation + path_severity(end->path.kind);
}

bool cb_end_is_worse(const struct cb_end *one, const struct cb_end *other)
{
    return severity(one) > severity(other);
}

struct cb_outcome cb_pair_outcome(const struct cb_end ends[2])
{
    const struct cb_end *worse = &ends[cb_end_is_worse(&ends[1], &ends[0])];
    return (struct cb_outcome){
        .path = worse->path,
        .expectation = worse->expectation,
        .latency_us = ends[0].latency_us,
        .mb_per_s = {ends[0].mb_per_s, ends[1].mb_per_s},
        .wrong_bytes = {ends[0].wrong_bytes, ends[1].wrong_bytes},
        .errors = {ends[0].errors, ends[1].errors},
        .gbit_per_s = fmin(ends[0].gbit_per_s, ends[1].gbit_per_s),
    };
}

#include "suite/congestion/traffic.h"

#include "collective/collective.h"
#include "pt2pt/pt2pt.h"
#include "suite/congestion/operations.h"

/* GPCNeT's incast lets the senders run ahead of the receiver without limit, which leaves no moment at which
 * its traffic is known to have drained. Ours are acknowledged after this many messages. */
enum { INCAST_WINDOW = 8 };

/* clang-format off */
#define RING_BANDWIDTH .size = CB_BANDWIDTH_SIZE, .window = CB_RING_WINDOW, .result = CB_RING_BANDWIDTH
#define RING_LATENCY .size = CB_LATENCY_SIZE, .window = 1, .result = CB_HALF_TIME
#define FAN(messages) .size = CB_CONGESTOR_SIZE, .window = (messages), .result = CB_FAN_BANDWIDTH

static const struct cb_traffic_kind
    latency     = {"ring-latency",      "RR Two-sided Lat",     &cb_ring,             RING_LATENCY},
    get_latency = {"ring-get-latency",  "RR Get Lat",           &cb_ring_get,         RING_LATENCY},
    stream      = {"ring-stream",       "RR Two-sided BW",      &cb_ring,             RING_BANDWIDTH},
    put_stream  = {"ring-put-stream",   "RR Put BW",            &cb_ring_put,         RING_BANDWIDTH},
    bandwidth   = {"ring-bandwidth",    "RR Two-sided BW+Sync", &cb_ring_and_barrier, RING_BANDWIDTH},
    natural     = {"natural-stream",    "Nat Two-sided BW",     &cb_ring,             RING_BANDWIDTH, .natural_ring = true},
    allreduce   = {"allreduce",         "Multiple Allreduce",   &cb_allreduce,        CB_ALLREDUCE_SIZE, .window = 1},
    alltoall    = {"alltoall",          "Multiple Alltoall",    &cb_alltoall,         FAN(1)};

const struct cb_traffic_kind cb_congestor_kinds[CB_CONGESTORS] = {
    [CB_ALLTOALL]   = {"alltoall",   .operation = &cb_alltoall,   FAN(1)},
    [CB_INCAST]     = {"incast",     .operation = &cb_fan_in,     FAN(INCAST_WINDOW)},
    [CB_PUT_INCAST] = {"put-incast", .operation = &cb_put_incast, FAN(1)},
    [CB_GET_BCAST]  = {"get-bcast",  .operation = &cb_get_bcast,  FAN(1)},
};
/* clang-format on */

const struct cb_test_list cb_victim_tests = {3, {&latency, [CB_BANDWIDTH_TEST] = &bandwidth, &allreduce}};
const struct cb_test_list cb_network_tests = {
    8, {&latency, &get_latency, &stream, &put_stream, &bandwidth, &natural, &allreduce, &alltoall}};

double cb_traffic_bytes(const struct cb_traffic_kind *kind, const struct cb_congestion_settings *own,
                        int group_size)
{
    int partners = kind->result == CB_RING_BANDWIDTH  ? 2
                   : kind->result == CB_FAN_BANDWIDTH ? group_size - 1
                                                      : 0;
    return (double)own->bytes[kind->size] * kind->window * partners;
}

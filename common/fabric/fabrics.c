#include "common/fabric/fabrics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VERBS_FILES "/dev/infiniband/uverbs"
#define VERBS_ERRORS                                                                                         \
    "counters/symbol_error counters/port_rcv_errors counters/link_downed counters/link_error_recovery "      \
    "counters/local_link_integrity_errors counters/port_xmit_discards hw_counters/packet_seq_err "           \
    "hw_counters/local_ack_timeout_err hw_counters/rx_drops hw_counters/retrans_pkts "                       \
    "hw_counters/unresponsive_remote_events"

static void advise_on_psm2(char *text, size_t capacity)
{
    const char *devices = getenv("PSM2_DEVICES");
    if (devices && *devices && !strstr(devices, "hfi"))
        snprintf(text, capacity, "PSM2_DEVICES=%.60s leaves out hfi: unset it", devices);
}

const struct cb_fabric cb_fabrics[] = {
    {
        .name = "efa",
        .title = "EFA",
        .drivers = "efa",
        .device_files = VERBS_FILES,
        .received = "hw_counters/rx_bytes",
        .received_parts =
            "hw_counters/recv_bytes hw_counters/rdma_read_bytes hw_counters/rdma_write_recv_bytes",
        .errors = VERBS_ERRORS,
        .bytes_a_count = 1,
        .providers = "efa efa-direct",
        .ucx_transports = "srd",
    },
    {
        .name = "opa",
        .title = "Omni-Path",
        .drivers = "hfi1 hfi2",
        .device_files = VERBS_FILES " /dev/hfi",
        .received = "counters/port_rcv_data",
        .errors = VERBS_ERRORS,
        .bytes_a_count = 8,
        .providers = "psm2 opx",
        .mtls = "psm2",
        .stack_word = "psm2",
        .variables = "PSM HFI_",
        .advise = advise_on_psm2,
    },
    {
        .name = "ib",
        .title = "InfiniBand or RoCE",
        .device_files = VERBS_FILES,
        .received = "counters/port_rcv_data",
        .errors = VERBS_ERRORS,
        .bytes_a_count = 4,
        .pml = "ucx",
    },
    {
        .name = "cxi",
        .title = "Slingshot",
        .sysfs_pattern = "/sys/class/cxi/cxi*",
        .device_files = "/dev/cxi",
        .received = "device/telemetry/hni_sts_rx_ok_octets",
        .errors = "device/telemetry/hni_pcs_uncorrected_cw device/telemetry/pct_spt_timeouts "
                  "device/telemetry/pct_sct_timeouts device/telemetry/pct_tct_timeouts",
        .bytes_a_count = 1,
        .providers = "cxi",
    },
};

const struct cb_fabric *cb_fabric_named(const char *word)
{
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++)
        if (strcasecmp(word, fabric->name) == 0 ||
            (fabric->stack_word && strcasecmp(word, fabric->stack_word) == 0))
            return fabric;
    return NULL;
}

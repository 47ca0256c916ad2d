#include "common/fabric/fabrics.h"

#include "common/base/host.h"
#include "common/base/text.h"
#include "common/fabric/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VERBS_FILES "/dev/infiniband/uverbs"
#define LINK_ERRORS                                                                                          \
    "counters/symbol_error counters/port_rcv_errors counters/link_downed counters/link_error_recovery "      \
    "counters/local_link_integrity_errors counters/port_xmit_discards"

/* The two generations of Slingshot cards differ. Cassini 1 has texts such as "up" and "BS_200G" under port/.
 * Cassini 2 has numbers such as 1 and 400000 under properties/. */
static struct cb_link read_slingshot_link(const char *folder)
{
    char state[32], speed[32];
    int64_t up = cb_sysfs_count(folder, "device/properties/link");
    int64_t mbit_per_s = cb_sysfs_count(folder, "device/properties/speed");
    struct cb_link link = {up >= 0, up > 0, mbit_per_s > 0 ? (double)mbit_per_s / 1000 : 0};
    if (cb_sysfs_text(state, sizeof state, folder, "device/port/link") && !cb_text_after(state, "NOT ")) {
        link.known = true;
        link.up = strcmp(state, "up") == 0;
    }
    if (cb_sysfs_text(speed, sizeof speed, folder, "device/port/speed") && strchr(speed, '_'))
        link.gbit_per_s = strtod(strchr(speed, '_') + 1, NULL);
    return link;
}

static void advise_on_psm2(char *text, size_t capacity)
{
    const char *devices = cb_host_variable("PSM2_DEVICES");
    if (devices && *devices && !strstr(devices, "hfi"))
        snprintf(text, capacity, "PSM2_DEVICES=%.60s leaves out hfi: unset it", devices);
}

const struct cb_fabric cb_fabrics[] = {
    {
        .name = "efa",
        .title = "EFA",
        .drivers = "efa",
        .device_files = VERBS_FILES,
        .received = {{"hw_counters/rx_bytes", 1},
                     {"hw_counters/recv_bytes hw_counters/rdma_read_bytes hw_counters/rdma_write_recv_bytes",
                      1}},
        .errors = "hw_counters/rx_drops hw_counters/retrans_pkts hw_counters/unresponsive_remote_events",
        .providers = "efa",
        .ucx_transports = "srd",
    },
    {
        .name = "opa",
        .title = "Omni-Path",
        .drivers = "hfi1 hfi2",
        .device_files = VERBS_FILES " /dev/hfi",
        /* It counts flits. Their size of 8 bytes has not been confirmed on hardware. */
        .received = {{"counters/port_rcv_data", 8}},
        .errors = LINK_ERRORS,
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
        /* The standard counter, which counts words of 4 bytes; then Broadcom's, and Intel's. */
        .received = {{"counters/port_rcv_data", 4},
                     {"hw_counters/rx_bytes", 1},
                     {"hw_counters/ip4InOctets hw_counters/ip6InOctets", 1}},
        .errors =
            LINK_ERRORS " hw_counters/packet_seq_err hw_counters/local_ack_timeout_err "
                        "hw_counters/rx_roce_errors hw_counters/rx_roce_discards hw_counters/to_retransmits "
                        "hw_counters/seq_err_naks_rcvd hw_counters/RetransSegs hw_counters/tcpRetransSegs "
                        "hw_counters/InProtoErrors hw_counters/ip4InDiscards",
        .slow_drivers = "bnxt_en",
        .pml = "ucx",
    },
    {
        .name = "cxi",
        .title = "Slingshot",
        .sysfs_pattern = "/sys/class/cxi/cxi*",
        .device_files = "/dev/cxi",
        .read_link = read_slingshot_link,
        .firmware = "device/uc/qspi_blob_version",
        .received = {{"device/telemetry/hni_sts_rx_ok_octets", 1}},
        .errors = "device/telemetry/hni_pcs_uncorrected_cw device/telemetry/pct_spt_timeouts "
                  "device/telemetry/pct_sct_timeouts device/telemetry/pct_tct_timeouts",
        .providers = "cxi",
    },
    {
        .name = "soft-rdma",
        .title = "software RDMA",
        .device_files = VERBS_FILES,
        .software = true,
        /* This is Soft-RoCE's counter. Soft-iWARP has none. */
        .received = {{"hw_counters/rcvd_pkts", CB_UNIT_PACKET}},
        .errors = "hw_counters/completer_retry_err hw_counters/duplicate_request hw_counters/rcvd_seq_err",
        .pml = "ucx",
    },
};

const char *cb_path_kind_name(enum cb_path_kind kind)
{
    static const char *const names[] = {"unknown", "intra-node", "shm", "tcp", "mixed", "ip"};
    return kind >= CB_PATH_RDMA ? cb_fabric_of(kind)->name : names[kind];
}

const struct cb_fabric *cb_fabric_named(const char *word)
{
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++)
        if (strcasecmp(word, fabric->name) == 0 ||
            (fabric->stack_word && strcasecmp(word, fabric->stack_word) == 0))
            return fabric;
    return NULL;
}

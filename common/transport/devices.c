#include "common/transport/devices.h"

#include "common/base/numbers.h"
#include "common/base/simulator.h"
#include "common/base/text.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *cb_sysroot(void)
{
    const char *root = getenv("CB_SYSROOT");
    return root ? root : "";
}

/* Slingshot's counters read "value@time". */
static int64_t counter(const char *folder, const char *name)
{
    char text[64];
    bool readable = cb_text_read(text, sizeof text, "%s/%s", folder, name) && isdigit((unsigned char)text[0]);
    return readable ? (int64_t)(strtoull(text, NULL, 10) & INT64_MAX >> 4) : -1;
}

/* Of those that can be read, in a list that ends with NULL; -1 if none can. */
static int64_t sum_of(const char *folder, const char *const *names)
{
    int64_t sum = -1;
    for (; *names; names++) {
        int64_t value = counter(folder, *names);
        if (value >= 0)
            sum = cb_max(sum, 0) + value;
    }
    return sum;
}

/* By the driver's link, since udev may give a device any name. */
static void read_driver(struct cb_device *device, const char *folder, int folder_length)
{
    char link[PATH_MAX], target[PATH_MAX] = "";
    snprintf(link, sizeof link, "%.*s/device/driver", folder_length, folder);
    if (readlink(link, target, sizeof target - 1) > 0)
        snprintf(device->driver, sizeof device->driver, "%.23s",
                 strrchr(target, '/') ? strrchr(target, '/') + 1 : target);
}

static const char *last_part(const char *path)
{
    return strrchr(path, '/') + 1;
}

static int64_t verbs_received_bytes(enum cb_path_kind kind, const char *port)
{
    static const char *const efa_by_operation[] = {"hw_counters/recv_bytes", "hw_counters/rdma_read_bytes",
                                                   "hw_counters/rdma_write_recv_bytes", NULL};
    if (kind == CB_PATH_EFA)
        return cb_max(counter(port, "hw_counters/rx_bytes"), sum_of(port, efa_by_operation));
    /* InfiniBand counts words of four bytes; hfi1 puts its flits of eight in the same file. */
    int64_t units = counter(port, "counters/port_rcv_data");
    return units < 0 ? -1 : units * (kind == CB_PATH_OPA ? 8 : 4);
}

/* `port` is .../infiniband/DEVICE/ports/N. */
static bool read_verbs_port(struct cb_device *device, const char *port)
{
    static const char *const errors[] = {"counters/symbol_error",
                                         "counters/port_rcv_errors",
                                         "counters/link_downed",
                                         "counters/link_error_recovery",
                                         "counters/local_link_integrity_errors",
                                         "counters/port_xmit_discards",
                                         "hw_counters/packet_seq_err",
                                         "hw_counters/local_ack_timeout_err",
                                         "hw_counters/rx_drops",
                                         "hw_counters/retrans_pkts",
                                         "hw_counters/unresponsive_remote_events",
                                         NULL};
    const char *number = last_part(port), *name_end = number - strlen("/ports/"), *name = name_end;
    while (name[-1] != '/')
        name--;
    snprintf(device->name, sizeof device->name, "%.*s:%s", (int)(name_end - name), name, number);
    read_driver(device, port, (int)(name_end - port));
    device->kind = strcmp(device->driver, "efa") == 0           ? CB_PATH_EFA
                   : cb_text_lists("hfi1 hfi2", device->driver) ? CB_PATH_OPA
                                                                : CB_PATH_IB;
    char text[64];
    /* "4: ACTIVE" and "100 Gb/sec (4X EDR)" */
    if (cb_text_read(text, sizeof text, "%s/state", port))
        snprintf(device->state, sizeof device->state, "%.15s", text + strspn(text, "0123456789: "));
    device->active = strcmp(device->state, "ACTIVE") == 0;
    if (cb_text_read(text, sizeof text, "%s/rate", port))
        device->gbit_per_s = strtod(text, NULL);
    device->received_bytes = verbs_received_bytes(device->kind, port);
    device->errors = sum_of(port, errors);
    /* Software RDMA has no driver of its own, and is no fabric. */
    return device->driver[0] != '\0';
}

static bool read_slingshot(struct cb_device *device, const char *folder)
{
    static const char *const errors[] = {
        "device/telemetry/hni_pcs_uncorrected_cw", "device/telemetry/pct_spt_timeouts",
        "device/telemetry/pct_sct_timeouts", "device/telemetry/pct_tct_timeouts", NULL};
    snprintf(device->name, sizeof device->name, "%s", last_part(folder));
    read_driver(device, folder, (int)strlen(folder));
    device->kind = CB_PATH_CXI;
    /* The link's state is not read, so it is never held against the device. */
    device->active = true;
    device->received_bytes = counter(folder, "device/telemetry/hni_sts_rx_ok_octets");
    device->errors = sum_of(folder, errors);
    return true;
}

static bool read_interface(struct cb_device *device, const char *folder)
{
    static const char *const errors[] = {"statistics/rx_errors", "statistics/tx_errors", NULL};
    snprintf(device->name, sizeof device->name, "%s", last_part(folder));
    read_driver(device, folder, (int)strlen(folder));
    device->kind = CB_PATH_IP;
    cb_text_read(device->state, sizeof device->state, "%s/operstate", folder);
    device->active = strcmp(device->state, "up") == 0;
    device->gbit_per_s = (double)cb_max(counter(folder, "speed"), 0) / 1000;
    device->received_bytes = counter(folder, "statistics/rx_bytes");
    device->errors = sum_of(folder, errors);
    return device->state[0] && strcmp(device->name, "lo") != 0;
}

static void read_each(struct cb_devices *devices, const char *pattern,
                      bool (*read)(struct cb_device *, const char *))
{
    char rooted[PATH_MAX];
    snprintf(rooted, sizeof rooted, "%s%s", cb_sysroot(), pattern);
    glob_t found;
    if (!CB_OWN_PROCESS || glob(rooted, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc && devices->count < CB_MAX_DEVICES; i++) {
        devices->device[devices->count] = (struct cb_device){0};
        devices->count += read(&devices->device[devices->count], found.gl_pathv[i]);
    }
    globfree(&found);
}

void cb_devices_read_rdma(struct cb_devices *devices)
{
    devices->count = 0;
    read_each(devices, "/sys/class/cxi/cxi*", read_slingshot);
    read_each(devices, "/sys/class/infiniband/*/ports/*", read_verbs_port);
}

void cb_devices_read_interfaces(struct cb_devices *devices)
{
    devices->count = 0;
    read_each(devices, "/sys/class/net/*", read_interface);
}

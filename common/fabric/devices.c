#include "common/fabric/devices.h"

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

/* Of those in the list that can be read; -1 if none can. */
static int64_t sum_of(const char *folder, const char *names)
{
    int64_t sum = -1;
    for (char name[100]; cb_text_next_word(&names, name, sizeof name);) {
        int64_t value = counter(folder, name);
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

static void read_counters(struct cb_device *device, const char *folder)
{
    const struct cb_fabric *fabric = cb_fabric_of(device->kind);
    int64_t count = cb_max(counter(folder, fabric->received), sum_of(folder, fabric->received_parts));
    device->received_bytes = count < 0 ? -1 : count * fabric->bytes_a_count;
    device->errors = sum_of(folder, fabric->errors);
}

static enum cb_path_kind verbs_kind(const char *driver)
{
    const struct cb_fabric *found = cb_fabrics;
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++) {
        if (cb_text_lists(fabric->drivers, driver))
            return cb_path_kind_of(fabric);
        if (!fabric->drivers && !fabric->sysfs_pattern)
            found = fabric;
    }
    return cb_path_kind_of(found);
}

/* `port` is .../infiniband/DEVICE/ports/N. */
static bool read_verbs_port(struct cb_device *device, const char *port)
{
    const char *number = last_part(port), *name_end = number - strlen("/ports/"), *name = name_end;
    while (name[-1] != '/')
        name--;
    snprintf(device->name, sizeof device->name, "%.*s:%s", (int)(name_end - name), name, number);
    read_driver(device, port, (int)(name_end - port));
    device->kind = verbs_kind(device->driver);
    char text[64];
    /* "4: ACTIVE" and "100 Gb/sec (4X EDR)" */
    if (cb_text_read(text, sizeof text, "%s/state", port))
        snprintf(device->state, sizeof device->state, "%.15s", text + strspn(text, "0123456789: "));
    device->active = strcmp(device->state, "ACTIVE") == 0;
    if (cb_text_read(text, sizeof text, "%s/rate", port))
        device->gbit_per_s = strtod(text, NULL);
    read_counters(device, port);
    /* Software RDMA has no driver of its own, and is no fabric. */
    return device->driver[0] != '\0';
}

static bool read_other_port(struct cb_device *device, const char *folder)
{
    snprintf(device->name, sizeof device->name, "%s", last_part(folder));
    read_driver(device, folder, (int)strlen(folder));
    /* The link's state is not read, so it is never held against the device. */
    device->active = true;
    read_counters(device, folder);
    return true;
}

static bool read_interface(struct cb_device *device, const char *folder)
{
    snprintf(device->name, sizeof device->name, "%s", last_part(folder));
    read_driver(device, folder, (int)strlen(folder));
    cb_text_read(device->state, sizeof device->state, "%s/operstate", folder);
    device->active = strcmp(device->state, "up") == 0;
    device->gbit_per_s = (double)cb_max(counter(folder, "speed"), 0) / 1000;
    device->received_bytes = counter(folder, "statistics/rx_bytes");
    device->errors = sum_of(folder, "statistics/rx_errors statistics/tx_errors");
    return device->state[0] && strcmp(device->name, "lo") != 0;
}

static void read_each(struct cb_devices *devices, const char *pattern, enum cb_path_kind kind,
                      bool (*read)(struct cb_device *, const char *))
{
    char rooted[PATH_MAX];
    snprintf(rooted, sizeof rooted, "%s%s", cb_sysroot(), pattern);
    glob_t found;
    if (!CB_OWN_PROCESS || glob(rooted, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc && devices->count < CB_MAX_DEVICES; i++) {
        devices->device[devices->count] = (struct cb_device){.kind = kind};
        devices->count += read(&devices->device[devices->count], found.gl_pathv[i]);
    }
    globfree(&found);
}

void cb_devices_read_rdma(struct cb_devices *devices)
{
    devices->count = 0;
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++)
        if (fabric->sysfs_pattern)
            read_each(devices, fabric->sysfs_pattern, cb_path_kind_of(fabric), read_other_port);
    read_each(devices, "/sys/class/infiniband/*/ports/*", CB_PATH_UNKNOWN, read_verbs_port);
}

void cb_devices_read_interfaces(struct cb_devices *devices)
{
    devices->count = 0;
    read_each(devices, "/sys/class/net/*", CB_PATH_IP, read_interface);
}

#include "common/fabric/port_counters.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/sysfs.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FILE = 100 };

/* An IP interface is no fabric, but its counters can be described in the same way. */
static const struct cb_fabric *descriptor(enum cb_path_kind kind)
{
    static const struct cb_fabric interface = {.received = {{"statistics/rx_bytes", 1}},
                                               .errors = "statistics/rx_errors statistics/tx_errors"};
    return kind == CB_PATH_IP ? &interface : cb_fabric_of(kind);
}

bool cb_counters_are_slow(const struct cb_device *device)
{
    return cb_text_lists(descriptor(device->kind)->slow_drivers, device->driver);
}

/* Adds up counts, and skips those that are -1. The sum is -1 only if all of them are. */
static int64_t add_known(int64_t sum, int64_t count)
{
    return count < 0 ? sum : cb_max(sum, 0) + count;
}

struct cb_received cb_received_read(const struct cb_device *device)
{
    struct cb_received received;
    for (int i = 0; i < CB_MAX_BYTE_COUNTERS; i++) {
        const char *files = descriptor(device->kind)->received[i].files;
        received.counts[i] = -1;
        for (char file[MAX_FILE]; cb_text_next_word(&files, file, sizeof file);)
            received.counts[i] = add_known(received.counts[i], cb_sysfs_count(device->folder, file));
    }
    return received;
}

/* Returns the payload of a full RoCE packet: the largest power of two, from 256 to 4096, that fits the
 * interface's MTU together with the headers. For example, an MTU of 1500 gives 1024. */
static int packet_bytes(const struct cb_device *device)
{
    enum { HEADER_BYTES = 80 };
    int bytes = 4096, mtu = cb_device_mtu(device);
    while (mtu > 0 && bytes > 256 && bytes + HEADER_BYTES > mtu)
        bytes /= 2;
    return bytes;
}

int64_t cb_received_bytes_since(const struct cb_device *device, const struct cb_received *before)
{
    struct cb_received after = cb_received_read(device);
    int64_t max_bytes = -1;
    for (int i = 0; i < CB_MAX_BYTE_COUNTERS; i++) {
        int64_t growth = cb_counter_growth(before->counts[i], after.counts[i]);
        int unit = descriptor(device->kind)->received[i].unit_bytes;
        if (growth >= 0)
            max_bytes = cb_max(max_bytes, growth * (unit == CB_UNIT_PACKET ? packet_bytes(device) : unit));
    }
    return max_bytes;
}

struct cb_port_errors cb_port_errors_read(const struct cb_device *device)
{
    struct cb_port_errors errors;
    const char *files = descriptor(device->kind)->errors;
    for (int i = 0; i < CB_MAX_ERROR_COUNTERS; i++) {
        char file[MAX_FILE];
        errors.counts[i] =
            cb_text_next_word(&files, file, sizeof file) ? cb_sysfs_count(device->folder, file) : -1;
    }
    return errors;
}

struct cb_port_errors cb_port_errors_since(const struct cb_device *device,
                                           const struct cb_port_errors *before)
{
    struct cb_port_errors errors = cb_port_errors_read(device);
    for (int i = 0; i < CB_MAX_ERROR_COUNTERS; i++)
        errors.counts[i] = cb_counter_growth(before->counts[i], errors.counts[i]);
    return errors;
}

int64_t cb_port_errors_sum(const struct cb_port_errors *errors)
{
    int64_t sum = -1;
    for (int i = 0; i < CB_MAX_ERROR_COUNTERS; i++)
        sum = add_known(sum, errors->counts[i]);
    return sum;
}

void cb_port_error_name(enum cb_path_kind kind, int index, char name[CB_MAX_COUNTER_NAME])
{
    const char *files = descriptor(kind)->errors;
    char file[MAX_FILE] = "";
    while (index-- >= 0)
        cb_text_next_word(&files, file, sizeof file);
    snprintf(name, CB_MAX_COUNTER_NAME, "%.39s", strrchr(file, '/') ? strrchr(file, '/') + 1 : file);
}

/* The value at which a counter stops, or 0 if it is too wide ever to do so. Linux has the widths in
 * drivers/infiniband/core/sysfs.c. */
static int64_t maximum_of(const char *file)
{
    static const struct {
        int64_t maximum;
        const char *files;
    } widths[] = {
        {0xf, "counters/local_link_integrity_errors"},
        {0xff, "counters/link_downed counters/link_error_recovery"},
        {0xffff, "counters/symbol_error counters/port_rcv_errors counters/port_xmit_discards"},
    };
    for (int i = 0; i < CB_LENGTH(widths); i++)
        if (cb_text_lists(widths[i].files, file))
            return widths[i].maximum;
    return 0;
}

unsigned cb_port_errors_saturated(const struct cb_device *device)
{
    unsigned saturated = 0, bit = 1;
    const char *files = descriptor(device->kind)->errors;
    for (char file[MAX_FILE]; cb_text_next_word(&files, file, sizeof file); bit <<= 1)
        if (maximum_of(file) > 0 && cb_sysfs_count(device->folder, file) == maximum_of(file))
            saturated |= bit;
    return saturated;
}

void cb_saturation_append(char *text, size_t capacity, const struct cb_device *device, unsigned saturated)
{
    char names[120] = "", name[CB_MAX_COUNTER_NAME];
    for (int i = 0; i < CB_MAX_ERROR_COUNTERS; i++) {
        if (!(saturated >> i & 1))
            continue;
        cb_port_error_name(device->kind, i, name);
        cb_text_append(names, sizeof names, "%s%s", names[0] ? "," : "", name);
    }
    cb_text_append(text, capacity, "saturated error counters of (%s) hide new errors: %s. Clear them ",
                   device->name, names);
    /* Only InfiniBand has the management protocol that perfquery speaks. */
    int length = (int)strcspn(device->name, ":");
    if (device->layer == CB_INFINIBAND)
        cb_text_append(text, capacity, "with perfquery -C '%.*s' -P '%s' -R, as root", length, device->name,
                       device->name + length + 1);
    else
        cb_text_append(text, capacity, "with the fabric's own tools, or restart the node");
}

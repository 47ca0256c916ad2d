#include "common/fabric/port_counters.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/cards.h"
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
    int bytes = 4096, mtu = cb_card_mtu(device);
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

#include "suite/check/watch.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/clock/timer.h"

#include <string.h>

void cb_growths_add(struct cb_growths *growths, const struct cb_growth *growth)
{
    struct cb_growth *list = growths->list, *place = list, *end = list + growths->count;
    while (place < end &&
           (strcmp(place->port, growth->port) != 0 || strcmp(place->counter, growth->counter) != 0))
        place++;
    struct cb_growth sum = *growth;
    if (place < end)
        sum.amount += place->amount;
    else if (growths->count < CB_MAX_GROWTHS)
        growths->count++;
    else if ((--place)->amount >= sum.amount)
        return;
    for (; place > list && place[-1].amount < sum.amount; place--)
        *place = place[-1];
    *place = sum;
}

static void add(struct cb_watch *watch, const struct cb_device *device)
{
    watch->ports = cb_resize(watch->ports, watch->count + 1, sizeof *watch->ports);
    watch->ports[watch->count++] = (struct cb_watched){.device = *device};
}

static void add_active(struct cb_watch *watch, struct cb_devices devices)
{
    for (int i = 0; i < devices.count; i++)
        if (devices.device[i].active)
            add(watch, &devices.device[i]);
    free(devices.device);
}

void cb_watch_choose_all(struct cb_watch *watch)
{
    watch->count = 0;
    add_active(watch, cb_devices_rdma());
    if (watch->count == 0)
        add_active(watch, cb_devices_interfaces());
}

void cb_watch_choose(struct cb_watch *watch, const struct cb_rails *rails)
{
    watch->path = rails->path.kind;
    watch->count = 0;
    struct cb_port_rate *rates = cb_alloc(rails->evidence->port_count, sizeof *rates);
    int count = 0;
    if (cb_path_crosses_kernel(rails->path.kind))
        add_active(watch, cb_devices_interfaces());
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++) {
        enum cb_share share = cb_share_of(rails, port);
        if (share != CB_NO_SHARE || (rails->path.kind == CB_PATH_UNKNOWN && port->device.active))
            add(watch, &port->device);
        if (share != CB_NO_SHARE && (rails->used == 1 || (rails->certain && share == CB_FAIR_SHARE)))
            rates[count++] = port->card.rate;
    }
    watch->gbit_per_s = cb_usable_rate(rates, count);
    free(rates);
}

static void wait_for_counters(const struct cb_watch *watch)
{
    if (watch->count > 0 && watch->ports[0].device.kind != CB_PATH_IP)
        cb_sleep(CB_COUNTER_CACHE_MS * CB_MS);
}

void cb_watch_begin(struct cb_watch *watch)
{
    wait_for_counters(watch);
    for (struct cb_watched *port = watch->ports; port < watch->ports + watch->count; port++) {
        if (port->device.kind == CB_PATH_IP)
            port->received = cb_received_read(&port->device);
        port->errors = cb_port_errors_read(&port->device);
    }
}

/* NULL if there are no interfaces, or none has received a megabyte. */
static const struct cb_watched *busiest_interface(const struct cb_watch *watch)
{
    const struct cb_watched *busiest = NULL;
    int64_t most_bytes = CB_MIB - 1;
    for (const struct cb_watched *port = watch->ports; port < watch->ports + watch->count; port++) {
        int64_t bytes =
            port->device.kind == CB_PATH_IP ? cb_received_bytes_since(&port->device, &port->received) : 0;
        busiest = bytes > most_bytes ? port : busiest;
        most_bytes = cb_max(most_bytes, bytes);
    }
    return busiest;
}

int64_t cb_watch_end(struct cb_watch *watch, struct cb_growths *growths)
{
    wait_for_counters(watch);
    const struct cb_watched *interface = busiest_interface(watch);
    int64_t all = -1;
    if (interface) {
        struct cb_card card = cb_card_read(&interface->device);
        watch->gbit_per_s = cb_usable_rate(&card.rate, 1);
    }
    for (const struct cb_watched *port = watch->ports; port < watch->ports + watch->count; port++) {
        if (port->device.kind == CB_PATH_IP && port != interface)
            continue;
        struct cb_port_errors errors = cb_port_errors_since(&port->device, &port->errors);
        for (int i = 0; i < CB_MAX_ERROR_COUNTERS; i++) {
            all = errors.counts[i] < 0 ? all : cb_max(all, 0) + errors.counts[i];
            if (errors.counts[i] <= 0)
                continue;
            struct cb_growth growth = {.amount = errors.counts[i]};
            memcpy(growth.port, port->device.name, sizeof growth.port);
            cb_port_error_name(port->device.kind, i, growth.counter);
            cb_growths_add(growths, &growth);
        }
    }
    return all;
}

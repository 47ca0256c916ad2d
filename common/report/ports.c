#include "common/report/ports.h"

#include "common/fabric/port_counters.h"
#include "common/fabric/rails.h"

#include <math.h>

static double positive_or_null(double positive)
{
    return positive > 0 ? positive : NAN;
}

void cb_port_json(struct cb_json *json, const struct cb_device *device, const struct cb_card *card)
{
    cb_json_text(json, "name", device->name);
    cb_json_text(json, "kind", cb_path_kind_name(device->kind));
    cb_json_text_or_null(json, "driver", device->driver);
    cb_json_text_or_null(json, "state", device->state);
    cb_json_real(json, "gbit_per_s", positive_or_null(device->gbit_per_s));
    cb_json_real(json, "usable_gbit_per_s", positive_or_null(cb_usable_rate(&card->rate, 1)));
    cb_json_text(json, "link_layer", cb_link_layer_names[device->layer]);
    cb_json_text_or_null(json, "firmware", card->firmware);
    cb_json_real(json, "mtu", positive_or_null(card->mtu));
    cb_json_real(json, "pcie_lanes", positive_or_null(card->pcie.lanes));
    cb_json_real(json, "pcie_max_lanes", positive_or_null(card->best_pcie.lanes));
    cb_json_real(json, "pcie_gt_per_s", positive_or_null(card->pcie.gt_per_s));
    cb_json_real(json, "pcie_max_gt_per_s", positive_or_null(card->best_pcie.gt_per_s));
    cb_json_count(json, "numa_node", card->numa_node);
    cb_json_text_or_null(json, "pcie_slot", card->rate.pcie_slot);
    cb_json_open(json, "saturated", '[');
    for (int i = 0; i < CB_MAX_ERROR_COUNTERS; i++) {
        char name[CB_MAX_COUNTER_NAME];
        if (!(card->saturated >> i & 1))
            continue;
        cb_port_error_name(device->kind, i, name);
        cb_json_text(json, NULL, name);
    }
    cb_json_close(json, ']');
}

void cb_ports_json(struct cb_json *json, const struct cb_evidence *evidence)
{
    struct cb_rails rails = cb_rails_of(evidence);
    cb_json_open(json, "ports", '[');
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++) {
        bool used = cb_share_of(&rails, port) != CB_NO_SHARE;
        bool counted = port->bytes >= 0 && rails.all_bytes > 0;
        cb_json_open(json, NULL, '{');
        cb_port_json(json, &port->device, &port->card);
        cb_json_bool(json, "open", port->open_on_node);
        cb_json_bool(json, "used", used);
        cb_json_bool(json, "far", port->far);
        cb_json_count(json, "bytes", port->bytes);
        cb_json_real(json, "share_pct",
                     !counted ? NAN
                     : port->open_on_node && port->device.kind == rails.path.kind
                         ? 100 * (double)port->bytes / (double)rails.all_bytes
                         : 0);
        cb_json_close(json, '}');
    }
    cb_json_close(json, ']');
}

#include "common/fabric/concerns.h"

#include "common/base/text.h"
#include "common/fabric/port_counters.h"

/* Each check below writes into `text` if its concern applies. */
#define SAY(...) cb_text_append(text, CB_MAX_CONCERN, __VA_ARGS__)

static bool is_used(const struct cb_rails *rails, const struct cb_port *port)
{
    return cb_share_of(rails, port) != CB_NO_SHARE;
}

static bool is_better_than_those_in_use(const struct cb_rails *rails, const struct cb_device *device)
{
    bool faster =
        device->active && rails->fastest_gbit_per_s > 0 && device->gbit_per_s > rails->fastest_gbit_per_s;
    /* The rate of a port that is down means nothing. So InfiniBand that is down counts as better than
     * Ethernet, whatever rate it reports. */
    bool ethernet_only =
        rails->layers & (1U << CB_ROCE | 1U << CB_IWARP) && !(rails->layers & 1U << CB_INFINIBAND);
    bool infiniband_down = device->layer == CB_INFINIBAND && !device->active && ethernet_only;
    bool unused_hardware = cb_fabric_of(rails->path.kind)->software && !cb_fabric_of(device->kind)->software;
    return faster || infiniband_down || unused_hardware;
}

static void better_port(const struct cb_rails *rails, char *text)
{
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++) {
        const struct cb_device *device = &port->device;
        if (!is_better_than_those_in_use(rails, device) || is_used(rails, port))
            continue;
        char link[CB_MAX_LINK_TEXT], ports[120];
        cb_device_link_text(device, link);
        cb_rails_text(rails, ports, sizeof ports);
        SAY("%s (%s) is %s, and the data went through %s, which may be slower. Check that port and the "
            "library's device list",
            device->name, link, device->active ? "idle" : device->state, ports);
        return;
    }
}

/* A library may give each rank one port, so idle ports are normal where there are fewer ranks than ports. */
static void idle_rails(const struct cb_rails *rails, char *text)
{
    int equal_ports = 0;
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++)
        equal_ports += port->device.kind == rails->path.kind && port->device.active &&
                       rails->layers >> port->device.layer & 1 &&
                       port->device.gbit_per_s == rails->fastest_gbit_per_s;
    if (rails->certain && rails->fair < equal_ports && rails->evidence->probing_ranks >= equal_ports)
        SAY("only (%d) of (%d) equal, active ports carried a fair share of the data of (%d) ranks, which "
            "limits the bandwidth. Check the library's multi-rail settings",
            rails->fair, equal_ports, rails->evidence->probing_ranks);
}

/* The sum of the rates of the ports in use on this port's card, or 0 if it is unknown. */
static double rate_of_card(const struct cb_rails *rails, const struct cb_port *port)
{
    double gbit_per_s = 0;
    for (const struct cb_port *other = rails->evidence->ports; other < cb_ports_end(rails->evidence); other++)
        if (is_used(rails, other) && cb_ports_share_pcie(&port->card.rate, &other->card.rate))
            gbit_per_s += other->card.rate.link_gbit_per_s;
    return gbit_per_s;
}

static void low_pcie(const struct cb_rails *rails, char *text)
{
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++) {
        if (!is_used(rails, port) || !cb_card_is_trained_low(&port->card, rate_of_card(rails, port)))
            continue;
        const struct cb_pcie now = port->card.pcie, best = port->card.best_pcie;
        SAY("the PCIe link of %s trained to (x%d, %gGT/s), below the card's (x%d, %gGT/s): check the slot "
            "and reseat the card",
            port->device.name, now.lanes, now.gt_per_s, best.lanes, best.gt_per_s);
        return;
    }
}

/* On a full node, some ranks have to be far from the card. So this applies only if all the node's ranks would
 * fit on half of the near CPUs, which is a core each with two threads to a core. */
static void far_port(const struct cb_rails *rails, char *text)
{
    const struct cb_port *example = NULL;
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++) {
        if (!is_used(rails, port))
            continue;
        if (!port->far)
            return;
        example = port;
    }
    if (example && 2 * rails->evidence->node_ranks <= cb_cpu_set_count(&example->card.near_cpus))
        SAY("rank (%d) is bound to another NUMA node than its port %s, which is on node (%d), so its data "
            "crosses NUMA nodes. Bind the rank near the port",
            rails->evidence->rank, example->device.name, example->card.numa_node);
}

static void no_counters(const struct cb_rails *rails, char *text)
{
    if (rails->path.known == CB_BY_LIBRARY && !cb_fabric_of(rails->path.kind)->software)
        SAY("the ports show no counters, so only the MPI library's own report shows the path. In a "
            "container, use the "
            "host's network");
}

static void saturated(const struct cb_rails *rails, char *text)
{
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++) {
        if (is_used(rails, port) && port->card.saturated) {
            cb_saturation_append(text, CB_MAX_CONCERN, &port->device, port->card.saturated);
            return;
        }
    }
}

bool cb_concern_applies(enum cb_concern concern, const struct cb_rails *rails, char text[CB_MAX_CONCERN])
{
    static void (*const checks[CB_CONCERNS])(const struct cb_rails *, char *) = {
        better_port, idle_rails, low_pcie, far_port, no_counters, saturated};
    text[0] = '\0';
    if (rails->used)
        checks[concern](rails, text);
    return text[0];
}

#include "common/fabric/rails.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

#include <math.h>
#include <string.h>

/* A port has a fair share with 1/3 of the busiest port's bytes, since ranks need not divide evenly among
 * ports. With less than 1/20 it counts as unused, since an idle port still sees some control traffic. */
enum { FAIR_SHARE_DIVISOR = 3, SOME_SHARE_DIVISOR = 20 };

/* Headers add a few per cent to the payload. If the ports count more than this, other jobs are using them
 * too, and the counters cannot tell which ports this job uses. */
enum { MAX_CERTAIN_PCT = 150 };

/* After this many ports, a message names only those whose link differs from the one before. */
enum { MAX_NAMED = 8 };

static bool is_candidate(const struct cb_rails *rails, const struct cb_port *port)
{
    return port->device.kind == rails->path.kind && port->device.active &&
           (port->open_on_node || rails->path.known == CB_BY_LIBRARY);
}

static bool is_named(const struct cb_rails *rails, const struct cb_port *port)
{
    return cb_stack_has_device(&rails->evidence->stack, port->device.name);
}

enum cb_share cb_share_of(const struct cb_rails *rails, const struct cb_port *port)
{
    if (!is_candidate(rails, port))
        return CB_NO_SHARE;
    if (rails->path.known == CB_BY_LIBRARY)
        return !rails->named || is_named(rails, port) ? CB_PERHAPS : CB_NO_SHARE;
    return port->bytes >= rails->busiest_bytes / FAIR_SHARE_DIVISOR   ? CB_FAIR_SHARE
           : port->bytes >= rails->busiest_bytes / SOME_SHARE_DIVISOR ? CB_SOME_SHARE
                                                                      : CB_NO_SHARE;
}

struct cb_rails cb_rails_of(const struct cb_evidence *evidence)
{
    struct cb_rails rails = {evidence, .path = cb_path_of(evidence)};
    const struct cb_port *port, *end = cb_ports_end(evidence);
    for (port = evidence->ports; port < end; port++) {
        if (!is_candidate(&rails, port))
            continue;
        rails.busiest_bytes = cb_max(rails.busiest_bytes, port->bytes);
        rails.all_bytes += cb_max(port->bytes, 0);
        rails.named |= is_named(&rails, port);
    }
    rails.certain = rails.path.known == CB_BY_MEASUREMENT &&
                    100 * (double)rails.all_bytes <= MAX_CERTAIN_PCT * (double)evidence->port_payload_bytes;
    for (port = evidence->ports; port < end; port++) {
        enum cb_share share = cb_share_of(&rails, port);
        if (share == CB_NO_SHARE)
            continue;
        rails.used++;
        rails.fair += share == CB_FAIR_SHARE;
        rails.layers |= 1U << port->device.layer;
        rails.fastest_gbit_per_s = fmax(rails.fastest_gbit_per_s, port->device.gbit_per_s);
    }
    for (port = evidence->ports; port < end; port++)
        rails.active += port->device.kind == rails.path.kind && port->device.active &&
                        rails.layers >> port->device.layer & 1;
    return rails;
}

void cb_rails_text(const struct cb_rails *rails, char *text, size_t capacity)
{
    char link[CB_MAX_LINK_TEXT], last_link[CB_MAX_LINK_TEXT] = "";
    int listed = 0;
    text[0] = '\0';
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++) {
        if (cb_share_of(rails, port) == CB_NO_SHARE)
            continue;
        cb_device_link_text(&port->device, link);
        bool differs = listed > 0 && strcmp(link, last_link) != 0;
        if (differs)
            cb_text_append(text, capacity, " (%s)", last_link);
        if (listed < MAX_NAMED || differs)
            cb_text_append(text, capacity, "%s%s", listed ? ", " : "", port->device.name);
        else if (listed == MAX_NAMED)
            cb_text_append(text, capacity, ", ...");
        listed++;
        memcpy(last_link, link, sizeof link);
    }
    if (listed)
        cb_text_append(text, capacity, " (%s)", last_link);
}

void cb_rails_explain(const struct cb_evidence *evidence, char *text, size_t capacity)
{
    struct cb_rails rails = cb_rails_of(evidence);
    char ports[200], route[300] = "";
    cb_rails_text(&rails, ports, sizeof ports);
    if (rails.used)
        cb_text_append(route, sizeof route, " through %s%s",
                       rails.certain || rails.used == 1 ? "" : "some of ", ports);
    if (rails.certain && rails.active > 1)
        cb_text_append(route, sizeof route, ", a fair share on %d of %d active ports", rails.fair,
                       rails.active);
    cb_path_explain(evidence, route, text, capacity);
}

const char *cb_rails_own_port(const struct cb_rails *rails)
{
    const struct cb_port *best = NULL;
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++)
        if (cb_share_of(rails, port) != CB_NO_SHARE && (!best || (port->open && !best->open)))
            best = port;
    return best ? best->device.name : "";
}

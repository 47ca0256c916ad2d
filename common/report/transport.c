#include "common/report/transport.h"

#include "common/base/text.h"
#include "common/fabric/concerns.h"
#include "common/fabric/expect.h"
#include "common/fabric/hints.h"
#include "common/fabric/sysfs.h"
#include "common/report/ports.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Warns if the data went through the kernel's network stack, unless the user expects TCP. */
static void warn_of_slow_path(struct cb_launch *launch, const struct cb_route *route)
{
    const struct cb_evidence *example = route->example;
    enum cb_path_kind kind = route->path.kind;
    if (!cb_path_crosses_kernel(kind))
        return;
    if (kind == CB_PATH_TCP && cb_expects(launch->settings, CB_EXPECT_TCP))
        return;
    const char *what = kind == CB_PATH_IP    ? "the kernel's IP stack carried"
                       : kind == CB_PATH_TCP ? "TCP carried"
                                             : "TCP carried part of";
    const char *host = cb_host_of(launch->placement, example->rank);
    if (example->same_node)
        cb_warn(&launch->warnings,
                "TCP, not shared memory, carried %s within a node (%s), which is slower. Enable the MPI "
                "library's shared memory, or add --expect=tcp if TCP is intended",
                kind == CB_PATH_TCP ? "the data" : "part of the data", host);
    else
        cb_warn(&launch->warnings,
                "%s the data between nodes (%s,%s), not an RDMA fabric, so the results are those of the IP "
                "network. %s",
                what, host, cb_host_of(launch->placement, example->peer),
                example->hint[0] ? example->hint
                                 : "If the nodes have an RDMA fabric, run cb_check to see their devices");
}

/* Adds the ports that carried data, and those that are down. "rails=2/4" means that two of four active ports
 * carried a fair share. */
static void describe_ports(struct cb_launch *launch, const struct cb_evidence *evidence)
{
    struct cb_rails rails = cb_rails_of(evidence);
    if (!rails.used)
        return;
    char text[sizeof launch->facts[0].value], *end = text;
    cb_rails_text(&rails, text, sizeof text);
    for (const char *c = text; *c; c++)
        if (*c != ' ')
            *end++ = *c;
    *end = '\0';
    cb_launch_add_fact(launch, "ports", text, rails.path.known == CB_BY_LIBRARY ? "(library)" : "");
    snprintf(text, sizeof text, "%d/%d", rails.fair, rails.active);
    if (rails.active > 1)
        cb_launch_add_fact(launch, "rails", rails.certain ? text : "unknown", "");
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        if (!port->device.active)
            cb_launch_add_fact(launch, "ports_down", port->device.name, "");
}

/* Gives at most one warning for the concern, about the first node that has it. */
static void warn_of_ports(struct cb_launch *launch, enum cb_concern concern)
{
    char first[CB_MAX_CONCERN], other[CB_MAX_CONCERN];
    const struct cb_evidence *example = NULL;
    int ends = 0, all_ends = 0;
    for (int i = 0; i < launch->survey.route_count; i++) {
        const struct cb_route *route = &launch->survey.routes[i];
        struct cb_rails rails = cb_rails_of(route->example);
        all_ends += route->example->same_node ? 0 : route->ends;
        if (!cb_concern_applies(concern, &rails, example ? other : first))
            continue;
        example = example ? example : route->example;
        ends += route->ends;
    }
    if (example)
        cb_warn(&launch->warnings, "on (%s), %s. Seen in (%d) of (%d) probes",
                cb_host_of(launch->placement, example->rank), first, ends, all_ends);
}

static void describe_routes(struct cb_launch *launch)
{
    const struct cb_survey *survey = &launch->survey;
    const struct cb_route *end = survey->routes + survey->route_count;
    bool crosses_nodes = false;
    for (const struct cb_route *route = survey->routes; route < end; route++)
        crosses_nodes |= !route->example->same_node;
    if (survey->route_count == 0)
        cb_launch_add_fact(launch, "path", "unknown", "");
    /* "path" must be the first fact. It is the path between nodes if there is one, and the path within a node
     * is then "local_path". */
    for (int local = 0; local <= 1; local++) {
        for (const struct cb_route *route = survey->routes; route < end; route++) {
            char name[CB_MAX_PATH_NAME];
            cb_path_name(route->path, name);
            if (route->example->same_node == local)
                cb_launch_add_fact(launch, local && crosses_nodes ? "local_path" : "path", name, "");
        }
    }
    for (const struct cb_route *route = survey->routes; route < end; route++)
        describe_ports(launch, route->example);
    for (int concern = 0; concern < CB_CONCERNS; concern++)
        warn_of_ports(launch, concern);
    unsigned warned[2] = {0}; /* a bit for each kind of path; [0] between nodes, and [1] within a node */
    for (const struct cb_route *route = survey->routes; route < end; route++) {
        struct cb_stack_name names[CB_STACK_NAMES];
        int count =
            route->example->same_node && crosses_nodes ? 0 : cb_stack_names(&route->example->stack, names);
        /* That the library opened a transport does not show that it used it. */
        for (int i = 0; i < count; i++)
            if (strcmp(names[i].key, "opened") != 0)
                cb_launch_add_fact(launch, names[i].key, names[i].value,
                                   cb_text_lists("pml mtl", names[i].key) ? "" : "(library)");
        if (!(warned[route->example->same_node] >> route->path.kind & 1))
            warn_of_slow_path(launch, route);
        warned[route->example->same_node] |= 1U << route->path.kind;
    }
}

/* Names the Open MPI component that serves each collective, and warns if a forced algorithm is ignored. */
static void describe_components(struct cb_launch *launch)
{
    const struct cb_table *end = launch->tables + launch->table_count, *ignored_in = NULL,
                          *handed_over = NULL;
    bool rules_unreadable = false;
    for (const struct cb_table *table = launch->tables; table < end; table++) {
        const struct cb_component *component = &table->component;
        if (!table->benchmark->operation->collective)
            continue;
        cb_launch_add_fact(launch, "coll", component->name[0] ? component->name : "unknown",
                           component->name[0] ? "(library)" : "");
        if (component->algorithm[0])
            cb_launch_add_fact(launch, "algorithm", component->algorithm, "(requested)");
        ignored_in = component->algorithm_ignored ? table : ignored_in;
        rules_unreadable |= component->rules_unreadable;
        handed_over = component->handover == CB_HANDED_OVER ? table : handed_over;
    }
    if (handed_over)
        cb_warn(&launch->warnings,
                "ucc is chosen for %s, but hands calls over to another component, first at (%" PRId64
                ") bytes, so not all results are UCC's. Check that UCC has the datatype, the reduction and "
                "the size",
                handed_over->benchmark->name, handed_over->component.handover_bytes);
    if (rules_unreadable)
        cb_warn(&launch->warnings, "coll_tuned_dynamic_rules_filename names a file that cannot be read, so "
                                   "no rule applies. Give a full path that every node can read");
    if (ignored_in && strcmp(ignored_in->component.name, "han") == 0)
        cb_warn(&launch->warnings,
                "coll_tuned_%s_algorithm is set, but han serves the operation: it can apply only to han's "
                "stages. To measure the algorithm alone, set OMPI_MCA_coll_han_priority=0",
                ignored_in->benchmark->operation->collective);
    else if (ignored_in)
        cb_warn(&launch->warnings, "coll_tuned_%s_algorithm is set but has no effect, because %s",
                ignored_in->benchmark->operation->collective,
                strcmp(ignored_in->component.name, "tuned") == 0
                    ? "coll_tuned_use_dynamic_rules is off. Set OMPI_MCA_coll_tuned_use_dynamic_rules=1"
                    : "another component serves the operation. Raise OMPI_MCA_coll_tuned_priority");
}

void cb_transport_describe(struct cb_launch *launch)
{
    if (launch->table_count > 0) {
        describe_routes(launch);
        describe_components(launch);
    }
    if (*cb_sysroot())
        cb_warn(&launch->warnings, "CB_SYSROOT is set, so devices and their counters are not this host's. "
                                   "Unset it to measure this host");
}

static void add_route(struct cb_json *json, const struct cb_launch *launch, const struct cb_route *route)
{
    const struct cb_evidence *evidence = route->example;
    cb_json_open(json, NULL, '{');
    cb_json_text(json, "path", cb_path_kind_name(route->path.kind));
    cb_json_text(json, "basis", cb_known_names[route->path.known]);
    cb_json_bool(json, "same_node", evidence->same_node);
    cb_json_count(json, "ends", route->ends);
    cb_json_text(json, "host", cb_host_of(launch->placement, evidence->rank));
    cb_json_text(json, "peer_host", cb_host_of(launch->placement, evidence->peer));

    cb_json_open(json, "library", '{');
    struct cb_stack_name names[CB_STACK_NAMES];
    for (int i = 0, count = cb_stack_names(&evidence->stack, names); i < count; i++)
        cb_json_text(json, names[i].key, names[i].value);
    cb_json_close(json, '}');

    cb_json_open(json, "measured", '{');
    cb_json_count(json, "small_bytes", evidence->small_bytes);
    cb_json_count(json, "small_tcp_bytes", evidence->small_tcp_bytes);
    cb_json_count(json, "large_bytes", evidence->large_bytes);
    cb_json_count(json, "large_tcp_bytes", evidence->large_tcp_bytes);
    cb_json_count(json, "interface_bytes", evidence->interface_bytes);
    if (evidence->gpu.bytes > 0) {
        cb_json_count(json, "gpu_bytes", evidence->gpu.bytes);
        cb_json_count(json, "gpu_host_copy_bytes", evidence->gpu.copies.through_host);
        cb_json_count(json, "gpu_device_copy_bytes", evidence->gpu.copies.within_devices);
    }
    cb_json_count(json, "device_payload_bytes", evidence->port_payload_bytes);
    for (int kind = CB_PATH_RDMA; kind < CB_PATH_KINDS; kind++) {
        struct cb_kind_evidence ports = cb_evidence_of_kind(evidence, kind);
        if (!ports.present)
            continue;
        cb_json_open(json, cb_path_kind_name(kind), '{');
        cb_json_bool(json, "active", ports.active);
        cb_json_bool(json, "open", ports.open);
        cb_json_count(json, "bytes", ports.bytes);
        cb_json_close(json, '}');
    }
    cb_json_close(json, '}');
    cb_ports_json(json, evidence);
    cb_json_close(json, '}');
}

void cb_transport_json(struct cb_json *json, const struct cb_launch *launch)
{
    cb_json_open(json, "transport", '{');
    for (int i = 0; i < launch->fact_count; i++)
        cb_json_text(json, launch->facts[i].key, launch->facts[i].value);
    cb_json_open(json, "routes", '[');
    for (int i = 0; i < launch->survey.route_count; i++)
        add_route(json, launch, &launch->survey.routes[i]);
    cb_json_close(json, ']');
    cb_json_close(json, '}');

    cb_json_open(json, "requested", '{');
    for (char **variable = environ; *variable; variable++) {
        if (!cb_is_fabric_variable(*variable))
            continue;
        char name[128];
        int length = (int)strcspn(*variable, "=");
        snprintf(name, sizeof name, "%.*s", length, *variable);
        cb_json_text(json, name, *variable + length + 1);
    }
    cb_json_close(json, '}');
}

#include "common/fabric/expect.h"

#include "common/fabric/gpu_path.h"
#include "common/fabric/rails.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool cb_expects(const struct cb_settings *settings, enum cb_expected kind)
{
    for (int i = 0; i < settings->expect.count; i++)
        if (settings->expect.list[i].kind == kind)
            return true;
    return false;
}

bool cb_expect_placement(const struct cb_settings *settings, const struct cb_locality *locality, bool paired,
                         const struct cb_placement *placement, struct cb_error *error)
{
    if (cb_expects(settings, CB_EXPECT_INTER_NODE) && locality->within > 0) {
        const int *ranks = locality->within_example;
        const char *remedy = placement->nodes == 1 ? "The job has one node: ask for more, as with srun -N2"
                             : paired              ? "Add --pairs=inter-node, or run one task per node"
                                                   : "Place the first ranks on different nodes";
        return cb_fail_as(error, CB_UNEXPECTED, "expected inter-node, but ranks %d and %d are both on %s. %s",
                          ranks[0], ranks[1], cb_host_of(placement, ranks[0]), remedy);
    }
    if (cb_expects(settings, CB_EXPECT_INTRA_NODE) && locality->across > 0) {
        const int *ranks = locality->across_example;
        return cb_fail_as(error, CB_UNEXPECTED,
                          "expected intra-node, but rank %d is on %s and rank %d on %s. Run on one node%s",
                          ranks[0], cb_host_of(placement, ranks[0]), ranks[1],
                          cb_host_of(placement, ranks[1]), paired ? ", or add --pairs=intra-node" : "");
    }
    return true;
}

/* Returns the fabric that the expectation names, or CB_PATH_UNKNOWN if it names none. */
static enum cb_path_kind expected_fabric(const struct cb_expectation *expectation)
{
    if (expectation->kind == CB_EXPECT_INFINIBAND || expectation->kind == CB_EXPECT_ROCE)
        return cb_path_kind_of(cb_fabric_named("ib"));
    return expectation->kind == CB_EXPECT_FABRIC ? cb_path_kind_of(cb_fabric_named(expectation->name))
                                                 : CB_PATH_UNKNOWN;
}

/* `known` says whether the evidence is good enough to be sure of a failure. */
static enum cb_status status_of(bool met, bool known)
{
    return met ? CB_OK : known ? CB_UNEXPECTED : CB_UNCONFIRMED;
}

/* CB_UNEXPECTED is worse than CB_UNCONFIRMED, which is worse than CB_OK. */
static enum cb_status worse(enum cb_status a, enum cb_status b)
{
    return a == CB_UNEXPECTED || b == CB_OK ? a : b;
}

/* Checks "ucx", for which `transport` is empty, or "ucx:TRANSPORT". */
static enum cb_status check_ucx(const char *transport, const struct cb_evidence *evidence,
                                struct cb_path path)
{
    const struct cb_stack *stack = &evidence->stack;
    enum cb_status status = status_of(cb_stack_uses_ucx(stack), stack->pml[0] || stack->provider[0]);
    if (status != CB_OK || !*transport)
        return status;
    status = status_of(cb_stack_has_transport(stack, transport), stack->ucx_transports[0]);

    /* UCX may list a transport that it uses only to set up the others, so the path must match too. A stack
     * with this transport alone serves to tell which family the transport belongs to. */
    struct cb_stack alone = {0};
    snprintf(alone.ucx_transports, sizeof alone.ucx_transports, "%s/", transport);
    bool known = path.kind != CB_PATH_UNKNOWN && path.kind != CB_PATH_INTRA_NODE;
    if (cb_stack_has_transport(&alone, "tcp"))
        return worse(status, status_of(path.kind == CB_PATH_TCP, evidence->large_tcp_bytes >= 0));
    if (cb_stack_has_transport(&alone, "shm") || cb_stack_has_transport(&alone, "sm"))
        return worse(status, status_of(path.kind == CB_PATH_SHM, known));
    return worse(status, status_of(cb_path_is_rdma(path.kind), known));
}

static enum cb_status check_provider(const char *provider, const struct cb_stack *stack)
{
    if (stack->provider[0])
        return status_of(cb_stack_provider_is(stack, provider), true);
    /* The provider is not named, but may still be in use. For example, under Open MPI's ob1 a provider that
     * was opened may serve a BTL, and Open MPI does not name its BTLs. */
    bool possible = stack->provider_is_hidden || strcmp(stack->mtl, "ofi") == 0 ||
                    (strcasestr(stack->opened, provider) && strcmp(stack->pml, "ucx") != 0);
    return status_of(false, !possible && (stack->pml[0] || stack->ucx_transports[0] || stack->opened[0]));
}

/* A word such as "psm2" asks for a fabric through one library, and this checks the library. A fabric's own
 * name, such as "opa", accepts any library. */
static enum cb_status check_library(const char *word, const struct cb_stack *stack)
{
    if (strcmp(word, cb_fabric_named(word)->name) == 0)
        return CB_OK;
    return status_of(strcmp(stack->mtl, word) == 0 || cb_stack_provider_is(stack, word),
                     stack->pml[0] || stack->provider[0] || stack->ucx_transports[0]);
}

static enum cb_link_layer expected_layer(const struct cb_expectation *expectation)
{
    return expectation->kind == CB_EXPECT_INFINIBAND ? CB_INFINIBAND
           : expectation->kind == CB_EXPECT_ROCE     ? CB_ROCE
                                                     : CB_NO_LAYER;
}

static enum cb_status check_port(const struct cb_expectation *expectation, const struct cb_device *device)
{
    if (expectation->kind == CB_EXPECT_RATE)
        return status_of(device->gbit_per_s >= strtod(expectation->name, NULL), device->gbit_per_s > 0);
    if (expectation->kind == CB_EXPECT_DEVICE)
        return status_of(cb_device_is_named(device, expectation->name), true);
    return status_of(device->layer == expected_layer(expectation), device->layer != CB_NO_LAYER);
}

/* Checks an expectation about the ports of an RDMA path. If it is uncertain which ports carried the data, the
 * result is CB_UNCONFIRMED unless all candidates give the same answer. */
static enum cb_status check_rails(const struct cb_expectation *expectation,
                                  const struct cb_evidence *evidence)
{
    struct cb_rails rails = cb_rails_of(evidence);
    if (expectation->kind == CB_EXPECT_RAILS) {
        /* Where the shares are uncertain, only one rail is proved, and only too few active ports disprove
         * more. */
        long wanted = strtol(expectation->name, NULL, 10);
        return status_of(wanted <= (rails.certain ? rails.fair : 1),
                         rails.certain || (rails.active > 0 && rails.active < wanted));
    }
    int met = 0, met_with_fair_share = 0, failed = 0;
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++) {
        enum cb_share share = cb_share_of(&rails, port);
        enum cb_status status = check_port(expectation, &port->device);
        met += share != CB_NO_SHARE && status == CB_OK;
        met_with_fair_share += share == CB_FAIR_SHARE && status == CB_OK;
        failed += share != CB_NO_SHARE && status == CB_UNEXPECTED;
    }
    if (rails.certain && expectation->kind == CB_EXPECT_DEVICE)
        return status_of(met_with_fair_share > 0, true);
    return status_of(met > 0 && met == rails.used, failed > 0 && (rails.certain || failed == rails.used));
}

static bool has_port_named(const struct cb_evidence *evidence, const char *name)
{
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        if (cb_device_is_named(&port->device, name))
            return true;
    return false;
}

enum cb_status cb_expect_one(const struct cb_expectation *expectation, const struct cb_evidence *evidence)
{
    const struct cb_stack *stack = &evidence->stack;
    struct cb_path path = cb_path_of(evidence);
    bool known = path.kind != CB_PATH_UNKNOWN;
    /* Libraries of the MPICH family name their network module, but reach a rank on the same node through
     * shared memory of their own. There the name does not prove that the module carried the data. */
    enum cb_status module_in_path =
        status_of(stack->pml[0] || stack->is_raw || !evidence->same_node || path.kind == CB_PATH_TCP, false);

    switch (expectation->kind) {
    case CB_EXPECT_SHM:
        return status_of(path.kind == CB_PATH_SHM, path.kind != CB_PATH_INTRA_NODE);
    case CB_EXPECT_TCP:
        return status_of(path.kind == CB_PATH_TCP, evidence->large_tcp_bytes >= 0);
    case CB_EXPECT_RDMA:
        return status_of(cb_path_is_rdma(path.kind) && !cb_fabric_of(path.kind)->software, known);
    case CB_EXPECT_GPU_DIRECT:
        return cb_gpu_path_status(cb_gpu_path_of(evidence));
    case CB_EXPECT_INFINIBAND:
    case CB_EXPECT_ROCE:
        return path.kind == expected_fabric(expectation) ? check_rails(expectation, evidence)
                                                         : status_of(false, known);
    case CB_EXPECT_DEVICE:
    case CB_EXPECT_RAILS:
    case CB_EXPECT_RATE:
        /* On a path through the kernel, the name may be that of the IP interface in use, which is not
         * checked. */
        if (expectation->kind == CB_EXPECT_DEVICE && cb_path_crosses_kernel(path.kind))
            known = has_port_named(evidence, expectation->name);
        return cb_path_is_rdma(path.kind) ? check_rails(expectation, evidence) : status_of(false, known);
    case CB_EXPECT_FABRIC:
        return worse(check_library(expectation->name, stack),
                     status_of(path.kind == expected_fabric(expectation), known));
    case CB_EXPECT_UCX:
        return worse(check_ucx(expectation->name, evidence, path), module_in_path);
    case CB_EXPECT_OFI:
        return worse(check_provider(expectation->name, stack), module_in_path);
    default:
        return CB_OK;
    }
}

enum cb_status cb_expect_path(const struct cb_settings *settings, const struct cb_evidence *evidence,
                              char word[CB_MAX_EXPECTATION])
{
    enum cb_status worst = CB_OK;
    for (int i = 0; i < settings->expect.count; i++) {
        enum cb_status status = worse(worst, cb_expect_one(&settings->expect.list[i], evidence));
        if (status != worst)
            cb_expectation_word(&settings->expect.list[i], word);
        worst = status;
    }
    return worst;
}

bool cb_expect_could_meet(const struct cb_expectation *expectation, const struct cb_device *device)
{
    if (expectation->kind == CB_EXPECT_DEVICE)
        return cb_device_is_named(device, expectation->name);
    if (expectation->kind == CB_EXPECT_RDMA)
        return !cb_fabric_of(device->kind)->software;
    enum cb_link_layer layer = expected_layer(expectation);
    return device->kind == expected_fabric(expectation) &&
           (!layer || !device->layer || device->layer == layer);
}

bool cb_expect_lacks_device(const struct cb_settings *settings, const struct cb_evidence *evidence,
                            char *text, size_t capacity)
{
    for (int i = 0; i < settings->expect.count; i++) {
        const struct cb_expectation *expectation = &settings->expect.list[i];
        enum cb_path_kind kind = expected_fabric(expectation);
        if (!kind && expectation->kind != CB_EXPECT_RDMA && expectation->kind != CB_EXPECT_DEVICE)
            continue;
        bool present = false, active = false;
        for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++) {
            present |= cb_expect_could_meet(expectation, &port->device);
            active |= cb_expect_could_meet(expectation, &port->device) && port->device.active;
        }
        if (active)
            continue;
        const char *name = expected_layer(expectation) ? cb_link_layer_names[expected_layer(expectation)]
                           : kind                      ? cb_path_kind_name(kind)
                           : expectation->kind == CB_EXPECT_DEVICE ? expectation->name
                                                                   : "RDMA";
        snprintf(
            text, capacity,
            present ? "no port of its %s device is active: check the cable, the switch and the subnet manager"
            : evidence->port_count
                ? "it has no %s hardware, only ports of another kind or name"
                : "it shows no %s device: check the driver, and that a container is given the device",
            name);
        return true;
    }
    return false;
}

bool cb_expect_component(const struct cb_settings *settings, const char *collective,
                         const struct cb_component *component, struct cb_error *error)
{
    for (int i = 0; i < settings->expect.count; i++) {
        const char *name = settings->expect.list[i].name;
        if (settings->expect.list[i].kind != CB_EXPECT_COLL)
            continue;
        if (component->handover == CB_HANDED_OVER && strcasecmp(name, "ucc") == 0)
            return cb_fail_as(
                error, CB_UNEXPECTED,
                "expected coll:%s, but ucc hands %s of %" PRId64 " bytes over to another component. It "
                "does so where UCC lacks the datatype, the reduction or the kind of memory, or where "
                "its settings leave the size out",
                name, collective, component->handover_bytes);
        if (component->handover != CB_NO_HANDOVER &&
            (!component->name[0] || strcasecmp(name, component->name) == 0))
            return cb_fail_as(
                error, CB_UNCONFIRMED,
                "cannot confirm coll:%s: %s is chosen for %s, but it hands the calls that it cannot do "
                "over to another component, and cb cannot see which serves them",
                name, component->name[0] ? component->name : "ucc", collective);
        if (strcasecmp(name, component->name) == 0)
            continue;
        if (!component->name[0])
            return cb_fail_as(error, CB_UNCONFIRMED,
                              "cannot confirm coll:%s: this MPI library gives no safe way to know what "
                              "serves %s. Leave coll: out of --expect",
                              name, collective);
        return cb_fail_as(
            error, CB_UNEXPECTED,
            "expected coll:%s, but %s serves %s. Raise OMPI_MCA_coll_%s_priority; a component also hands "
            "over where the placement does not suit it, as han does unless several nodes have the same "
            "number of ranks, above one",
            name, component->name, collective, name);
    }
    return true;
}

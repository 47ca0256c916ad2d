/* Tests the rules for the path and for --expect on made-up evidence, for cases that only RDMA hardware would
 * give. */
#include "common/base/alloc.h"
#include "common/fabric/expect.h"
#include "common/fabric/gpu_path.h"
#include "tests/unit/check.h"

#include <string.h>

static enum cb_path_kind kind_of(const char *name)
{
    return cb_path_kind_of(cb_fabric_named(name));
}

/* Returns evidence from between two nodes, in which no socket or interface received anything. It is valid
 * until the next call. */
static struct cb_evidence *without_ports(struct cb_stack stack)
{
    static struct cb_evidence *evidence;
    free(evidence);
    evidence = cb_alloc(1, cb_evidence_bytes(4));
    *evidence = (struct cb_evidence){.small_bytes = 1000, .large_bytes = 100000, .stack = stack};
    return evidence;
}

/* Adds an open port that received `percent` of the payload, or has no counters if that is -1. The ports are
 * named mlx5_0:1, mlx5_1:1 and so on. */
static struct cb_port *add_port(struct cb_evidence *evidence, enum cb_path_kind kind, int64_t percent)
{
    struct cb_port *port = &evidence->ports[evidence->port_count];
    *port = (struct cb_port){
        {.kind = kind, .active = true}, .open = true, .open_on_node = true, .bytes = percent};
    snprintf(port->device.name, sizeof port->device.name, "mlx5_%d:1", evidence->port_count++);
    evidence->port_payload_bytes = 100;
    return port;
}

static struct cb_evidence *with_port(struct cb_stack stack, enum cb_path_kind kind, int64_t percent)
{
    struct cb_evidence *evidence = without_ports(stack);
    add_port(evidence, kind, percent);
    return evidence;
}

static bool has_path(const struct cb_evidence *evidence, const char *expected)
{
    char name[CB_MAX_PATH_NAME];
    cb_path_name(cb_path_of(evidence), name);
    return strcmp(name, expected) == 0;
}

static enum cb_status expecting(struct cb_expectation expectation, const struct cb_evidence *evidence)
{
    return cb_expect_one(&expectation, evidence);
}

static const struct cb_stack efa = {"cm", "ofi", .provider = "efa"}, psm2 = {.pml = "cm", .mtl = "psm2"};
static const struct cb_stack mlx5 = {"ucx", .ucx_transports = "rc_mlx5/mlx5_0:1 tcp/eth0"};

static void names_count_only_where_counters_cannot_be_read(void)
{
    CHECK(has_path(without_ports(efa), "efa(library)"));
    CHECK(has_path(with_port(efa, kind_of("efa"), 101), "efa(measured)"));
    CHECK(has_path(with_port(efa, kind_of("efa"), 40), "unknown"));
    CHECK(has_path(with_port(mlx5, kind_of("ib"), -1), "ib(library)"));
    CHECK(has_path(without_ports((struct cb_stack){.pml = "ob1"}), "unknown"));
}

static void sources_that_disagree_give_no_answer(void)
{
    CHECK(has_path(with_port((struct cb_stack){.provider = "tcp"}, kind_of("ib"), 100), "unknown"));
    struct cb_evidence *evidence = without_ports(efa);
    evidence->interface_bytes = evidence->large_bytes;
    CHECK(has_path(evidence, "unknown"));
}

static void ip_over_a_fabric_is_not_rdma(void)
{
    struct cb_evidence *evidence = with_port((struct cb_stack){.provider = "psm3"}, kind_of("ib"), 100);
    evidence->interface_bytes = evidence->large_bytes;
    CHECK(has_path(evidence, "ip(measured)"));
    evidence->large_tcp_bytes = evidence->large_bytes / 10;
    CHECK(has_path(evidence, "mixed(measured)"));
    evidence->small_tcp_bytes = evidence->small_bytes;
    CHECK(has_path(evidence, "tcp(measured)"));
}

static void a_node_is_shared_memory_only_if_nothing_else_moved(void)
{
    struct cb_evidence *evidence = with_port(efa, kind_of("efa"), 0);
    evidence->same_node = true;
    CHECK(has_path(evidence, "shm(measured)"));
    evidence->ports[0].bytes = 100;
    CHECK(has_path(evidence, "intra-node(library)"));
    CHECK(expecting((struct cb_expectation){CB_EXPECT_SHM, ""}, evidence) == CB_UNCONFIRMED);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_FABRIC, "efa"}, evidence) == CB_UNEXPECTED);
}

static void a_ucx_transport_must_match_the_measured_path(void)
{
    struct cb_evidence *evidence = with_port(mlx5, kind_of("ib"), 100);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "rc"}, evidence) == CB_OK);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "dc"}, evidence) == CB_UNEXPECTED);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "tcp"}, evidence) == CB_UNEXPECTED);
    evidence->large_tcp_bytes = evidence->large_bytes;
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "rc"}, evidence) == CB_UNEXPECTED);
}

static void psm2_is_a_library_over_a_device(void)
{
    struct cb_expectation expectation = {CB_EXPECT_FABRIC, "psm2"};
    CHECK(expecting(expectation, with_port(psm2, kind_of("opa"), 100)) == CB_OK);
    CHECK(expecting(expectation, with_port((struct cb_stack){.provider = "opx"}, kind_of("opa"), 100)) ==
          CB_UNEXPECTED);
    CHECK(expecting(expectation, with_port((struct cb_stack){.pml = ""}, kind_of("opa"), 100)) ==
          CB_UNCONFIRMED);
}

static void other_traffic_proves_no_rail(void)
{
    struct cb_expectation two = {CB_EXPECT_RAILS, "2"}, infiniband = {CB_EXPECT_INFINIBAND, ""};
    struct cb_evidence *evidence = with_port(mlx5, kind_of("ib"), 50);
    evidence->ports[0].device.layer = CB_INFINIBAND;
    add_port(evidence, kind_of("ib"), 52)->device.layer = CB_ROCE;
    CHECK(expecting(two, evidence) == CB_OK && expecting(infiniband, evidence) == CB_UNEXPECTED);
    evidence->ports[0].bytes = 101;
    evidence->ports[1].bytes = 90;
    CHECK(expecting(two, evidence) == CB_UNCONFIRMED && expecting(infiniband, evidence) == CB_UNCONFIRMED);
    evidence->ports[1].bytes = 2;
    CHECK(expecting(two, evidence) == CB_UNEXPECTED && expecting(infiniband, evidence) == CB_OK);
}

static void without_counters_the_library_names_the_port(void)
{
    struct cb_expectation first = {CB_EXPECT_DEVICE, "mlx5_0"}, second = {CB_EXPECT_DEVICE, "mlx5_1:1"};
    struct cb_evidence *evidence = with_port(mlx5, kind_of("ib"), -1);
    add_port(evidence, kind_of("ib"), -1);
    CHECK(expecting(first, evidence) == CB_OK && expecting(second, evidence) == CB_UNEXPECTED);
    evidence->stack = (struct cb_stack){.provider = "verbs;ofi_rxm"};
    CHECK(has_path(evidence, "ib(library)") && expecting(first, evidence) == CB_UNCONFIRMED);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_RAILS, "2"}, evidence) == CB_UNCONFIRMED);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_RAILS, "3"}, evidence) == CB_UNEXPECTED);
}

static void soft_iwarp_is_known_by_the_library_s_word(void)
{
    struct cb_evidence *evidence =
        with_port((struct cb_stack){.provider = "verbs;ofi_rxm"}, kind_of("soft-rdma"), -1);
    evidence->interface_bytes = evidence->large_bytes;
    CHECK(has_path(evidence, "soft-rdma(library)"));
    CHECK(expecting((struct cb_expectation){CB_EXPECT_RDMA, ""}, evidence) == CB_UNEXPECTED);
}

static void seeing_no_gpu_copies_proves_rdma_only_if_copies_are_visible(void)
{
    struct cb_expectation direct = {CB_EXPECT_GPU_DIRECT, ""};
    struct cb_evidence *evidence = with_port(mlx5, kind_of("ib"), 100);
    evidence->gpu = (struct cb_gpu_evidence){.bytes = 1000};
    CHECK(expecting(direct, evidence) == CB_UNCONFIRMED);
    evidence->gpu.copies_visible = true;
    CHECK(expecting(direct, evidence) == CB_OK);
    evidence->ports[0].bytes = -1;
    CHECK(expecting(direct, evidence) == CB_UNCONFIRMED);
    evidence->gpu.copies.through_host = 2000;
    CHECK(expecting(direct, evidence) == CB_UNEXPECTED);
}

/* Whether gpu-direct is unconfirmed for this reason, although a port counted the payload and no copy was
 * seen. */
static bool may_stage_unseen(struct cb_stack stack, const char *fabric, const char *reason)
{
    struct cb_evidence *evidence = with_port(stack, kind_of(fabric), 100);
    evidence->gpu = (struct cb_gpu_evidence){.bytes = 1000, .copies_visible = true};
    char text[300];
    cb_gpu_path_explain(evidence, text, sizeof text);
    return expecting((struct cb_expectation){CB_EXPECT_GPU_DIRECT, ""}, evidence) == CB_UNCONFIRMED &&
           strstr(text, reason);
}

static void a_transport_whose_copies_are_hidden_is_named(void)
{
    CHECK(may_stage_unseen(efa, "efa", "libfabric"));
    CHECK(may_stage_unseen((struct cb_stack){.provider = "cxi"}, "cxi", "libfabric"));
    CHECK(may_stage_unseen((struct cb_stack){"ob1", .opened = "efa"}, "efa", "libfabric"));
    CHECK(may_stage_unseen(psm2, "opa", "PSM2"));
    CHECK(may_stage_unseen((struct cb_stack){0}, "ib", "does not name its transport"));
}

static enum cb_status expecting_component(const char *name, struct cb_component component)
{
    struct cb_settings settings = {.expect = {.count = 1, .list = {{CB_EXPECT_COLL, ""}}}};
    snprintf(settings.expect.list[0].name, sizeof settings.expect.list[0].name, "%s", name);
    struct cb_error error = {0};
    cb_expect_component(&settings, "bcast", &component, &error);
    return error.status;
}

static void a_component_that_may_hand_calls_over_unseen_is_not_confirmed(void)
{
    struct cb_component hcoll = {"hcoll", .handover = CB_HANDOVER_UNSEEN};
    CHECK(expecting_component("hcoll", hcoll) == CB_UNCONFIRMED);
    CHECK(expecting_component("tuned", hcoll) == CB_UNEXPECTED);
    CHECK(expecting_component("tuned", (struct cb_component){.name = "tuned"}) == CB_OK);
}

int main(void)
{
    RUN(names_count_only_where_counters_cannot_be_read);
    RUN(sources_that_disagree_give_no_answer);
    RUN(ip_over_a_fabric_is_not_rdma);
    RUN(a_node_is_shared_memory_only_if_nothing_else_moved);
    RUN(a_ucx_transport_must_match_the_measured_path);
    RUN(psm2_is_a_library_over_a_device);
    RUN(other_traffic_proves_no_rail);
    RUN(without_counters_the_library_names_the_port);
    RUN(soft_iwarp_is_known_by_the_library_s_word);
    RUN(seeing_no_gpu_copies_proves_rdma_only_if_copies_are_visible);
    RUN(a_transport_whose_copies_are_hidden_is_named);
    RUN(a_component_that_may_hand_calls_over_unseen_is_not_confirmed);
    return failures > 0;
}

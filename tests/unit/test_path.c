/* The verdicts that need names which only hardware gives. */
#include "common/fabric/expect.h"
#include "tests/unit/check.h"

#include <string.h>

static struct cb_settings settings;

static enum cb_path_kind kind_of(const char *name)
{
    return cb_path_kind_of(cb_fabric_named(name));
}

/* Two nodes, and nothing seen on any socket or interface. */
static struct cb_evidence quiet(struct cb_stack stack)
{
    struct cb_evidence evidence = {.small_bytes = 1000, .large_bytes = 100000, .stack = stack};
    for (int kind = 0; kind < CB_PATH_KINDS; kind++)
        evidence.devices[kind].bytes = -1;
    return evidence;
}

static struct cb_evidence counted(struct cb_stack stack, enum cb_path_kind kind, int64_t percent)
{
    struct cb_evidence evidence = quiet(stack);
    evidence.device_payload_bytes = 100;
    evidence.devices[kind] = (struct cb_device_evidence){true, true, true, percent};
    return evidence;
}

static bool is(struct cb_evidence evidence, const char *expected)
{
    char name[CB_MAX_PATH_NAME];
    cb_path_name(cb_path_judge(&evidence), name);
    return strcmp(name, expected) == 0;
}

static enum cb_status expecting(struct cb_expectation expectation, struct cb_evidence evidence)
{
    char word[CB_MAX_EXPECTATION];
    settings.expect.count = 1;
    settings.expect.list[0] = expectation;
    return cb_expect_path(&settings, &evidence, word);
}

static const struct cb_stack efa = {"cm", "ofi", .provider = "efa"}, psm2 = {.pml = "cm", .mtl = "psm2"};
static const struct cb_stack mlx5 = {"ucx", .ucx_transports = "rc_mlx5/mlx5_0:1 tcp/eth0"};

static void names_count_only_where_counters_cannot_be_read(void)
{
    CHECK(is(quiet(efa), "efa(library)"));
    CHECK(is(counted(efa, kind_of("efa"), 101), "efa(measured)"));
    CHECK(is(counted(efa, kind_of("efa"), 40), "unknown"));
    CHECK(is(counted(mlx5, kind_of("ib"), -1), "ib(library)"));
    CHECK(is(quiet((struct cb_stack){.pml = "ob1"}), "unknown"));
}

static void sources_that_disagree_give_no_answer(void)
{
    CHECK(is(counted((struct cb_stack){.provider = "tcp"}, kind_of("ib"), 100), "unknown"));
    struct cb_evidence evidence = quiet(efa);
    evidence.interface_bytes = evidence.large_bytes;
    CHECK(is(evidence, "unknown"));
}

static void ip_over_a_fabric_is_not_rdma(void)
{
    struct cb_evidence evidence = counted((struct cb_stack){.provider = "psm3"}, kind_of("ib"), 100);
    evidence.interface_bytes = evidence.large_bytes;
    CHECK(is(evidence, "ip(measured)"));
    evidence.large_tcp_bytes = evidence.large_bytes / 10;
    CHECK(is(evidence, "mixed(measured)"));
    evidence.small_tcp_bytes = evidence.small_bytes;
    CHECK(is(evidence, "tcp(measured)"));
}

static void a_node_is_shared_memory_only_if_nothing_else_moved(void)
{
    struct cb_evidence evidence = counted(efa, kind_of("efa"), 0);
    evidence.same_node = true;
    CHECK(is(evidence, "shm(measured)"));
    evidence.devices[kind_of("efa")].bytes = 100;
    CHECK(is(evidence, "intra-node(library)"));
    CHECK(expecting((struct cb_expectation){CB_EXPECT_SHM, ""}, evidence) == CB_UNCONFIRMED);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_FABRIC, "efa"}, evidence) == CB_UNEXPECTED);
}

static void a_lane_needs_the_bytes_to_agree(void)
{
    struct cb_evidence evidence = counted(mlx5, kind_of("ib"), 100);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "rc"}, evidence) == CB_OK);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "dc"}, evidence) == CB_UNEXPECTED);
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "tcp"}, evidence) == CB_UNEXPECTED);
    evidence.large_tcp_bytes = evidence.large_bytes;
    CHECK(expecting((struct cb_expectation){CB_EXPECT_UCX, "rc"}, evidence) == CB_UNEXPECTED);
}

static void psm2_is_a_library_over_a_device(void)
{
    struct cb_expectation expectation = {CB_EXPECT_FABRIC, "psm2"};
    CHECK(expecting(expectation, counted(psm2, kind_of("opa"), 100)) == CB_OK);
    CHECK(expecting(expectation, counted((struct cb_stack){.provider = "opx"}, kind_of("opa"), 100)) ==
          CB_UNEXPECTED);
    CHECK(expecting(expectation, counted((struct cb_stack){.pml = ""}, kind_of("opa"), 100)) ==
          CB_UNCONFIRMED);
}

int main(void)
{
    RUN(names_count_only_where_counters_cannot_be_read);
    RUN(sources_that_disagree_give_no_answer);
    RUN(ip_over_a_fabric_is_not_rdma);
    RUN(a_node_is_shared_memory_only_if_nothing_else_moved);
    RUN(a_lane_needs_the_bytes_to_agree);
    RUN(psm2_is_a_library_over_a_device);
    return failures > 0;
}

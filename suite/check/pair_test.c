#include "suite/check/pair_test.h"

#include "common/base/text.h"
#include "common/fabric/expect.h"
#include "common/probe/probe.h"
#include "common/ranks/preemption.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void hold_to_expectations(const struct cb_settings *settings, const struct cb_evidence *evidence,
                                 struct cb_end_path *found)
{
    char word[CB_MAX_EXPECTATION] = "", seen[CB_MAX_WHY], cause[200];
    for (int i = 0; i < settings->expect.count; i++) {
        const struct cb_expectation *expectation = &settings->expect.list[i];
        enum cb_status status = expectation->kind == CB_EXPECT_GPU_DIRECT && !found->gpu_path
                                    ? CB_OK
                                    : cb_expect_one(expectation, evidence);
        found->node_wide[i] = (uint8_t)status;
        if (!cb_is_node_wide(expectation) && status != CB_OK && found->expectation != CB_UNEXPECTED) {
            found->expectation = status;
            cb_expectation_word(expectation, word);
        }
    }
    if (found->expectation != CB_OK)
        cb_text_append(
            found->why, CB_MAX_WHY,
            found->expectation == CB_UNEXPECTED ? "expected %s, but " : "cannot confirm %s: ", word);
    if (strcmp(word, "gpu-direct") == 0 || (!word[0] && found->gpu_path == CB_GPU_STAGED))
        cb_gpu_path_explain(evidence, seen, sizeof seen);
    else
        cb_rails_explain(evidence, seen, sizeof seen);
    cb_text_append(found->why, CB_MAX_WHY, "%s", seen);
    if (found->expectation != CB_OK && cb_expect_lacks_device(settings, evidence, cause, sizeof cause))
        cb_text_append(found->why, CB_MAX_WHY, ". Likely cause: %s", cause);
    if (evidence->stack.provider_is_hidden && cb_text_after(word, "ofi:"))
        cb_text_append(found->why, CB_MAX_WHY, ". %s", CB_HIDDEN_PROVIDER);
    if (evidence->hint[0])
        cb_text_append(found->why, CB_MAX_WHY, ". %s", evidence->hint);
}

static void describe_ports(const struct cb_rails *rails, struct cb_end_path *found)
{
    cb_rails_text(rails, found->ports, sizeof found->ports);
    for (int concern = 0; concern < CB_CONCERNS; concern++)
        cb_concern_applies(concern, rails, found->concerns[concern]);
    if (found->gpu_path == CB_GPU_STAGED)
        cb_gpu_path_explain(rails->evidence, found->concerns[CB_CONCERNS], CB_MAX_CONCERN);
    found->certain = rails->certain;
    uint64_t bit = 1;
    for (const struct cb_port *port = rails->evidence->ports; port < cb_ports_end(rails->evidence); port++) {
        enum cb_share share = cb_share_of(rails, port);
        found->rails |= share == CB_FAIR_SHARE || share == CB_PERHAPS ? bit : 0;
        bit <<= port->device.active;
    }
}

static void probe(struct cb_traffic *traffic, const struct cb_settings *settings, struct cb_watch *watch,
                  struct cb_end *end)
{
    struct cb_transfer *transfer = traffic->transfer;
    struct cb_channel alone;
    cb_channel_init(&alone, transfer->job->world.comm, &transfer->job->world.rank, 1, NULL);
    /* As cb's own traffic, which a profiler does not count as the test's. */
    MPI_Comm tests = transfer->comm;
    transfer->comm = transfer->job->world.comm;
    struct cb_evidence *evidence = cb_probe(transfer, traffic->peer, &alone);
    transfer->comm = tests;

    struct cb_rails rails = cb_rails_of(evidence);
    end->probed = true;
    end->found.path = rails.path;
    end->found.gpu_path = cb_gpu_path_of(evidence);
    hold_to_expectations(settings, evidence, &end->found);
    describe_ports(&rails, &end->found);
    cb_watch_choose(watch, &rails);
    end->gbit_per_s = watch->gbit_per_s;
    free(evidence);
}

static void measure(struct cb_traffic *traffic, bool leads, struct cb_watch *watch, struct cb_end *end)
{
    const struct cb_timer *timer = &traffic->transfer->job->timer;
    cb_watch_begin(watch);
    struct cb_preemption preemption = {0};
    cb_preemption_begin(&preemption);
    int64_t began_ns = cb_timer_ns(timer);
    end->latency_us = cb_traffic_latency_us(traffic, leads);
    double there = cb_traffic_mb_per_s(traffic, leads), back = cb_traffic_mb_per_s(traffic, !leads);
    end->lost_pct =
        (int)(100 * cb_preemption_lost_ns(&preemption) / cb_max(cb_timer_ns(timer) - began_ns, 1));
    end->mb_per_s = leads ? there : back;
    end->bytes = traffic->bytes;
    end->wrong_bytes = traffic->wrong_bytes;
    end->errors = cb_watch_end(watch, &end->growths);
    end->gbit_per_s = watch->gbit_per_s;
}

void cb_pair_test(struct cb_traffic *traffic, const struct cb_settings *settings, struct cb_pair_task task,
                  struct cb_watch *watch, struct cb_end *end)
{
    /* This comes first because its messages grow, so it shows at which size a link hangs. */
    cb_traffic_validate(traffic, task.leads);
    if (task.probes)
        probe(traffic, settings, watch, end);
    if (task.measures)
        measure(traffic, task.leads, watch, end);
}

/* Some fabrics, such as EFA, retransmit by design. */
static bool has_hard_errors(const struct cb_growths *growths)
{
    for (int i = 0; i < growths->count; i++)
        if (!strcasestr(growths->list[i].counter, "retrans"))
            return true;
    return false;
}

/* A path that is proved slow outweighs an unknown one, which outweighs a fast one. */
int cb_path_severity(const struct cb_end_path *found)
{
    int expectation = found->expectation == CB_UNEXPECTED ? 2 : found->expectation == CB_UNCONFIRMED;
    enum cb_path_kind kind = found->path.kind;
    return 3 * expectation + (found->gpu_path == CB_GPU_STAGED ? 2
                              : cb_path_is_rdma(kind)          ? 0
                              : kind == CB_PATH_UNKNOWN        ? 1
                                                               : 2);
}

struct cb_outcome cb_pair_outcome(const struct cb_end ends[2])
{
    const struct cb_end_path *worse =
        &ends[cb_path_severity(&ends[1].found) > cb_path_severity(&ends[0].found)].found;
    return (struct cb_outcome){
        .probed = ends[0].probed,
        .path = worse->path,
        .staged = worse->gpu_path == CB_GPU_STAGED,
        .direct = worse->gpu_path == CB_GPU_RDMA,
        .expectation = worse->expectation,
        .latency_us = ends[0].latency_us,
        .mb_per_s = {ends[0].mb_per_s, ends[1].mb_per_s},
        .wrong_bytes = {ends[0].wrong_bytes, ends[1].wrong_bytes},
        .bytes = ends[0].bytes,
        .hard_errors = has_hard_errors(&ends[0].growths) || has_hard_errors(&ends[1].growths),
        .errors = {ends[0].errors, ends[1].errors},
        .lost_pct = {ends[0].lost_pct, ends[1].lost_pct},
        .gbit_per_s = fmin(ends[0].gbit_per_s, ends[1].gbit_per_s),
    };
}

#include "suite/check/raw_test.h"

#include "common/fabric/ip_counters.h"
#include "common/layers/open.h"
#include "common/probe/probe.h"
#include "common/report/layer_conclusion.h"
#include "suite/check/options.h"
#include "suite/check/orders.h"

#include <stdio.h>
#include <stdlib.h>

/* The library that MPI uses comes first, and otherwise libfabric. */
static enum cb_layer_kind first_choice(const struct cb_channel *pair, enum cb_raw_layer asked)
{
    struct cb_stack mpi;
    cb_stack_read(&mpi, false);
    bool uses_ucx = cb_stack_uses_ucx(&mpi);
    cb_channel_broadcast(pair, &uses_ucx, sizeof uses_ucx);
    return asked == CB_RAW_UCX || (asked == CB_RAW_AUTO && uses_ucx) ? CB_LAYER_UCX : CB_LAYER_OFI;
}

/* The port that carried MPI's data, or "" if that was no RDMA. */
static const char *rdma_port(const struct cb_watch *watch)
{
    return watch->count > 0 && cb_path_is_rdma(watch->path) ? watch->ports[0].device.name : "";
}

/* As for --layer, an unknown device is not held against the layer. */
static bool takes_path_of_mpi(const struct cb_layer *layer, enum cb_path_kind path,
                              const struct cb_watch *watch, const char *interface)
{
    const char *device = watch->path == CB_PATH_TCP ? interface : rdma_port(watch);
    char devices[sizeof layer->device + sizeof layer->ucx_transports];
    snprintf(devices, sizeof devices, "%s", layer->device);
    cb_append_ucx_devices(devices, sizeof devices, layer->ucx_transports);
    return path == watch->path && path != CB_PATH_UNKNOWN &&
           (!*device || !*devices || cb_lists_device(devices, device));
}

static struct cb_layer *open_layer(const struct cb_channel *pair, enum cb_layer_kind kind,
                                   const struct cb_watch *watch, const char *interface, double patience_s,
                                   struct cb_error *error)
{
    struct cb_layer_choice choice = {.kind = kind};
    snprintf(choice.word, sizeof choice.word, "%s", cb_layer_names[kind]);
    struct cb_layer_setup setup = {&choice,
                                   pair,
                                   rdma_port(watch),
                                   interface,
                                   .crosses_nodes = true,
                                   .rules = {patience_s, patience_s, .yields = true}};
    return cb_layer_is_built(kind, error) ? cb_layer_open(&setup, error) : NULL;
}

static void measure(const struct cb_traffic *mpi, struct cb_layer *layer, bool leads, struct cb_end *end)
{
    const struct cb_job *job = mpi->transfer->job;
    struct cb_traffic raw = {cb_transfer_new(job, job->world.comm, &(struct cb_gpu_settings){0}), mpi->peer,
                             .trial_ns = mpi->trial_ns};
    raw.transfer->layer.raw = layer;
    struct cb_channel alone;
    cb_channel_init(&alone, job->world.comm, &job->world.rank, 1, NULL);
    struct cb_evidence *evidence = cb_probe(raw.transfer, raw.peer, &alone);
    end->found.path = cb_path_of(evidence);
    free(evidence);
    end->latency_us = cb_traffic_latency_us(&raw, leads);
    double there = cb_traffic_mb_per_s(&raw, leads), back = cb_traffic_mb_per_s(&raw, !leads);
    end->mb_per_s = leads ? there : back;
    /* After a failure, the library may yet write to the buffers. */
    if (cb_layer_works(layer))
        cb_transfer_free(raw.transfer);
}

void cb_raw_test(const struct cb_traffic *mpi, bool leads, const struct cb_watch *watch, struct cb_end *end)
{
    const struct cb_job *job = mpi->transfer->job;
    int own = job->world.rank, members[] = {leads ? own : mpi->peer, leads ? mpi->peer : own};
    struct cb_channel pair;
    cb_channel_init(&pair, job->world.comm, members, 2, NULL);

    /* The layer must give up well before the check would take the pair for hung. */
    double patience_s = cb_patience_s(job->settings->timeout_s) / 4;
    enum cb_raw_layer asked = cb_check_own(job->settings)->raw_layer;
    enum cb_layer_kind kind = first_choice(&pair, asked);
    char interface[72];
    cb_busiest_tcp_interface(interface, sizeof interface);
    struct cb_error error = {0};
    struct cb_layer *layer = open_layer(&pair, kind, watch, interface, patience_s, &error);
    if (!layer && asked == CB_RAW_AUTO) {
        kind = kind == CB_LAYER_OFI ? CB_LAYER_UCX : CB_LAYER_OFI;
        layer = open_layer(&pair, kind, watch, interface, patience_s, &(struct cb_error){0});
    }
    if (layer) {
        measure(mpi, layer, leads, end);
        error = layer->error;
        end->takes_path_of_mpi = takes_path_of_mpi(layer, end->found.path.kind, watch, interface);
        snprintf(end->found.ports, sizeof end->found.ports, "%s:%.60s%s%.60s", cb_layer_names[kind],
                 layer->provider[0] ? layer->provider : layer->ucx_transports, layer->device[0] ? "@" : "",
                 layer->device);
        cb_layer_close(layer, &pair);
    }
    cb_text_append(end->found.why, CB_MAX_WHY, "%s", error.text);
}

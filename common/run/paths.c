#include "common/run/paths.h"

#include "common/base/watchdog.h"
#include "common/fabric/ip_counters.h"
#include "common/layers/open.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Whether the transport must be probed for this table's members. Paired tables of different sizes have
 * different pairs, so each size is probed once. Among the other tables, the largest includes the members of
 * the rest. */
static bool needs_survey(const struct cb_plan *plan, int index)
{
    const struct cb_membership *own = &plan->tables[index].membership;
    for (int i = 0; i < plan->table_count; i++) {
        const struct cb_membership *other = &plan->tables[i].membership;
        bool probed_earlier = other->group_size == own->group_size && i < index;
        bool included = !own->paired && other->group_size > own->group_size;
        if (other->paired == own->paired && (probed_earlier || included))
            return false;
    }
    return true;
}

static void survey_tables(struct cb_survey *survey, const struct cb_plan *plan, const struct cb_job *job,
                          struct cb_layer *layer)
{
    for (int i = 0; i < plan->table_count; i++) {
        if (!needs_survey(plan, i))
            continue;
        struct cb_membership membership = plan->tables[i].membership;
        cb_membership_choose(&membership, &job->placement, &job->settings->ranks, &(struct cb_error){0});
        cb_survey_ranks(survey, job, &membership, layer);
        cb_membership_free(&membership);
    }
}

static bool only_rdma_crosses_nodes(const struct cb_survey *survey)
{
    for (int i = 0; i < survey->route_count; i++)
        if (!survey->routes[i].example->same_node && !cb_path_is_rdma(survey->routes[i].path.kind))
            return false;
    return true;
}

void cb_paths_probe_mpi(struct cb_launch *launch, const struct cb_plan *plan, const struct cb_job *job)
{
    cb_watchdog_doing("probing the path between the ranks");
    survey_tables(&launch->survey, plan, job, NULL);
    /* The advice about TCP's interfaces would then mislead. */
    if (only_rdma_crosses_nodes(&launch->survey))
        cb_watchdog_explain_time_outs("");
}

static bool open_raw_layer(struct cb_launch *launch, const struct cb_plan *plan, const struct cb_job *job,
                           const char *mpi_port, const char *mpi_interface, struct cb_error *error)
{
    /* Connecting, or a probe's message of 1 MiB, takes milliseconds. This is long enough for a few lost
     * packets. */
    enum { PROBE_MESSAGE_S = 20 };
    int index = launch->layer_count;
    const struct cb_layer_choice *choice = &job->settings->layers.list[index];
    double timeout_s = job->settings->timeout_s;
    double patience_s = timeout_s > 0 ? fmin(PROBE_MESSAGE_S, timeout_s / 2) : PROBE_MESSAGE_S;
    struct cb_layer_setup setup = {choice,
                                   &job->world,
                                   mpi_port,
                                   mpi_interface,
                                   .crosses_nodes = plan->pairs.across > 0,
                                   .rules = {patience_s, patience_s, .yields = job->placement.core_shared}};
    cb_watchdog_doing("opening the layer %s", choice->word);
    struct cb_layer *layer = launch->layers[index].raw = cb_layer_open(&setup, error);
    if (!layer)
        return false;
    cb_watchdog_doing("probing the path of the layer %s", choice->word);
    struct cb_survey *survey = cb_survey_of_layer(launch, index);
    cb_survey_free(survey);
    survey_tables(survey, plan, job, layer);
    /* The benchmark's messages can be of any size. */
    cb_pairing_set_patience(layer, 0);
    if (!cb_layer_works(layer))
        cb_fail(error, "--layer=%s: %s", choice->word, layer->error.text);
    return cb_channel_agree(&job->world, error);
}

bool cb_paths_open_layers(struct cb_launch *launch, struct cb_plan *plan, const struct cb_job *job,
                          struct cb_error *error)
{
    const struct cb_layer_settings *asked = &job->settings->layers;
    if (asked->count == 0)
        return true;
    char mpi_port[sizeof launch->survey.own_port];
    memcpy(mpi_port, launch->survey.own_port, sizeof mpi_port);
    char mpi_interface[72];
    cb_busiest_tcp_interface(mpi_interface, sizeof mpi_interface);
    for (; launch->layer_count < asked->count && error->status == CB_OK; launch->layer_count++) {
        struct cb_layer_use *layer = &launch->layers[launch->layer_count];
        layer->word = asked->list[launch->layer_count].word;
        if (asked->list[launch->layer_count].kind != CB_LAYER_MPI)
            open_raw_layer(launch, plan, job, mpi_port, mpi_interface, error);
        else
            snprintf(layer->device, sizeof layer->device, "%s", mpi_port[0] ? mpi_port : mpi_interface);
    }
    for (int i = 0; i < plan->table_count; i++) {
        plan->tables[i].layers = launch->layers;
        plan->tables[i].layer_count = launch->layer_count;
    }
    return error->status == CB_OK;
}

void cb_paths_check(struct cb_launch *launch, struct cb_error *error)
{
    for (int i = 0; i < cb_max(launch->layer_count, 1); i++) {
        struct cb_error own = {0};
        if (cb_survey_verdict(cb_survey_of_layer(launch, i), launch->placement, launch->settings, &own))
            continue;
        if (launch->layer_count > 1)
            cb_fail_as(error, own.status, "with %s: %s", launch->layers[i].word, own.text);
        else
            *error = own;
    }
}

void cb_paths_close(struct cb_launch *launch, const struct cb_job *job)
{
    cb_watchdog_doing("closing the raw layers");
    for (int i = 0; i < CB_MAX_LAYERS; i++) {
        if (launch->layers[i].raw)
            cb_layer_close(launch->layers[i].raw, &job->world);
        cb_survey_free(cb_survey_of_layer(launch, i));
    }
}

#include "common/probe/survey.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/concerns.h"
#include "common/fabric/expect.h"
#include "common/fabric/gpu_path.h"
#include "common/probe/probe.h"

#include <string.h>

struct cb_suspect {
    int probes, failures;
    enum cb_status status;
    char word[CB_MAX_EXPECTATION];
    struct cb_evidence *evidence; /* of its worst failure */
};

struct surveyor {
    struct cb_survey *survey;
    const struct cb_job *job;
    struct cb_transfer *transfer;
    const struct cb_placement *placement;
    const struct cb_settings *settings;
    int *peer_of; /* in the next phase, by rank; -1 for none */
};

static struct cb_evidence *copy_of(const struct cb_evidence *evidence)
{
    size_t bytes = cb_evidence_bytes(evidence->port_count);
    return memcpy(cb_alloc(1, bytes), evidence, bytes);
}

static void mix(uint64_t *hash, const char *text, int64_t number)
{
    for (const char *c = text; *c; c++)
        *hash = (*hash ^ (unsigned char)*c) * 0x100000001b3;
    *hash = (*hash ^ (uint64_t)number) * 0x9e3779b97f4a7c15 + 1;
}

/* Of all that makes a finding distinct. */
static uint64_t fingerprint(const struct cb_rails *rails)
{
    const struct cb_evidence *evidence = rails->evidence;
    uint64_t hash = evidence->same_node;
    mix(&hash, evidence->stack.pml, rails->path.kind);
    mix(&hash, "", cb_gpu_path_of(evidence));
    mix(&hash, evidence->stack.provider, rails->path.known);
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence) && !evidence->same_node;
         port++) {
        mix(&hash, port->device.name, cb_share_of(rails, port));
        mix(&hash, port->device.state, (int64_t)port->device.gbit_per_s);
        mix(&hash, port->card.firmware, port->card.mtu);
        mix(&hash, "", port->device.layer);
    }
    char text[CB_MAX_CONCERN];
    for (int concern = 0; concern < CB_CONCERNS; concern++)
        mix(&hash, "", cb_concern_applies(concern, rails, text));
    return hash;
}

static void add_route(const void *item, void *context)
{
    struct cb_survey *survey = ((struct surveyor *)context)->survey;
    struct cb_rails rails = cb_rails_of(item);
    uint64_t print = fingerprint(&rails);
    int index = 0;
    while (index < survey->route_count && survey->routes[index].fingerprint != print)
        index++;
    if (index == survey->route_count) {
        survey->routes = cb_resize(survey->routes, ++survey->route_count, sizeof *survey->routes);
        survey->routes[index] = (struct cb_route){rails.path, print, copy_of(item), 0};
    }
    survey->routes[index].ends++;
}

static void hold_to_expectations(const struct surveyor *surveyor, const struct cb_evidence *evidence)
{
    struct cb_survey *survey = surveyor->survey;
    if (!survey->suspects) {
        survey->suspect_count = surveyor->placement->nodes;
        survey->suspects = cb_alloc(survey->suspect_count, sizeof *survey->suspects);
    }
    struct cb_suspect *suspect = &survey->suspects[surveyor->placement->node_of[evidence->rank]];
    char word[CB_MAX_EXPECTATION];
    enum cb_status status = cb_expect_path(surveyor->settings, evidence, word);
    suspect->probes++;
    suspect->failures += status != CB_OK;
    if (status != CB_OK && suspect->status != CB_UNEXPECTED) {
        suspect->status = status;
        free(suspect->evidence);
        suspect->evidence = copy_of(evidence);
        memcpy(suspect->word, word, sizeof word);
    }
}

static void add_and_judge(const void *evidence, void *context)
{
    const struct surveyor *surveyor = context;
    add_route(evidence, context);
    if (surveyor->settings->expect.count > 0)
        hold_to_expectations(surveyor, evidence);
}

static void pair_up(const struct surveyor *surveyor, int a, int b)
{
    surveyor->peer_of[a] = b;
    surveyor->peer_of[b] = a;
}

/* Probes the pairs in peer_of[] at once, and clears it. Those that are `binding` must meet --expect. */
static void run_phase(struct surveyor *surveyor, bool binding)
{
    const struct cb_placement *placement = surveyor->placement;
    int *peer_of = surveyor->peer_of, *locals = cb_alloc(placement->ranks, sizeof *locals), local_count = 0;
    bool any = false;
    for (int rank = 0; rank < placement->ranks; rank++) {
        any |= peer_of[rank] >= 0;
        if (peer_of[rank] >= 0 && placement->node_of[rank] == placement->node_of[placement->rank])
            locals[local_count++] = rank;
    }
    const struct cb_channel *world = &surveyor->job->world;
    struct cb_evidence *own = NULL;
    if (peer_of[placement->rank] >= 0) {
        struct cb_channel node;
        cb_channel_init(&node, world->comm, locals, local_count, placement->node_of);
        own = cb_probe(surveyor->transfer, peer_of[placement->rank], &node);
    }
    free(locals);
    if (!any)
        return;
    for (int rank = 0; rank < placement->ranks; rank++)
        peer_of[rank] = -1;
    /* No evidence may travel while some rank still counts the bytes that reach it. */
    cb_channel_gather_uneven(world, own, own ? cb_evidence_bytes(own->port_count) : 0,
                             binding ? add_and_judge : add_route, surveyor);
    cb_channel_max(world, 0);
    free(own);
}

static void survey_pairs(struct surveyor *surveyor, const struct cb_membership *membership)
{
    const int *node_of = surveyor->placement->node_of;
    int half = membership->group_size / 2;
    for (int local = 0; local <= 1; local++) {
        for (int i = 0; i < cb_membership_size(membership); i++) {
            if (i % membership->group_size >= half)
                continue;
            int leader = membership->members[i], follower = membership->members[i + half];
            if ((node_of[leader] == node_of[follower]) == local)
                pair_up(surveyor, leader, follower);
        }
        run_phase(surveyor, true);
    }
}

static bool some_node_has_rails(const struct cb_job *job)
{
    int local_rank, active = 0;
    MPI_Comm_rank(job->placement.node_comm, &local_rank);
    struct cb_devices devices = local_rank == 0 ? cb_devices_rdma() : (struct cb_devices){0};
    for (int i = 0; i < devices.count; i++)
        active += devices.device[i].active;
    free(devices.device);
    return cb_channel_max(&job->world, active) > 1;
}

/* A node's part of a membership. */
struct stop {
    int count, *ranks;
};

/* As many pairs as the smaller has ranks, spread evenly over the larger. */
static void join(const struct surveyor *surveyor, const struct stop *a, const struct stop *b, bool all_ranks)
{
    int64_t pairs = all_ranks ? cb_min(a->count, b->count) : 1;
    for (int64_t i = 0; i < pairs; i++)
        pair_up(surveyor, a->ranks[i * a->count / pairs], b->ranks[i * b->count / pairs]);
}

static void survey_ring(struct surveyor *surveyor, const struct cb_membership *membership)
{
    const struct cb_placement *placement = surveyor->placement;
    struct stop *stops = cb_alloc(placement->nodes, sizeof *stops), *shared = NULL;
    int *place = cb_alloc(placement->nodes, sizeof *place), count = 0; /* in stops[], from 1 */
    for (int i = 0; i < cb_membership_size(membership); i++) {
        int rank = membership->members[i], node = placement->node_of[rank];
        place[node] = place[node] ? place[node] : ++count;
        struct stop *stop = &stops[place[node] - 1];
        stop->ranks = cb_resize(stop->ranks, stop->count + 1, sizeof *stop->ranks);
        stop->ranks[stop->count++] = rank;
        shared = shared || stop->count == 1 ? shared : stop;
    }
    bool all_ranks = count > 1 && shared && some_node_has_rails(surveyor->job);
    /* Edge i joins stops i and i + 1. In a ring of odd length the last edge needs a phase of its own. */
    int edges = count > 2 ? count : count - 1;
    for (int phase = 0; phase < 3; phase++) {
        for (int i = 0; i < edges; i++)
            if (phase == (count % 2 && i == count - 1 ? 2 : i % 2))
                join(surveyor, &stops[i], &stops[(i + 1) % count], all_ranks);
        run_phase(surveyor, true);
    }
    if (shared)
        pair_up(surveyor, shared->ranks[0], shared->ranks[1]);
    /* Of a collective across nodes, what is expected is the path between them. */
    run_phase(surveyor, count == 1);
    for (int i = 0; i < count; i++)
        free(stops[i].ranks);
    free(stops);
    free(place);
}

void cb_survey_ranks(struct cb_survey *survey, const struct cb_job *job,
                     const struct cb_membership *membership)
{
    const struct cb_placement *placement = &job->placement;
    struct surveyor surveyor = {
        survey,    job,           cb_transfer_new(job, job->world.comm, &job->settings->gpu),
        placement, job->settings, cb_alloc(placement->ranks, sizeof(int))};
    for (int rank = 0; rank < placement->ranks; rank++)
        surveyor.peer_of[rank] = -1;
    if (membership->paired)
        survey_pairs(&surveyor, membership);
    else
        survey_ring(&surveyor, membership);
    free(surveyor.peer_of);
    cb_transfer_free(surveyor.transfer);
}

/* Both ends of a bad path fail. The one at fault lacks the device, or fails with all its partners. */
static double fault_score(const struct cb_suspect *suspect, const struct cb_settings *settings)
{
    char unused[1];
    if (suspect->status == CB_OK)
        return 0;
    return (double)suspect->failures / suspect->probes + 2 * (suspect->status == CB_UNEXPECTED) +
           4 * cb_expect_lacks_device(settings, suspect->evidence, unused, sizeof unused);
}

bool cb_survey_verdict(const struct cb_survey *survey, const struct cb_placement *placement,
                       const struct cb_settings *settings, struct cb_error *error)
{
    if (!survey->suspects && settings->expect.count > 0 && survey->route_count == 0) {
        char word[CB_MAX_EXPECTATION];
        return cb_expect_path(settings, &(struct cb_evidence){.same_node = true, .large_tcp_bytes = -1},
                              word) == CB_OK ||
               cb_fail_as(error, CB_UNCONFIRMED, "cannot confirm %s: a single rank sends nothing. Run more",
                          word);
    }
    const struct cb_suspect *worst = NULL;
    enum cb_status status = CB_OK;
    for (int node = 0; survey->suspects && node < placement->nodes; node++) {
        const struct cb_suspect *suspect = &survey->suspects[node];
        if (fault_score(suspect, settings) > (worst ? fault_score(worst, settings) : 0))
            worst = suspect;
        if (suspect->status != CB_OK && status != CB_UNEXPECTED)
            status = suspect->status;
    }
    if (!worst)
        return true;

    enum { MAX_NAMED = 4 };
    char nodes[300] = "", seen[700], cause[200] = "";
    int count = 0;
    for (int node = 0; node < placement->nodes; node++)
        if (fault_score(&survey->suspects[node], settings) == fault_score(worst, settings) &&
            ++count <= MAX_NAMED)
            cb_text_append(nodes, sizeof nodes, "%s%.60s", count > 1 ? ", " : "", placement->hosts[node]);
    if (count > MAX_NAMED)
        cb_text_append(nodes, sizeof nodes, " and %d more", count - MAX_NAMED);

    const struct cb_evidence *evidence = worst->evidence;
    if (strcmp(worst->word, "gpu-direct") == 0) {
        cb_gpu_path_explain(evidence, seen, sizeof seen);
        return cb_fail_as(error, status, "%s gpu-direct on %s%s %s",
                          status == CB_UNEXPECTED ? "expected" : "cannot confirm", nodes,
                          status == CB_UNEXPECTED ? ", but" : ":", seen);
    }
    cb_rails_explain(evidence, seen, sizeof seen);
    char advice[500] = "";
    if (evidence->same_node && placement->nodes > 1)
        cb_text_append(advice, sizeof advice,
                       " The two share a node: add --pairs=inter-node, or run one task per node.");
    else if (evidence->same_node && strcmp(worst->word, "shm") != 0)
        cb_text_append(advice, sizeof advice,
                       " The job has one node: to use a network, ask for more, as with srun -N2.");
    else if (!evidence->same_node && strcmp(worst->word, "shm") == 0)
        cb_text_append(advice, sizeof advice, " The two are on different nodes: run on one.");
    else if (evidence->stack.provider_is_hidden && cb_text_after(worst->word, "ofi:"))
        cb_text_append(advice, sizeof advice, " %s.", CB_HIDDEN_PROVIDER);
    else if (cb_expect_lacks_device(settings, evidence, cause, sizeof cause))
        cb_text_append(advice, sizeof advice, " Likely cause on %.60s: %s.",
                       cb_host_of(placement, evidence->rank), cause);
    if (evidence->hint[0])
        cb_text_append(advice, sizeof advice, " %s: %s.", advice[0] ? "Also" : "Likely cause",
                       evidence->hint);
    struct cb_rails rails = cb_rails_of(evidence);
    char concern[CB_MAX_CONCERN];
    if (!advice[0] && (cb_concern_applies(CB_BETTER_PORT, &rails, concern) ||
                       cb_concern_applies(CB_NO_COUNTERS, &rails, concern)))
        cb_text_append(advice, sizeof advice, " On %.60s, %s.", cb_host_of(placement, evidence->rank),
                       concern);
    if (!advice[0])
        cb_text_append(advice, sizeof advice,
                       " Check the library's settings for this path; cb_check shows each node's devices.");
    return cb_fail_as(error, status, "%s %s on %s%s %s between ranks %d and %d.%s",
                      status == CB_UNEXPECTED ? "expected" : "cannot confirm", worst->word, nodes,
                      status == CB_UNEXPECTED ? ", but" : ":", seen, evidence->rank, evidence->peer, advice);
}

void cb_survey_free(struct cb_survey *survey)
{
    for (int i = 0; i < survey->route_count; i++)
        free(survey->routes[i].example);
    for (int i = 0; i < survey->suspect_count; i++)
        free(survey->suspects[i].evidence);
    free(survey->routes);
    free(survey->suspects);
    *survey = (struct cb_survey){0};
}

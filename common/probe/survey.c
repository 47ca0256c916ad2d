#include "common/probe/survey.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/concerns.h"
#include "common/fabric/expect.h"
#include "common/fabric/gpu_path.h"
#include "common/probe/probe.h"

#include <stdio.h>
#include <string.h>

/* How the probes of one node's ranks compare with --expect. */
struct cb_node_outcome {
    int probes, failures;
    enum cb_status status;         /* of the worst failure, or CB_OK */
    char word[CB_MAX_EXPECTATION]; /* the expectation that this failure did not meet */
    struct cb_evidence *evidence;  /* of this failure */
};

/* A survey in progress. It runs in phases, in each of which a rank has at most one peer. */
struct surveyor {
    struct cb_survey *survey;
    const struct cb_job *job;
    struct cb_transfer *transfer;
    const struct cb_placement *placement;
    const struct cb_settings *settings;
    int *peer_of; /* by rank: its peer in the next phase, or -1 */
};

static struct cb_evidence *copy_of(const struct cb_evidence *evidence)
{
    size_t bytes = cb_evidence_bytes(evidence->port_count);
    return memcpy(cb_alloc(1, bytes), evidence, bytes);
}

static void add_to_hash(uint64_t *hash, const char *text, int64_t number)
{
    for (const char *c = text; *c; c++)
        *hash = (*hash ^ (unsigned char)*c) * 0x100000001b3;
    *hash = (*hash ^ (uint64_t)number) * 0x9e3779b97f4a7c15 + 1;
}

/* UCX lists its transports in the order of their first use, which means nothing. */
static int64_t hash_in_any_order(const char *words)
{
    uint64_t sum = 0;
    for (char word[80]; cb_text_next_word(&words, word, sizeof word);) {
        uint64_t hash = 0;
        add_to_hash(&hash, word, 0);
        sum += cb_mix(hash);
    }
    return (int64_t)(sum >> 1);
}

/* Hashes all that can make two findings differ. */
static uint64_t fingerprint(const struct cb_rails *rails)
{
    const struct cb_evidence *evidence = rails->evidence;
    uint64_t hash = evidence->same_node;
    add_to_hash(&hash, cb_known_names[rails->path.known], rails->path.kind);
    add_to_hash(&hash, "", cb_gpu_path_of(evidence));
    struct cb_stack_name names[CB_STACK_NAMES];
    for (int i = 0, count = cb_stack_names(&evidence->stack, names); i < count; i++)
        add_to_hash(&hash, names[i].key, hash_in_any_order(names[i].value));
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence) && !evidence->same_node;
         port++) {
        add_to_hash(&hash, port->device.name, cb_share_of(rails, port));
        add_to_hash(&hash, port->device.state, (int64_t)port->device.gbit_per_s);
        add_to_hash(&hash, port->card.firmware, port->card.mtu);
        add_to_hash(&hash, "", port->device.layer);
        add_to_hash(&hash, "", (int64_t)(port->card.pcie.lanes * port->card.pcie.gt_per_s));
        add_to_hash(&hash, "", port->card.saturated);
    }
    char text[CB_MAX_CONCERN];
    for (int concern = 0; concern < CB_CONCERNS; concern++)
        add_to_hash(&hash, "", cb_concern_applies(concern, rails, text));
    return hash;
}

static void add_route(const void *item, void *context)
{
    struct cb_survey *survey = ((struct surveyor *)context)->survey;
    struct cb_rails rails = cb_rails_of(item);
    uint64_t hash = fingerprint(&rails);
    int index = 0;
    while (index < survey->route_count && survey->routes[index].fingerprint != hash)
        index++;
    if (index == survey->route_count) {
        survey->routes = cb_resize(survey->routes, ++survey->route_count, sizeof *survey->routes);
        survey->routes[index] = (struct cb_route){rails.path, hash, copy_of(item), 0};
    }
    survey->routes[index].ends++;
}

static void check_expectations(const struct surveyor *surveyor, const struct cb_evidence *evidence)
{
    struct cb_survey *survey = surveyor->survey;
    if (!survey->nodes) {
        survey->node_count = surveyor->placement->nodes;
        survey->nodes = cb_alloc(survey->node_count, sizeof *survey->nodes);
    }
    struct cb_node_outcome *outcome = &survey->nodes[surveyor->placement->node_of[evidence->rank]];
    char word[CB_MAX_EXPECTATION];
    enum cb_status status = cb_expect_path(surveyor->settings, evidence, word);
    outcome->probes++;
    outcome->failures += status != CB_OK;
    if (status != CB_OK && outcome->status != CB_UNEXPECTED) {
        outcome->status = status;
        free(outcome->evidence);
        outcome->evidence = copy_of(evidence);
        memcpy(outcome->word, word, sizeof word);
    }
}

static void add_route_and_check(const void *evidence, void *context)
{
    const struct surveyor *surveyor = context;
    add_route(evidence, context);
    if (surveyor->settings->expect.count > 0)
        check_expectations(surveyor, evidence);
}

static void pair_up(const struct surveyor *surveyor, int a, int b)
{
    surveyor->peer_of[a] = b;
    surveyor->peer_of[b] = a;
}

/* Probes the pairs in peer_of[] at once, and clears it. With `check`, their paths must meet --expect. */
static void run_phase(struct surveyor *surveyor, bool check)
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
        struct cb_rails rails = cb_rails_of(own);
        if (!surveyor->survey->own_port[0])
            snprintf(surveyor->survey->own_port, sizeof surveyor->survey->own_port, "%s",
                     cb_rails_own_port(&rails));
    }
    free(locals);
    if (!any)
        return;
    for (int rank = 0; rank < placement->ranks; rank++)
        peer_of[rank] = -1;
    /* No evidence may travel while a rank still counts the bytes that reach it, and this gather waits for all
     * ranks. The reduction after it is a barrier, which keeps the evidence out of the next phase's counts
     * too. */
    cb_channel_gather_uneven(world, own, own ? cb_evidence_bytes(own->port_count) : 0,
                             check ? add_route_and_check : add_route, surveyor);
    cb_channel_max(world, 0);
    free(own);
}

/* The pairs between nodes and the pairs within nodes have a phase each, since the counters of a host would
 * mix their traffic. */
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

/* Called by all ranks. Whether any node has more than one active RDMA port. */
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

/* The members that are on one node. */
struct node_members {
    int count, *ranks;
};

/* Pairs the first ranks of two nodes. With `all_ranks`, it pairs every rank of the smaller node, with peers
 * that are spread evenly over the larger node. */
static void pair_nodes(const struct surveyor *surveyor, const struct node_members *a,
                       const struct node_members *b, bool all_ranks)
{
    int64_t pairs = all_ranks ? cb_min(a->count, b->count) : 1;
    for (int64_t i = 0; i < pairs; i++)
        pair_up(surveyor, a->ranks[i * a->count / pairs], b->ranks[i * b->count / pairs]);
}

static void survey_ring(struct surveyor *surveyor, const struct cb_membership *membership)
{
    const struct cb_placement *placement = surveyor->placement;
    struct node_members *ring = cb_alloc(placement->nodes, sizeof *ring);
    struct node_members *with_two = NULL;                   /* the first node that has two members */
    int *place = cb_alloc(placement->nodes, sizeof *place); /* by node: its index in ring[] plus one, or 0 */
    int count = 0;
    for (int i = 0; i < cb_membership_size(membership); i++) {
        int rank = membership->members[i], node = placement->node_of[rank];
        place[node] = place[node] ? place[node] : ++count;
        struct node_members *local = &ring[place[node] - 1];
        local->ranks = cb_resize(local->ranks, local->count + 1, sizeof *local->ranks);
        local->ranks[local->count++] = rank;
        if (!with_two && local->count > 1)
            with_two = local;
    }
    bool all_ranks = count > 1 && with_two && some_node_has_rails(surveyor->job);
    /* Edge i joins ring[i] and ring[i + 1]. The even edges make one phase and the odd edges another. In a
     * ring of odd length, the last edge needs a third. */
    int edges = count > 2 ? count : count - 1;
    for (int phase = 0; phase < 3; phase++) {
        for (int i = 0; i < edges; i++)
            if (phase == (count % 2 && i == count - 1 ? 2 : i % 2))
                pair_nodes(surveyor, &ring[i], &ring[(i + 1) % count], all_ranks);
        run_phase(surveyor, true);
    }
    if (with_two)
        pair_up(surveyor, with_two->ranks[0], with_two->ranks[1]);
    /* If a collective spans nodes, --expect is about the path between them, and not about this pair. */
    run_phase(surveyor, count == 1);
    for (int i = 0; i < count; i++)
        free(ring[i].ranks);
    free(ring);
    free(place);
}

void cb_survey_ranks(struct cb_survey *survey, const struct cb_job *job,
                     const struct cb_membership *membership, struct cb_layer *layer)
{
    const struct cb_placement *placement = &job->placement;
    struct surveyor surveyor = {
        .survey = survey,
        .job = job,
        .transfer = cb_transfer_new(job, job->world.comm, &job->settings->gpu),
        .placement = placement,
        .settings = job->settings,
        .peer_of = cb_alloc(placement->ranks, sizeof(int)),
    };
    surveyor.transfer->layer.raw = layer;
    for (int rank = 0; rank < placement->ranks; rank++)
        surveyor.peer_of[rank] = -1;
    if (membership->paired)
        survey_pairs(&surveyor, membership);
    else
        survey_ring(&surveyor, membership);
    free(surveyor.peer_of);
    cb_transfer_free(surveyor.transfer);
}

/* Both ends of a bad path fail, so this scores how likely a node is to be the cause. The weights only set an
 * order. Lacking the expected device counts most, then a path that is known to be wrong, and last the share
 * of the node's probes that failed. */
static double fault_score(const struct cb_node_outcome *outcome, const struct cb_settings *settings)
{
    char unused[1];
    if (outcome->status == CB_OK)
        return 0;
    return (double)outcome->failures / outcome->probes + 2 * (outcome->status == CB_UNEXPECTED) +
           4 * cb_expect_lacks_device(settings, outcome->evidence, unused, sizeof unused);
}

/* Lists the nodes that have this score, as in "n1, n2, n3, n4 and 3 more". */
static void list_nodes(const struct cb_survey *survey, const struct cb_placement *placement,
                       const struct cb_settings *settings, double score, char *text, size_t capacity)
{
    enum { MAX_NAMED = 4 };
    int count = 0;
    for (int node = 0; node < placement->nodes; node++)
        if (fault_score(&survey->nodes[node], settings) == score && ++count <= MAX_NAMED)
            cb_text_append(text, capacity, "%s%.60s", count > 1 ? ", " : "", placement->hosts[node]);
    if (count > MAX_NAMED)
        cb_text_append(text, capacity, " and %d more", count - MAX_NAMED);
}

/* Writes sentences on the likely cause and the remedy, for evidence that does not meet the expectation
 * `word`. */
static void advise(const struct cb_evidence *evidence, const char *word, const struct cb_placement *placement,
                   const struct cb_settings *settings, char *advice, size_t capacity)
{
    char cause[200] = "";
    if (evidence->same_node && placement->nodes > 1)
        cb_text_append(advice, capacity,
                       " The two share a node: add --pairs=inter-node, or run one task per node.");
    else if (evidence->same_node && strcmp(word, "shm") != 0)
        cb_text_append(advice, capacity,
                       " The job has one node: to use a network, ask for more, as with srun -N2.");
    else if (!evidence->same_node && strcmp(word, "shm") == 0)
        cb_text_append(advice, capacity, " The two are on different nodes: run on one.");
    else if (evidence->stack.provider_is_hidden && cb_text_after(word, "ofi:"))
        cb_text_append(advice, capacity, " %s.", CB_HIDDEN_PROVIDER);
    else if (cb_expect_lacks_device(settings, evidence, cause, sizeof cause))
        cb_text_append(advice, capacity, " Likely cause on %.60s: %s.", cb_host_of(placement, evidence->rank),
                       cause);
    if (evidence->hint[0])
        cb_text_append(advice, capacity, " %s: %s.", advice[0] ? "Also" : "Likely cause", evidence->hint);
    struct cb_rails rails = cb_rails_of(evidence);
    char concern[CB_MAX_CONCERN];
    if (!advice[0] && (cb_concern_applies(CB_BETTER_PORT, &rails, concern) ||
                       cb_concern_applies(CB_NO_COUNTERS, &rails, concern)))
        cb_text_append(advice, capacity, " On %.60s, %s.", cb_host_of(placement, evidence->rank), concern);
    if (!advice[0])
        cb_text_append(advice, capacity,
                       " Check the library's settings for this path; cb_check shows each node's devices.");
}

bool cb_survey_verdict(const struct cb_survey *survey, const struct cb_placement *placement,
                       const struct cb_settings *settings, struct cb_error *error)
{
    if (!survey->nodes && settings->expect.count > 0 && survey->route_count == 0) {
        /* Nothing was probed. That is enough only for expectations that are not about a path. */
        char word[CB_MAX_EXPECTATION];
        return cb_expect_path(settings, &(struct cb_evidence){.same_node = true, .large_tcp_bytes = -1},
                              word) == CB_OK ||
               cb_fail_as(error, CB_UNCONFIRMED, "cannot confirm %s: a single rank sends nothing. Run more",
                          word);
    }
    const struct cb_node_outcome *worst = NULL;
    enum cb_status status = CB_OK;
    for (int node = 0; survey->nodes && node < placement->nodes; node++) {
        const struct cb_node_outcome *outcome = &survey->nodes[node];
        if (fault_score(outcome, settings) > (worst ? fault_score(worst, settings) : 0))
            worst = outcome;
        if (outcome->status != CB_OK && status != CB_UNEXPECTED)
            status = outcome->status;
    }
    if (!worst)
        return true;

    char nodes[300] = "", seen[700];
    list_nodes(survey, placement, settings, fault_score(worst, settings), nodes, sizeof nodes);
    const struct cb_evidence *evidence = worst->evidence;
    if (strcmp(worst->word, "gpu-direct") == 0) {
        cb_gpu_path_explain(evidence, seen, sizeof seen);
        return cb_fail_as(error, status, "%s gpu-direct on %s%s %s",
                          status == CB_UNEXPECTED ? "expected" : "cannot confirm", nodes,
                          status == CB_UNEXPECTED ? ", but" : ":", seen);
    }
    cb_rails_explain(evidence, seen, sizeof seen);
    char advice[500] = "";
    advise(evidence, worst->word, placement, settings, advice, sizeof advice);
    return cb_fail_as(error, status, "%s %s on %s%s %s between ranks %d and %d.%s",
                      status == CB_UNEXPECTED ? "expected" : "cannot confirm", worst->word, nodes,
                      status == CB_UNEXPECTED ? ", but" : ":", seen, evidence->rank, evidence->peer, advice);
}

void cb_survey_free(struct cb_survey *survey)
{
    for (int i = 0; i < survey->route_count; i++)
        free(survey->routes[i].example);
    for (int i = 0; i < survey->node_count; i++)
        free(survey->nodes[i].evidence);
    free(survey->routes);
    free(survey->nodes);
    *survey = (struct cb_survey){0};
}

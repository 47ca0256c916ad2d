#include "common/probe/survey.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/expect.h"
#include "common/probe/probe.h"

#include <string.h>

struct cb_suspect {
    int probes, failures;
    enum cb_status status;
    char word[CB_MAX_EXPECTATION];
    struct cb_evidence evidence; /* of its worst failure */
};

struct surveyor {
    struct cb_survey *survey;
    const struct cb_job *job;
    struct cb_transfer *transfer;
    const struct cb_placement *placement;
    const struct cb_settings *settings;
    int *peer_of; /* in the next phase, by rank; -1 for none */
};

static void add_route(const void *item, void *context)
{
    const struct cb_evidence *evidence = item;
    struct cb_survey *survey = ((struct surveyor *)context)->survey;
    struct cb_path path = cb_path_judge(evidence);
    struct cb_route *route = survey->routes, *end = route + survey->route_count;
    while (route < end && !(route->path.kind == path.kind && route->path.known == path.known &&
                            route->example.same_node == evidence->same_node &&
                            strcmp(route->example.stack.pml, evidence->stack.pml) == 0 &&
                            strcmp(route->example.stack.provider, evidence->stack.provider) == 0))
        route++;
    if (route == end && survey->route_count == CB_MAX_ROUTES)
        return;
    if (route == end)
        survey->routes[survey->route_count++] = (struct cb_route){.path = path, .example = *evidence};
    route->ends++;
}

static void hold_to_expectations(const struct surveyor *surveyor, const struct cb_evidence *evidence)
{
    struct cb_survey *survey = surveyor->survey;
    if (!survey->suspects)
        survey->suspects = cb_alloc(surveyor->placement->nodes, sizeof *survey->suspects);
    struct cb_suspect *suspect = &survey->suspects[surveyor->placement->node_of[evidence->rank]];
    char word[CB_MAX_EXPECTATION];
    enum cb_status status = cb_expect_path(surveyor->settings, evidence, word);
    suspect->probes++;
    suspect->failures += status != CB_OK;
    if (status != CB_OK && suspect->status != CB_UNEXPECTED) {
        suspect->status = status;
        suspect->evidence = *evidence;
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
    int *peer_of = surveyor->peer_of, *probing = cb_alloc(placement->nodes, sizeof *probing), busiest = 0;
    for (int rank = 0; rank < placement->ranks; rank++)
        if (peer_of[rank] >= 0)
            busiest = (int)cb_max(busiest, ++probing[placement->node_of[rank]]);
    free(probing);
    if (busiest == 0)
        return;

    struct cb_evidence own;
    int peer = peer_of[placement->rank];
    if (peer >= 0)
        cb_probe(surveyor->transfer, peer, placement->node_of[peer] == placement->node_of[placement->rank],
                 busiest, &own);
    for (int rank = 0; rank < placement->ranks; rank++)
        peer_of[rank] = -1;
    /* No evidence may travel while some rank still counts the bytes that reach it. */
    const struct cb_channel *world = &surveyor->job->world;
    cb_channel_max(world, 0);
    cb_channel_gather(world, peer >= 0 ? &own : NULL, sizeof own, binding ? add_and_judge : add_route,
                      surveyor);
    cb_channel_max(world, 0);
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

static void survey_ring(struct surveyor *surveyor, const struct cb_membership *membership)
{
    const struct cb_placement *placement = surveyor->placement;
    int *leaders = cb_alloc(placement->nodes, sizeof *leaders), count = 0, local[2] = {-1, -1};
    int *place = cb_alloc(placement->nodes, sizeof *place); /* in leaders[], from 1 */
    for (int i = 0; i < cb_membership_size(membership); i++) {
        int rank = membership->members[i], node = placement->node_of[rank];
        if (!place[node]) {
            leaders[count++] = rank;
            place[node] = count;
        } else if (local[0] < 0) {
            local[0] = leaders[place[node] - 1];
            local[1] = rank;
        }
    }
    /* Edge i joins leaders i and i + 1. In a ring of odd length the last edge needs a phase of its own. */
    int edges = count > 2 ? count : count - 1;
    for (int phase = 0; phase < 3; phase++) {
        for (int i = 0; i < edges; i++)
            if (phase == (count % 2 && i == count - 1 ? 2 : i % 2))
                pair_up(surveyor, leaders[i], leaders[(i + 1) % count]);
        run_phase(surveyor, true);
    }
    if (local[0] >= 0)
        pair_up(surveyor, local[0], local[1]);
    /* Of a collective across nodes, what is expected is the path between them. */
    run_phase(surveyor, count == 1);
    free(leaders);
    free(place);
}

void cb_survey_ranks(struct cb_survey *survey, const struct cb_job *job,
                     const struct cb_membership *membership)
{
    const struct cb_placement *placement = &job->placement;
    struct surveyor surveyor = {survey,    job,           cb_transfer_new(job, job->world.comm),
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
           4 * cb_expect_lacks_device(settings, &suspect->evidence, unused, sizeof unused);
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

    enum { MOST_NAMED = 4 };
    char nodes[300] = "", seen[500], cause[200] = "";
    int count = 0;
    for (int node = 0; node < placement->nodes; node++)
        if (fault_score(&survey->suspects[node], settings) == fault_score(worst, settings) &&
            ++count <= MOST_NAMED)
            cb_text_append(nodes, sizeof nodes, "%s%.60s", count > 1 ? ", " : "", placement->hosts[node]);
    if (count > MOST_NAMED)
        cb_text_append(nodes, sizeof nodes, " and %d more", count - MOST_NAMED);

    const struct cb_evidence *evidence = &worst->evidence;
    cb_path_explain(evidence, seen, sizeof seen);
    char advice[500] = "";
    if (evidence->same_node && placement->nodes > 1)
        cb_text_append(advice, sizeof advice,
                       " The two share a node: add --pairs=inter-node, or run one task per node.");
    else if (evidence->same_node && strcmp(worst->word, "shm") != 0)
        cb_text_append(advice, sizeof advice,
                       " The job has one node: to use a network, ask for more, as with srun -N2.");
    else if (!evidence->same_node && strcmp(worst->word, "shm") == 0)
        cb_text_append(advice, sizeof advice, " The two are on different nodes: run on one.");
    else if (cb_expect_lacks_device(settings, evidence, cause, sizeof cause))
        cb_text_append(advice, sizeof advice, " Likely cause on %.60s: %s.",
                       cb_host_of(placement, evidence->rank), cause);
    if (evidence->hint[0])
        cb_text_append(advice, sizeof advice, " %s: %s.", advice[0] ? "Also" : "Likely cause",
                       evidence->hint);
    if (!advice[0])
        cb_text_append(advice, sizeof advice,
                       " Check the library's settings for this path; cb_check shows each node's devices.");
    return cb_fail_as(error, status, "%s %s on %s%s %s between ranks %d and %d.%s",
                      status == CB_UNEXPECTED ? "expected" : "cannot confirm", worst->word, nodes,
                      status == CB_UNEXPECTED ? ", but" : ":", seen, evidence->rank, evidence->peer, advice);
}

void cb_survey_free(struct cb_survey *survey)
{
    free(survey->suspects);
    survey->suspects = NULL;
}

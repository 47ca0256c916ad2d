/* The survey probes the paths among the ranks that will measure, before they do. probe.h explains the
 * probe. */
#ifndef CB_PROBE_SURVEY_H
#define CB_PROBE_SURVEY_H

#include "common/fabric/path.h"
#include "common/measure/team.h"

/* The findings, on rank 0. Starts zeroed. */
struct cb_survey {
    /* Equal findings are merged, so that a healthy job has one or two routes however large it is. Findings
     * differ in their path, their ports, the library's names, or in whether the pair shares a node. */
    int route_count;
    struct cb_route {
        struct cb_path path;
        uint64_t fingerprint;        /* a hash of all that can make findings differ */
        struct cb_evidence *example; /* the evidence of the first rank that found this route */
        int ends;                    /* how often it was found. Each probed pair has two ends */
    } * routes;

    char own_port[72]; /* on every rank: the RDMA port that carried its probes, or empty */

    /* By node: how its probes compare with --expect. NULL if none has been compared. */
    int node_count;
    struct cb_node_outcome *nodes;
};

/* Called by all ranks. Of a paired membership, it probes every pair. For a collective, all pairs would take
 * too long, so it probes a ring through the nodes: a bad node then fails twice, and each of its neighbours
 * once. One rank of each node takes part, or all ranks where a node has several active ports. It also probes
 * one pair within a node. The probes go through the raw `layer`, or through MPI if that is NULL. */
void cb_survey_ranks(struct cb_survey *survey, const struct cb_job *job,
                     const struct cb_membership *membership, struct cb_layer *layer);

/* On rank 0: fails, naming the node at fault, if any path is not as expected. */
bool cb_survey_verdict(const struct cb_survey *survey, const struct cb_placement *placement,
                       const struct cb_settings *settings, struct cb_error *error);

void cb_survey_free(struct cb_survey *survey);

#endif

/* Finds the path between the ranks that will measure, before they do. */
#ifndef CB_PROBE_SURVEY_H
#define CB_PROBE_SURVEY_H

#include "common/fabric/path.h"
#include "common/measure/team.h"

/* On rank 0. Starts zeroed. */
struct cb_survey {
    /* One for each kind of finding: they differ in path, in ports, in the library's names or in staying on a
     * node. */
    int route_count;
    struct cb_route {
        struct cb_path path;
        uint64_t fingerprint;
        struct cb_evidence *example;
        int ends; /* the ranks that found the same */
    } * routes;

    /* By node: how it fared against --expect. */
    int suspect_count;
    struct cb_suspect *suspects;
};

/* Called by all ranks. Probes every pair of a paired membership. For another, it probes a ring through one
 * rank of each node, so that a bad node shows twice and its neighbours once, and one pair within a node.
 * Where nodes have several active ports, all their ranks take part in the ring. */
void cb_survey_ranks(struct cb_survey *survey, const struct cb_job *job,
                     const struct cb_membership *membership);

/* On rank 0: fails, naming the node at fault, if any path is not as expected. */
bool cb_survey_verdict(const struct cb_survey *survey, const struct cb_placement *placement,
                       const struct cb_settings *settings, struct cb_error *error);

void cb_survey_free(struct cb_survey *survey);

#endif

#include "suite/check/setup.h"

#include "common/base/alloc.h"
#include "suite/check/groups.h"
#include "suite/check/notes.h"
#include "suite/check/statements.h"
#include "suite/check/wording.h"

#include <string.h>

enum { MAX_CHANGE_NOTES = 8 };

#define ADVICE "Make them the same, or leave it out of --require-same"

/* The comparison of one aspect. */
struct comparison {
    struct cb_check *check;
    struct cb_check_results *results;
    enum cb_aspect aspect;
    const char *name;
    bool required;
    bool *changed; /* by node: it has failed for a change from the baseline */
};

/* The number of the node's text. */
static int value_of(const struct comparison *comparison, int node)
{
    return comparison->results->nodes.node[node].facts[comparison->aspect];
}

static const char *text_of(const struct comparison *comparison, int node)
{
    return cb_nodes_text_or_unknown(&comparison->results->nodes, value_of(comparison, node));
}

/* Returns NULL if the baseline does not say. */
static const char *stored_text_of(const struct comparison *comparison, int node)
{
    const struct cb_check_results *results = comparison->results;
    const struct cb_stored_node *stored =
        cb_baseline_node(&results->baseline, results->launch->placement, node);
    /* A check of host memory does not look for GPUs. */
    bool comparable = stored && (comparison->aspect != CB_GPU || results->gpu_count > 0);
    return comparable ? stored->facts[comparison->aspect] : NULL;
}

/* With a negative node, the finding is about the whole fabric. */
static void fail(const struct comparison *comparison, int node, const char *what)
{
    char text[CB_MAX_SENTENCE] = "";
    if (node < 0)
        cb_text_append(text, sizeof text, "the whole fabric: %s", what);
    else
        cb_text_append(text, sizeof text, "node %s: %s", cb_results_host(comparison->results, node), what);
    cb_text_one_line(text);
    struct cb_finding finding = {CB_SETUP_DIFFERS, node < 0 ? CB_OF_FABRIC : CB_OF_NODE,
                                 .node = node < 0 ? 0 : node, .aspect = comparison->name};
    cb_state_in_words(comparison->check, &finding, text);
}

/* Reports nodes that had one value in the baseline, and have one other value now. */
static void report_change(const struct comparison *comparison, const int *nodes, int count, bool everywhere)
{
    struct cb_check_results *results = comparison->results;
    char what[CB_MAX_SENTENCE] = "", hosts[CB_MAX_SENTENCE];
    cb_text_append(what, sizeof what, "%s has changed since the baseline, from %s to %s", comparison->name,
                   stored_text_of(comparison, nodes[0]), text_of(comparison, nodes[0]));
    /* A repaired node may have a new card, and need only be like the reference. */
    if (!comparison->required || results->references.count > 0) {
        cb_notes_add(results, CB_NOTE, "on%s, %s",
                     count == results->nodes.count ? " all nodes"
                                                   : cb_wording_hosts(results, nodes, count, hosts),
                     what);
        return;
    }
    cb_text_append(what, sizeof what, ". To accept that, check once without --require-same");
    for (int i = 0; i < count; i++) {
        comparison->changed[nodes[i]] = true;
        if (!everywhere || i == 0)
            fail(comparison, everywhere ? -1 : nodes[i], what);
    }
}

static void compare_with_baseline(const struct comparison *comparison)
{
    int count = comparison->results->nodes.count, *change_of = cb_alloc(count, sizeof *change_of), kept = 0;
    /* Numbers each change by the old and the new value. Number 0 is no change. */
    struct cb_hosts old_texts = {0}, changes = {0};
    cb_hosts_number(&changes, "");
    for (int node = 0; node < count; node++) {
        const char *old = stored_text_of(comparison, node);
        char change[32] = "";
        if (old && strcmp(old, text_of(comparison, node)) != 0)
            snprintf(change, sizeof change, "%d %d", cb_hosts_number(&old_texts, old),
                     value_of(comparison, node));
        change_of[node] = cb_hosts_number(&changes, change);
        kept += old && !change[0];
    }
    int *first, *nodes;
    cb_group(change_of, count, changes.count, &first, &nodes);
    for (int i = 1; i < changes.count && (comparison->required || i <= MAX_CHANGE_NOTES); i++) {
        int size = first[i + 1] - first[i];
        report_change(comparison, nodes + first[i], size, changes.count == 2 && kept == 0 && size > 1);
    }
    if (!comparison->required && changes.count - 1 > MAX_CHANGE_NOTES)
        cb_notes_add(comparison->results, CB_NOTE,
                     "%s has changed in %d more ways; cb_report status lists them", comparison->name,
                     changes.count - 1 - MAX_CHANGE_NOTES);
    free(first);
    free(nodes);
    free(change_of);
    cb_hosts_free(&old_texts);
    cb_hosts_free(&changes);
}

/* Returns a node with the value that the others should have: the first reference, or else one with the
 * commonest value among the nodes that have not failed for a change. `tied` says that another value is as
 * common. */
static int find_standard(const struct comparison *comparison, bool *tied)
{
    const struct cb_check_results *results = comparison->results;
    *tied = false;
    if (results->references.count > 0)
        return results->references.first;
    int *votes = cb_alloc(results->nodes.texts.count, sizeof *votes), standard = 0;
    for (int node = 0; node < results->nodes.count; node++)
        votes[value_of(comparison, node)] += !comparison->changed[node];
    for (int node = 0; node < results->nodes.count; node++) {
        int lead = votes[value_of(comparison, node)] - votes[value_of(comparison, standard)];
        *tied = lead <= 0 &&
                (*tied || (lead == 0 && value_of(comparison, node) != value_of(comparison, standard)));
        standard = lead > 0 ? node : standard;
    }
    free(votes);
    return standard;
}

static void compare_nodes(const struct comparison *comparison)
{
    struct cb_check_results *results = comparison->results;
    bool tied;
    int standard = find_standard(comparison, &tied), count = 0;
    int *nodes = cb_alloc(results->nodes.count, sizeof *nodes);
    for (int node = 0; node < results->nodes.count; node++)
        if (value_of(comparison, node) != value_of(comparison, standard) && !comparison->changed[node])
            nodes[count++] = node;
    const char *others = results->references.count > 0 ? "the reference has"
                         : results->nodes.count == 2   ? "the other node has"
                                                       : "most nodes have";
    char text[CB_MAX_SENTENCE];
    if (count > 0 && !comparison->required) {
        cb_notes_add(results, CB_NOTE, "the set-up differs in %s on%s: %s has %s, and %s %s",
                     comparison->name, cb_wording_hosts(results, nodes, count, text),
                     cb_results_host(results, nodes[0]), text_of(comparison, nodes[0]), others,
                     text_of(comparison, standard));
    } else if (count > 0 && tied) {
        text[0] = '\0';
        cb_text_append(text, sizeof text,
                       "%s differs between nodes, with no majority: %s has %s, and %s has %s. " ADVICE,
                       comparison->name, cb_results_host(results, standard), text_of(comparison, standard),
                       cb_results_host(results, nodes[0]), text_of(comparison, nodes[0]));
        fail(comparison, -1, text);
    }
    for (int i = 0; i < count && comparison->required && !tied; i++) {
        text[0] = '\0';
        cb_text_append(text, sizeof text, "%s differs between nodes: it has %s, and %s %s. " ADVICE,
                       comparison->name, text_of(comparison, nodes[i]), others,
                       text_of(comparison, standard));
        fail(comparison, nodes[i], text);
    }
    if (comparison->required && count == 0 && value_of(comparison, standard) == 0) {
        snprintf(text, sizeof text,
                 "the whole fabric: %s cannot be compared, since no node reports it. Leave it out of "
                 "--require-same",
                 comparison->name);
        cb_state_in_words(comparison->check,
                          &(struct cb_finding){CB_UNKNOWN_SETUP, CB_OF_FABRIC, .aspect = comparison->name},
                          text);
    }
    free(nodes);
}

void cb_check_setup(struct cb_check *check)
{
    for (enum cb_aspect aspect = 0; aspect < CB_ASPECTS; aspect++) {
        struct comparison comparison = {check,
                                        &check->results,
                                        aspect,
                                        cb_aspect_names[aspect],
                                        check->own->require_same >> aspect & 1,
                                        cb_alloc(check->results.nodes.count, sizeof(bool))};
        compare_with_baseline(&comparison);
        compare_nodes(&comparison);
        free(comparison.changed);
    }
}
